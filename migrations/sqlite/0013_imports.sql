-- How many of a link's clicks, those of bots included, were imported one by one.
ALTER TABLE link_counts ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;

-- The keys of imported clicks, eight bytes each, by which a click that comes again is recognised.
CREATE TABLE imported_clicks (
    id       INTEGER PRIMARY KEY,
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    keys     BLOB NOT NULL
) STRICT;

-- Where an imported link came from, if its row named a host or had no code.
CREATE TABLE imported_links (
    link_id INTEGER PRIMARY KEY,
    host    TEXT NOT NULL, -- of its old short link; empty if the row named none
    row_key INTEGER        -- a hash of a row without a code
) STRICT;

-- The addresses that links had before they moved to another domain, by which an import knows them.
CREATE TABLE moved_codes (
    domain  TEXT NOT NULL,
    code    TEXT NOT NULL,
    link_id INTEGER NOT NULL,
    PRIMARY KEY (domain, code)
) STRICT;

-- Files that wait on the import page. Only the page's address has the key to `state` and `content`.
CREATE TABLE uploads (
    id         BLOB PRIMARY KEY,
    user_id    INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    busy_until INTEGER NOT NULL, -- a node is importing it, and keeps moving this forward
    state      BLOB NOT NULL
) STRICT;

CREATE TABLE upload_parts (
    upload_id BLOB NOT NULL,
    part      INTEGER NOT NULL,
    content   BLOB NOT NULL,
    PRIMARY KEY (upload_id, part)
) STRICT;
