-- Events, written in the transaction that caused them. Those of one kind are numbered from 0 in
-- commit order, and a row holds `size` of them.
CREATE TABLE outbox (
    event   TEXT NOT NULL,
    number  BIGINT NOT NULL,
    size    BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    payload TEXT NOT NULL, -- JSON
    PRIMARY KEY (event, number)
);

CREATE TABLE webhook_endpoints (
    id            BIGINT PRIMARY KEY,
    url           TEXT NOT NULL,
    secret        TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    dropped       BIGINT NOT NULL DEFAULT 0, -- events given up on
    failures      BIGINT NOT NULL DEFAULT 0, -- in a row
    failing_since BIGINT,
    due_at        BIGINT NOT NULL DEFAULT 0, -- nothing is sent before this
    holder        BIGINT,                    -- whoever is sending
    held_until    BIGINT NOT NULL DEFAULT 0  -- by the database's clock
);

-- An endpoint's place in the outbox, for each kind of event that it wants.
CREATE TABLE webhook_subscriptions (
    endpoint_id BIGINT NOT NULL REFERENCES webhook_endpoints (id) ON DELETE CASCADE,
    event       TEXT NOT NULL,
    next_number BIGINT NOT NULL,
    PRIMARY KEY (endpoint_id, event)
);

-- One request to one endpoint. It is made only when its turn comes, so a dead endpoint has few.
CREATE TABLE webhook_deliveries (
    id           BIGINT PRIMARY KEY,
    endpoint_id  BIGINT NOT NULL REFERENCES webhook_endpoints (id) ON DELETE CASCADE,
    message_id   TEXT NOT NULL,
    event        TEXT NOT NULL,
    size         BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    state        TEXT NOT NULL DEFAULT 'pending',
    attempts     BIGINT NOT NULL DEFAULT 0,
    queued_at    BIGINT NOT NULL, -- `at`, or when it was last resent
    due_at       BIGINT NOT NULL DEFAULT 0, -- -1 if resent, 0 if new, or when to retry
    attempted_at BIGINT,
    status       BIGINT,
    error        TEXT,
    payload      TEXT NOT NULL -- JSON: a link as callers see it, or a range of click numbers
);

CREATE INDEX webhook_deliveries_latest ON webhook_deliveries (endpoint_id, state, id);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (endpoint_id, due_at, id) WHERE state = 'pending';
