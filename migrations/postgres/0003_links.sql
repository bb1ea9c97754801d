-- One row per code. A link has a `url`, an alias has `alias_of`, and a deleted code has neither.
CREATE TABLE url_mappings (
    id            BIGINT PRIMARY KEY,
    domain        TEXT COLLATE "C" NOT NULL, -- empty for the default domain
    code          TEXT COLLATE "C" NOT NULL,
    folded        TEXT COLLATE "C",          -- lower-case NFC form of a typed code
    alias_of      BIGINT,
    owner_id      BIGINT,
    created_at    BIGINT NOT NULL,
    popularity    BIGINT NOT NULL DEFAULT 0, -- a lagging copy of link_counts.clicks, for sorting
    shared        BOOLEAN NOT NULL DEFAULT FALSE,
    special       BOOLEAN NOT NULL DEFAULT FALSE, -- a visit needs more than a 302 to `url`
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    banned        BOOLEAN NOT NULL DEFAULT FALSE, -- only an administrator can enable it
    starts_at     BIGINT,
    expires_at    BIGINT,
    max_clicks    BIGINT,
    used_clicks   BIGINT NOT NULL DEFAULT 0,
    target_hash   BIGINT,       -- of owner, domain and url
    url           TEXT,
    title         TEXT,
    title_folded  TEXT,
    password_hash TEXT,
    routing       TEXT           -- JSON: rules, splits, forwarding, fallback and status
);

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
    link_id BIGINT NOT NULL,
    tag     TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (link_id, tag)
);

CREATE INDEX link_tags_tag ON link_tags (tag, link_id);

CREATE TABLE link_edits (
    link_id BIGINT NOT NULL,
    seq     BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    editor  TEXT NOT NULL,
    changes TEXT NOT NULL, -- JSON
    PRIMARY KEY (link_id, seq)
);

CREATE TABLE domains (
    name          TEXT PRIMARY KEY,
    root_url      TEXT,
    not_found_url TEXT
);

CREATE TABLE blocked_hosts (
    host TEXT PRIMARY KEY
);

CREATE TABLE reports (
    link_id BIGINT NOT NULL,
    id      BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (link_id, id)
);

-- What every process must drop from its caches. Numbered without gaps, and pruned.
CREATE TABLE changes (
    seq    BIGINT PRIMARY KEY,
    change TEXT NOT NULL -- JSON
);
