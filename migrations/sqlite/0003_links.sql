-- One row per code. A link has a `url`, an alias has `alias_of`, and a deleted code has neither.
CREATE TABLE url_mappings (
    id            INTEGER PRIMARY KEY,
    domain        TEXT NOT NULL, -- empty for the default domain
    code          TEXT NOT NULL,
    folded        TEXT,          -- lower-case NFC form of a typed code
    alias_of      INTEGER,
    owner_id      INTEGER,
    created_at    INTEGER NOT NULL,
    popularity    INTEGER NOT NULL DEFAULT 0, -- a lagging copy of link_counts.clicks, for sorting
    shared        INTEGER NOT NULL DEFAULT FALSE,
    special       INTEGER NOT NULL DEFAULT FALSE, -- a visit needs more than a 302 to `url`
    disabled      INTEGER NOT NULL DEFAULT FALSE,
    banned        INTEGER NOT NULL DEFAULT FALSE, -- only an administrator can enable it
    starts_at     INTEGER,
    expires_at    INTEGER,
    max_clicks    INTEGER,
    used_clicks   INTEGER NOT NULL DEFAULT 0,
    target_hash   INTEGER,       -- of owner, domain and url
    url           TEXT,
    title         TEXT,
    title_folded  TEXT,
    password_hash TEXT,
    routing       TEXT           -- JSON: rules, splits, forwarding, fallback and status
) STRICT;

CREATE UNIQUE INDEX url_mappings_code ON url_mappings (domain, code);
CREATE UNIQUE INDEX url_mappings_folded ON url_mappings (domain, folded) WHERE folded IS NOT NULL;
CREATE INDEX url_mappings_alias ON url_mappings (alias_of) WHERE alias_of IS NOT NULL;
CREATE INDEX url_mappings_target ON url_mappings (target_hash) WHERE target_hash IS NOT NULL;
CREATE INDEX url_mappings_owner ON url_mappings (owner_id);
CREATE INDEX url_mappings_shared ON url_mappings (id) WHERE shared;
CREATE INDEX url_mappings_special ON url_mappings (id) WHERE special;
CREATE INDEX url_mappings_by_date ON url_mappings (created_at, id, owner_id, shared)
    WHERE url IS NOT NULL;
CREATE INDEX url_mappings_by_clicks ON url_mappings (popularity, id, owner_id, shared)
    WHERE url IS NOT NULL;

CREATE TABLE link_tags (
    link_id INTEGER NOT NULL,
    tag     TEXT NOT NULL,
    PRIMARY KEY (link_id, tag)
) STRICT, WITHOUT ROWID;

CREATE INDEX link_tags_tag ON link_tags (tag, link_id);

CREATE TABLE link_edits (
    link_id INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    editor  TEXT NOT NULL,
    changes TEXT NOT NULL, -- JSON
    PRIMARY KEY (link_id, seq)
) STRICT;

CREATE TABLE domains (
    name          TEXT PRIMARY KEY,
    root_url      TEXT,
    not_found_url TEXT
) STRICT;

CREATE TABLE blocked_hosts (
    host TEXT PRIMARY KEY
) STRICT;

CREATE TABLE reports (
    link_id INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (link_id, id)
) STRICT;

-- What every process must drop from its caches. Numbered without gaps, and pruned.
CREATE TABLE changes (
    seq    INTEGER PRIMARY KEY,
    change TEXT NOT NULL -- JSON
) STRICT;
