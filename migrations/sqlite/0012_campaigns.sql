-- What a click led to. The click is named by its link, time and mark, as its token gave them.
CREATE TABLE conversions (
    id           INTEGER PRIMARY KEY,
    link_id      INTEGER NOT NULL,
    click_at     INTEGER NOT NULL,
    click_mark   INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    name         TEXT NOT NULL,
    amount       INTEGER, -- in minor units
    currency     TEXT,
    external_id  TEXT,
    credit_at    INTEGER, -- when to look for the click next
    click_values BLOB     -- its value in each dimension, once it is found
) STRICT;

CREATE INDEX conversions_by_time ON conversions (click_at, id, link_id);
CREATE INDEX conversions_by_link ON conversions (link_id, click_at, id);
CREATE INDEX conversions_by_external_id ON conversions (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX conversions_to_credit ON conversions (credit_at) WHERE credit_at IS NOT NULL;

-- A link's clicks up to `until` were erased, so their tokens make no conversions.
CREATE TABLE void_tokens (
    link_id INTEGER PRIMARY KEY,
    until   INTEGER NOT NULL
) STRICT;

-- A report of one link or one tag, for whoever has its token.
CREATE TABLE shares (
    id         INTEGER PRIMARY KEY,
    token      TEXT NOT NULL UNIQUE,
    link_id    INTEGER,
    code       TEXT,
    tag        TEXT,
    domain     TEXT,
    zone       TEXT NOT NULL,
    user_id    INTEGER, -- its maker; without one, `key_id`; without either, the command line
    key_id     INTEGER,
    maker      TEXT NOT NULL,
    sees_all   INTEGER NOT NULL, -- whether the maker had an administrator's rights
    created_at INTEGER NOT NULL,
    expires_at INTEGER
) STRICT;
