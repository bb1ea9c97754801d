-- Values that are set once and never change, such as the ID layout and the scrambling key.
CREATE TABLE constants (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- Every timestamp below `hi` has been granted for this node number. `hi` is never lowered.
CREATE TABLE id_fence (
    node BIGINT PRIMARY KEY,
    hi   BIGINT NOT NULL
);

-- `expires_at` is by the database's clock.
CREATE TABLE worker_leases (
    node       BIGINT PRIMARY KEY,
    token      TEXT NOT NULL,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- What each server last said of itself. `seen_at` is by the database's clock.
CREATE TABLE nodes (
    name       TEXT PRIMARY KEY,
    version    TEXT NOT NULL,
    source     TEXT NOT NULL,
    datacenter BIGINT NOT NULL,
    worker     BIGINT,
    leased     BOOLEAN NOT NULL,
    running    BOOLEAN NOT NULL,
    started_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);
