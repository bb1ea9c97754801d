-- Clicks move into blocks. The program converts what the old tables hold, and leaves them empty.
-- Their new names keep a node of the version before from adding to them.
ALTER TABLE clicks RENAME TO old_clicks;
ALTER TABLE click_rollups RENAME TO old_rollups;
ALTER TABLE labels RENAME TO old_labels;
DROP TABLE click_segments;

-- What a block of clicks covers. Blocks never change: they are swapped for others with higher IDs.
CREATE TABLE click_blocks (
    id           INTEGER PRIMARY KEY,
    stage        TEXT NOT NULL,
    level        INTEGER NOT NULL, -- how often its clicks were merged with overlapping blocks
    size         INTEGER NOT NULL, -- clicks
    text_bytes   INTEGER NOT NULL, -- what its distinct texts take in memory
    first_at     INTEGER NOT NULL,
    last_at      INTEGER NOT NULL,
    low_link     INTEGER NOT NULL, -- with the next two, the sort key of its first click
    low_visitor  INTEGER NOT NULL,
    low_at       INTEGER NOT NULL,
    high_link    INTEGER NOT NULL, -- with the next two, the sort key of its last click
    high_visitor INTEGER NOT NULL,
    high_at      INTEGER NOT NULL,
    first_click  INTEGER NOT NULL, -- the lowest and the highest click ID
    last_click   INTEGER NOT NULL,
    listed_from  INTEGER, -- the oldest click that is not past retention
    stored_at    INTEGER NOT NULL, -- when its latest click reached the database
    sums_id      INTEGER NOT NULL DEFAULT 0 -- the row of click_sums that includes it, if that exists
) STRICT;

CREATE INDEX click_blocks_time ON click_blocks (stage, first_at);

-- A block's clicks. The parts that are needed most come first, since SQLite reads a row in order.
CREATE TABLE click_block_parts (
    id       INTEGER PRIMARY KEY,
    counted  BLOB NOT NULL,
    visitors BLOB, -- hashes, until the day is sealed
    times    BLOB NOT NULL,
    details  BLOB NOT NULL
) STRICT;

-- The sums of some sealed blocks. A row goes as soon as one of its blocks does.
CREATE TABLE click_sums (
    id        INTEGER PRIMARY KEY,
    is_final  INTEGER NOT NULL, -- its span was over, so its blocks have been merged for the last time
    first_at  INTEGER NOT NULL,
    last_at   INTEGER NOT NULL,
    low_link  INTEGER NOT NULL,
    high_link INTEGER NOT NULL
) STRICT;

CREATE TABLE click_sum_parts (
    id         INTEGER PRIMARY KEY,
    timeline   BLOB NOT NULL,
    breakdowns BLOB NOT NULL
) STRICT;

-- A link's clicks with IDs below `before_click` are to be erased. `deleted` says that the link was
-- deleted, and that `before_click` has yet to be raised for that.
ALTER TABLE click_erasures DROP COLUMN due_at;
ALTER TABLE click_erasures ADD COLUMN before_click INTEGER NOT NULL DEFAULT 0;
ALTER TABLE click_erasures ADD COLUMN deleted INTEGER NOT NULL DEFAULT TRUE;

-- Clicks that reached the database after their link's erasure used to stay.
INSERT INTO click_erasures (link_id)
SELECT link_id FROM link_counts c
WHERE NOT EXISTS (SELECT 1 FROM url_mappings m WHERE m.id = c.link_id AND m.url IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM click_erasures e WHERE e.link_id = c.link_id);

-- Set only within the transaction that stores a link's first clicks, which checks that it exists.
ALTER TABLE link_counts ADD COLUMN is_new INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX link_counts_new ON link_counts (link_id) WHERE is_new;

DELETE FROM counters WHERE name IN ('labels', 'rollups');
INSERT INTO counters (name, value) SELECT 'click log start', value FROM counters WHERE name = 'clicks';

-- Ties the clicks that a node puts aside on its disk to this database.
INSERT INTO constants (name, value) VALUES ('database id', lower(hex(randomblob(16))));
