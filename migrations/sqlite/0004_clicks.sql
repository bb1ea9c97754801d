-- Apart from url_mappings, so that counting a click rewrites a few bytes and no index.
CREATE TABLE link_counts (
    link_id    INTEGER PRIMARY KEY,
    clicks     INTEGER NOT NULL, -- people, including the undetailed
    bots       INTEGER NOT NULL DEFAULT 0,
    undetailed INTEGER NOT NULL DEFAULT 0 -- known only as a total
) STRICT;

-- User agents, referrers and destinations, each stored once.
CREATE TABLE labels (
    id       INTEGER PRIMARY KEY,
    hash     INTEGER NOT NULL UNIQUE,
    last_day INTEGER, -- when it was last used; NULL for the labels that totals refer to
    text     TEXT NOT NULL
) STRICT;

-- One row per click. Clicks are numbered as they are stored, and the number is cut into `segment`
-- and `slot`. Writes then touch only the newest segment, and a link's clicks take one seek in each.
CREATE TABLE clicks (
    segment     INTEGER NOT NULL,
    link_id     INTEGER NOT NULL,
    slot        INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    facets      INTEGER NOT NULL,
    agent       INTEGER NOT NULL,
    referrer    INTEGER NOT NULL,
    destination INTEGER NOT NULL,
    PRIMARY KEY (segment, link_id, slot)
) STRICT, WITHOUT ROWID;

CREATE TABLE click_segments (
    segment  INTEGER PRIMARY KEY,
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL
) STRICT;

-- Clicks on one sixteenth of the links, packed in columns for statistics. A row holds one UTC day,
-- or several once they are sealed and merged.
CREATE TABLE click_rollups (
    id       INTEGER PRIMARY KEY,
    day      INTEGER NOT NULL,
    last_day INTEGER NOT NULL,
    shard    INTEGER NOT NULL,
    size     INTEGER NOT NULL,
    sealed   INTEGER NOT NULL,
    links    BLOB NOT NULL,
    cells    BLOB NOT NULL,
    times    BLOB, -- dropped with the single clicks
    visitors BLOB  -- dropped when the day is sealed
) STRICT;

CREATE INDEX click_rollups_day ON click_rollups (day, shard, last_day, size);
CREATE INDEX click_rollups_open ON click_rollups (day, shard, size) WHERE NOT sealed;

-- The last batch that each process stored, so that one sent again is not counted again.
CREATE TABLE click_writers (
    writer INTEGER PRIMARY KEY,
    batch  INTEGER NOT NULL,
    at     INTEGER NOT NULL
) STRICT;

CREATE TABLE visitor_salts (
    day  INTEGER PRIMARY KEY,
    salt BLOB NOT NULL
) STRICT;

-- Deleted links whose clicks are still to be erased.
CREATE TABLE click_erasures (
    link_id INTEGER PRIMARY KEY,
    due_at  INTEGER NOT NULL
) STRICT;

-- The latest requests for unknown codes. One row stands for `count` requests within a second.
CREATE TABLE misses (
    seq      INTEGER PRIMARY KEY,
    at       INTEGER NOT NULL,
    domain   TEXT NOT NULL,
    code     TEXT NOT NULL,
    count    INTEGER NOT NULL,
    bot      INTEGER NOT NULL,
    agent    TEXT,
    referrer TEXT
) STRICT;
