-- Times are milliseconds since 1970. Secrets are stored as SHA-256 or Argon2 hashes.

-- Each row numbers something in commit order, because whoever raises it holds it until they commit.
CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

CREATE TABLE users (
    id            BIGINT PRIMARY KEY,
    name          TEXT NOT NULL,
    folded        TEXT COLLATE "C" NOT NULL UNIQUE,
    role          TEXT NOT NULL,
    disabled      BOOLEAN NOT NULL,
    password_hash TEXT,
    created_at    BIGINT NOT NULL
);

CREATE TABLE sessions (
    token_hash BYTEA PRIMARY KEY,
    user_id    BIGINT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

-- A set-up link is an invitation that only holds while there is no user.
CREATE TABLE invitations (
    id         BIGINT PRIMARY KEY,
    token_hash BYTEA NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    invited_by BIGINT REFERENCES users (id),
    setup      BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE api_keys (
    id         BIGINT PRIMARY KEY,
    key_hash   BYTEA NOT NULL UNIQUE,
    prefix     TEXT NOT NULL,
    name       TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    user_id    BIGINT REFERENCES users (id),
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);

-- Password attempts since `since`, shared by the nodes. A subject is a keyed hash, never an address.
CREATE TABLE attempts (
    subject BYTEA PRIMARY KEY,
    since   BIGINT NOT NULL,
    count   BIGINT NOT NULL
);

-- Who a user is at an OpenID Connect provider.
CREATE TABLE identities (
    issuer  TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id BIGINT NOT NULL REFERENCES users (id),
    PRIMARY KEY (issuer, subject)
);
