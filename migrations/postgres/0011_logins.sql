-- How visitors' pages look. There is at most one row. `settings` is JSON, and `logo` a PNG.
CREATE TABLE appearance (
    id       BIGINT PRIMARY KEY,
    settings TEXT,
    logo     BYTEA
);

-- Two-step login is on while a user has a secret. `totp_step` is the time step of their last code.
ALTER TABLE users ADD COLUMN totp_secret BYTEA;
ALTER TABLE users ADD COLUMN totp_step BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN wrong_codes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN next_code_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN last_login_at BIGINT;

-- Each login so far lasts 30 days, so its end tells its start.
UPDATE users SET last_login_at =
    (SELECT max(expires_at) - 2592000000 FROM sessions WHERE user_id = users.id);

-- A pending session waits for its second step. `draft_secret` is one that it is setting up.
ALTER TABLE sessions ADD COLUMN pending BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE sessions ADD COLUMN draft_secret BYTEA;

CREATE TABLE recovery_codes (
    user_id   BIGINT NOT NULL REFERENCES users (id),
    code_hash BYTEA NOT NULL,
    PRIMARY KEY (user_id, code_hash)
);

CREATE TABLE password_resets (
    user_id    BIGINT PRIMARY KEY REFERENCES users (id),
    token_hash BYTEA NOT NULL UNIQUE,
    made_by    BIGINT REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

ALTER TABLE invitations ADD COLUMN note TEXT;

-- Whether a link was made with neither login nor key. An earlier link may have been.
ALTER TABLE url_mappings ADD COLUMN anonymous BOOLEAN NOT NULL DEFAULT TRUE;

-- A link whose targets were fetched, or are to be at `due_at`. It is broken while it has a reason.
CREATE TABLE target_checks (
    link_id       BIGINT PRIMARY KEY,
    host          TEXT NOT NULL,
    due_at        BIGINT,
    checked_at    BIGINT NOT NULL DEFAULT 0,
    failures      BIGINT NOT NULL DEFAULT 0, -- in a row
    broken_reason TEXT
);

CREATE INDEX target_checks_due ON target_checks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX target_checks_host ON target_checks (host, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX target_checks_broken ON target_checks (link_id) WHERE broken_reason IS NOT NULL;
