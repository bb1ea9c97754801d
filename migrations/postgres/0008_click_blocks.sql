-- Clicks move into blocks. The program converts what the old tables hold, and leaves them empty.
-- Their new names keep a node of the version before from adding to them.
ALTER TABLE clicks RENAME TO old_clicks;
ALTER TABLE click_rollups RENAME TO old_rollups;
ALTER TABLE labels RENAME TO old_labels;
DROP TABLE click_segments;

-- What a block of clicks covers. Blocks never change: they are swapped for others with higher IDs.
CREATE TABLE click_blocks (
    id           BIGINT PRIMARY KEY,
    stage        TEXT NOT NULL,
    level        BIGINT NOT NULL, -- how often its clicks were merged with overlapping blocks
    size         BIGINT NOT NULL, -- clicks
    text_bytes   BIGINT NOT NULL, -- what its distinct texts take in memory
    first_at     BIGINT NOT NULL,
    last_at      BIGINT NOT NULL,
    low_link     BIGINT NOT NULL, -- with the next two, the sort key of its first click
    low_visitor  BIGINT NOT NULL,
    low_at       BIGINT NOT NULL,
    high_link    BIGINT NOT NULL, -- with the next two, the sort key of its last click
    high_visitor BIGINT NOT NULL,
    high_at      BIGINT NOT NULL,
    first_click  BIGINT NOT NULL, -- the lowest and the highest click ID
    last_click   BIGINT NOT NULL,
    listed_from  BIGINT, -- the oldest click that is not past retention
    stored_at    BIGINT NOT NULL, -- when its latest click reached the database
    sums_id      BIGINT NOT NULL DEFAULT 0 -- the row of click_sums that includes it, if that exists
);

CREATE INDEX click_blocks_time ON click_blocks (stage, first_at);

-- A block's clicks.
CREATE TABLE click_block_parts (
    id       BIGINT PRIMARY KEY,
    counted  BYTEA NOT NULL,
    visitors BYTEA, -- hashes, until the day is sealed
    times    BYTEA NOT NULL,
    details  BYTEA NOT NULL
);

-- The sums of some sealed blocks. A row goes as soon as one of its blocks does.
CREATE TABLE click_sums (
    id        BIGINT PRIMARY KEY,
    is_final  BOOLEAN NOT NULL, -- its span was over, so its blocks have been merged for the last time
    first_at  BIGINT NOT NULL,
    last_at   BIGINT NOT NULL,
    low_link  BIGINT NOT NULL,
    high_link BIGINT NOT NULL
);

CREATE TABLE click_sum_parts (
    id         BIGINT PRIMARY KEY,
    timeline   BYTEA NOT NULL,
    breakdowns BYTEA NOT NULL
);

-- The parts are dense already, so compressing them would cost more time than it saves space. Merging
-- leaves dead rows all day, whose room should be used again soon.
ALTER TABLE click_block_parts
    ALTER counted SET STORAGE EXTERNAL, ALTER visitors SET STORAGE EXTERNAL,
    ALTER times SET STORAGE EXTERNAL, ALTER details SET STORAGE EXTERNAL,
    SET (autovacuum_vacuum_scale_factor = 0.02, toast.autovacuum_vacuum_scale_factor = 0.02);
ALTER TABLE click_sum_parts
    ALTER timeline SET STORAGE EXTERNAL, ALTER breakdowns SET STORAGE EXTERNAL;

-- A link's clicks with IDs below `before_click` are to be erased. `deleted` says that the link was
-- deleted, and that `before_click` has yet to be raised for that.
ALTER TABLE click_erasures DROP COLUMN due_at;
ALTER TABLE click_erasures ADD COLUMN before_click BIGINT NOT NULL DEFAULT 0;
ALTER TABLE click_erasures ADD COLUMN deleted BOOLEAN NOT NULL DEFAULT TRUE;

-- Clicks that reached the database after their link's erasure used to stay.
INSERT INTO click_erasures (link_id)
SELECT link_id FROM link_counts c
WHERE NOT EXISTS (SELECT 1 FROM url_mappings m WHERE m.id = c.link_id AND m.url IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM click_erasures e WHERE e.link_id = c.link_id);

-- Set only within the transaction that stores a link's first clicks, which checks that it exists.
ALTER TABLE link_counts ADD COLUMN is_new BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX link_counts_new ON link_counts (link_id) WHERE is_new;
ANALYZE link_counts; -- or the planner would take half of the rows to be new

DELETE FROM counters WHERE name IN ('labels', 'rollups');
INSERT INTO counters (name, value) SELECT 'click log start', value FROM counters WHERE name = 'clicks';

-- Ties the clicks that a node puts aside on its disk to this database.
INSERT INTO constants (name, value) VALUES ('database id', replace(CAST(gen_random_uuid() AS TEXT), '-', ''));
