-- Apart from url_mappings, so that counting a click rewrites a few bytes and no index.
CREATE TABLE link_counts (
    link_id    BIGINT PRIMARY KEY,
    clicks     BIGINT NOT NULL, -- people, including the undetailed
    bots       BIGINT NOT NULL DEFAULT 0,
    undetailed BIGINT NOT NULL DEFAULT 0 -- known only as a total
) WITH (fillfactor = 40); -- room to update every row of a page in place

-- User agents, referrers and destinations, each stored once.
CREATE TABLE labels (
    id       BIGINT PRIMARY KEY,
    hash     BIGINT NOT NULL UNIQUE,
    last_day BIGINT, -- when it was last used; NULL for the labels that totals refer to
    text     TEXT NOT NULL
);

-- One row per click. Clicks are numbered as they are stored, and the number is cut into `segment`
-- and `slot`. Writes then touch only the newest segment, and a link's clicks take one seek in each.
CREATE TABLE clicks (
    segment     BIGINT NOT NULL,
    link_id     BIGINT NOT NULL,
    slot        BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    facets      BIGINT NOT NULL,
    agent       BIGINT NOT NULL,
    referrer    BIGINT NOT NULL,
    destination BIGINT NOT NULL,
    PRIMARY KEY (segment, link_id, slot)
);

CREATE TABLE click_segments (
    segment  BIGINT PRIMARY KEY,
    first_at BIGINT NOT NULL,
    last_at  BIGINT NOT NULL
);

-- Clicks on one sixteenth of the links, packed in columns for statistics. A row holds one UTC day,
-- or several once they are sealed and merged.
CREATE TABLE click_rollups (
    id       BIGINT PRIMARY KEY,
    day      BIGINT NOT NULL,
    last_day BIGINT NOT NULL,
    shard    BIGINT NOT NULL,
    size     BIGINT NOT NULL,
    sealed   BOOLEAN NOT NULL,
    links    BYTEA NOT NULL,
    cells    BYTEA NOT NULL,
    times    BYTEA, -- dropped with the single clicks
    visitors BYTEA  -- dropped when the day is sealed
);

-- The columns are dense already; compressing them would cost more time than it saves space.
ALTER TABLE click_rollups
    ALTER links SET STORAGE EXTERNAL, ALTER cells SET STORAGE EXTERNAL,
    ALTER times SET STORAGE EXTERNAL, ALTER visitors SET STORAGE EXTERNAL;

CREATE INDEX click_rollups_day ON click_rollups (day, shard, last_day, size);
CREATE INDEX click_rollups_open ON click_rollups (day, shard, size) WHERE NOT sealed;

-- The last batch that each process stored, so that one sent again is not counted again.
CREATE TABLE click_writers (
    writer BIGINT PRIMARY KEY,
    batch  BIGINT NOT NULL,
    at     BIGINT NOT NULL
);

CREATE TABLE visitor_salts (
    day  BIGINT PRIMARY KEY,
    salt BYTEA NOT NULL
);

-- Deleted links whose clicks are still to be erased.
CREATE TABLE click_erasures (
    link_id BIGINT PRIMARY KEY,
    due_at  BIGINT NOT NULL
);

-- The latest requests for unknown codes. One row stands for `count` requests within a second.
CREATE TABLE misses (
    seq      BIGINT PRIMARY KEY,
    at       BIGINT NOT NULL,
    domain   TEXT COLLATE "C" NOT NULL,
    code     TEXT COLLATE "C" NOT NULL,
    count    BIGINT NOT NULL,
    bot      BOOLEAN NOT NULL,
    agent    TEXT,
    referrer TEXT
);
