-- Values that are set once and never change, such as the ID layout and the scrambling key.
CREATE TABLE constants (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Every timestamp below `hi` has been granted for this node number. `hi` is never lowered.
CREATE TABLE id_fence (
    node INTEGER PRIMARY KEY,
    hi   INTEGER NOT NULL
) STRICT;

-- `expires_at` is by the database's clock.
CREATE TABLE worker_leases (
    node       INTEGER PRIMARY KEY,
    token      TEXT NOT NULL,
    holder     TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

-- What each server last said of itself. `seen_at` is by the database's clock.
CREATE TABLE nodes (
    name       TEXT PRIMARY KEY,
    version    TEXT NOT NULL,
    source     TEXT NOT NULL,
    datacenter INTEGER NOT NULL,
    worker     INTEGER,
    leased     INTEGER NOT NULL,
    running    INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    seen_at    INTEGER NOT NULL
) STRICT;
