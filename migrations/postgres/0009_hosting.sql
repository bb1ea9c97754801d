-- Whether the login provider has turned the user away since they last signed on.
ALTER TABLE users ADD COLUMN refused BOOLEAN NOT NULL DEFAULT FALSE;

-- `check_at` is when to ask the provider about the person again, with `refresh_token`.
ALTER TABLE identities ADD COLUMN refresh_token TEXT;
ALTER TABLE identities ADD COLUMN check_at BIGINT;
UPDATE identities SET check_at = extract(epoch FROM now() + interval '23 hours') * 1000;
CREATE INDEX identities_by_check ON identities (check_at);

-- For each host name at an ACME directory: its chain and key, and when to order the next.
-- `retry_from` is the earliest that the authority's limits allow, and `challenge` its expected answer.
CREATE TABLE certificates (
    directory  TEXT NOT NULL,
    name       TEXT NOT NULL,
    pem        TEXT,
    stored_at  BIGINT,
    due_at     BIGINT NOT NULL,
    retry_from BIGINT NOT NULL,
    challenge  TEXT,
    failures   BIGINT NOT NULL DEFAULT 0,
    failure    TEXT,
    detail     TEXT,
    PRIMARY KEY (directory, name)
);
