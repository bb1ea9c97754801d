-- Events, written in the transaction that caused them. Those of one kind are numbered from 0 in
-- commit order, and a row holds `size` of them.
CREATE TABLE outbox (
    event   TEXT NOT NULL,
    number  INTEGER NOT NULL,
    size    INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    payload TEXT NOT NULL, -- JSON
    PRIMARY KEY (event, number)
) STRICT;

CREATE TABLE webhook_endpoints (
    id            INTEGER PRIMARY KEY,
    url           TEXT NOT NULL,
    secret        TEXT NOT NULL,
    created_at    INTEGER NOT NULL,
    dropped       INTEGER NOT NULL DEFAULT 0, -- events given up on
    failures      INTEGER NOT NULL DEFAULT 0, -- in a row
    failing_since INTEGER,
    due_at        INTEGER NOT NULL DEFAULT 0, -- nothing is sent before this
    holder        INTEGER,                    -- whoever is sending
    held_until    INTEGER NOT NULL DEFAULT 0  -- by the database's clock
) STRICT;

-- An endpoint's place in the outbox, for each kind of event that it wants.
CREATE TABLE webhook_subscriptions (
    endpoint_id INTEGER NOT NULL REFERENCES webhook_endpoints (id) ON DELETE CASCADE,
    event       TEXT NOT NULL,
    next_number INTEGER NOT NULL,
    PRIMARY KEY (endpoint_id, event)
) STRICT;

-- One request to one endpoint. It is made only when its turn comes, so a dead endpoint has few.
CREATE TABLE webhook_deliveries (
    id           INTEGER PRIMARY KEY,
    endpoint_id  INTEGER NOT NULL REFERENCES webhook_endpoints (id) ON DELETE CASCADE,
    message_id   TEXT NOT NULL,
    event        TEXT NOT NULL,
    size         INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    state        TEXT NOT NULL DEFAULT 'pending',
    attempts     INTEGER NOT NULL DEFAULT 0,
    queued_at    INTEGER NOT NULL, -- `at`, or when it was last resent
    due_at       INTEGER NOT NULL DEFAULT 0, -- -1 if resent, 0 if new, or when to retry
    attempted_at INTEGER,
    status       INTEGER,
    error        TEXT,
    payload      TEXT NOT NULL -- JSON: a link as callers see it, or a range of click numbers
) STRICT;

CREATE INDEX webhook_deliveries_latest ON webhook_deliveries (endpoint_id, state, id);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (endpoint_id, due_at, id) WHERE state = 'pending';
