-- How many of a link's clicks, those of bots included, were imported one by one.
ALTER TABLE link_counts ADD COLUMN imported BIGINT NOT NULL DEFAULT 0;

-- The keys of imported clicks, eight bytes each, by which a click that comes again is recognised.
CREATE TABLE imported_clicks (
    id       BIGINT PRIMARY KEY,
    first_at BIGINT NOT NULL,
    last_at  BIGINT NOT NULL,
    keys     BYTEA NOT NULL
);

-- Where an imported link came from, if its row named a host or had no code.
CREATE TABLE imported_links (
    link_id BIGINT PRIMARY KEY,
    host    TEXT NOT NULL, -- of its old short link; empty if the row named none
    row_key BIGINT        -- a hash of a row without a code
);

-- The addresses that links had before they moved to another domain, by which an import knows them.
CREATE TABLE moved_codes (
    domain  TEXT NOT NULL,
    code    TEXT NOT NULL,
    link_id BIGINT NOT NULL,
    PRIMARY KEY (domain, code)
);

-- Files that wait on the import page. Only the page's address has the key to `state` and `content`.
CREATE TABLE uploads (
    id         BYTEA PRIMARY KEY,
    user_id    BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    busy_until BIGINT NOT NULL, -- a node is importing it, and keeps moving this forward
    state      BYTEA NOT NULL
);

CREATE TABLE upload_parts (
    upload_id BYTEA NOT NULL,
    part      BIGINT NOT NULL,
    content   BYTEA NOT NULL,
    PRIMARY KEY (upload_id, part)
);
