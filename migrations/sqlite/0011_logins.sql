-- How visitors' pages look. There is at most one row. `settings` is JSON, and `logo` a PNG.
CREATE TABLE appearance (
    id       INTEGER PRIMARY KEY,
    settings TEXT,
    logo     BLOB
) STRICT;

-- Two-step login is on while a user has a secret. `totp_step` is the time step of their last code.
ALTER TABLE users ADD COLUMN totp_secret BLOB;
ALTER TABLE users ADD COLUMN totp_step INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN wrong_codes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN next_code_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN last_login_at INTEGER;

-- Each login so far lasts 30 days, so its end tells its start.
UPDATE users SET last_login_at =
    (SELECT max(expires_at) - 2592000000 FROM sessions WHERE user_id = users.id);

-- A pending session waits for its second step. `draft_secret` is one that it is setting up.
ALTER TABLE sessions ADD COLUMN pending INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE sessions ADD COLUMN draft_secret BLOB;

CREATE TABLE recovery_codes (
    user_id   INTEGER NOT NULL REFERENCES users (id),
    code_hash BLOB NOT NULL,
    PRIMARY KEY (user_id, code_hash)
) STRICT;

CREATE TABLE password_resets (
    user_id    INTEGER PRIMARY KEY REFERENCES users (id),
    token_hash BLOB NOT NULL UNIQUE,
    made_by    INTEGER REFERENCES users (id),
    expires_at INTEGER NOT NULL
) STRICT;

ALTER TABLE invitations ADD COLUMN note TEXT;

-- Whether a link was made with neither login nor key. An earlier link may have been.
ALTER TABLE url_mappings ADD COLUMN anonymous INTEGER NOT NULL DEFAULT TRUE;

-- A link whose targets were fetched, or are to be at `due_at`. It is broken while it has a reason.
CREATE TABLE target_checks (
    link_id       INTEGER PRIMARY KEY,
    host          TEXT NOT NULL,
    due_at        INTEGER,
    checked_at    INTEGER NOT NULL DEFAULT 0,
    failures      INTEGER NOT NULL DEFAULT 0, -- in a row
    broken_reason TEXT
) STRICT;

CREATE INDEX target_checks_due ON target_checks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX target_checks_host ON target_checks (host, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX target_checks_broken ON target_checks (link_id) WHERE broken_reason IS NOT NULL;
