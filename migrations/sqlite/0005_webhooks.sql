CREATE TABLE webhook_endpoints (
    id         INTEGER PRIMARY KEY,
    url        TEXT NOT NULL,
    secret     TEXT NOT NULL,
    events     TEXT NOT NULL, -- names, joined by commas
    created_at INTEGER NOT NULL
) STRICT;

-- Events, written in the transaction that caused them and waiting to become deliveries.
CREATE TABLE outbox (
    id      INTEGER PRIMARY KEY,
    event   TEXT NOT NULL,
    at      INTEGER NOT NULL,
    payload TEXT NOT NULL -- JSON
) STRICT;
