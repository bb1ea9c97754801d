-- What a program keeps with a link. `metadata` is JSON, as it was given.
ALTER TABLE url_mappings ADD COLUMN external_id TEXT COLLATE "C";
ALTER TABLE url_mappings ADD COLUMN metadata TEXT;

-- Links without an owner count as one owner's.
CREATE UNIQUE INDEX url_mappings_external_id ON url_mappings (external_id, coalesce(owner_id, 0))
    WHERE external_id IS NOT NULL;

CREATE INDEX url_mappings_expiry ON url_mappings (expires_at)
    WHERE expires_at IS NOT NULL AND url IS NOT NULL;

-- The links that requests with an `Idempotency-Key` were answered with, for a day.
CREATE TABLE receipts (
    request     BYTEA NOT NULL, -- a hash of the caller and the key
    place       BIGINT NOT NULL, -- of the link in its batch
    fingerprint BIGINT NOT NULL, -- a hash of the key, the call and the body
    at          BIGINT NOT NULL,
    reused      BOOLEAN NOT NULL,
    link        TEXT NOT NULL, -- JSON
    PRIMARY KEY (request, place)
);

CREATE INDEX receipts_at ON receipts (at);

ALTER TABLE api_keys ADD COLUMN rate BIGINT; -- links a minute
ALTER TABLE api_keys ADD COLUMN domain TEXT;
ALTER TABLE api_keys ADD COLUMN max_life BIGINT; -- seconds
ALTER TABLE api_keys ADD COLUMN last_used_at BIGINT;

-- Small files that a domain serves, such as robots.txt.
CREATE TABLE served_files (
    domain  TEXT NOT NULL, -- empty for the default domain
    path    TEXT NOT NULL, -- without its first slash
    content TEXT NOT NULL,
    PRIMARY KEY (domain, path)
);

-- The clicks of version 0.1 are in no log.
INSERT INTO counters (name, value) SELECT 'clicks before the log', value FROM counters WHERE name = 'click log start';
