-- What a click led to. The click is named by its link, time and mark, as its token gave them.
CREATE TABLE conversions (
    id           BIGINT PRIMARY KEY,
    link_id      BIGINT NOT NULL,
    click_at     BIGINT NOT NULL,
    click_mark   BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    name         TEXT NOT NULL,
    amount       BIGINT, -- in minor units
    currency     TEXT,
    external_id  TEXT,
    credit_at    BIGINT, -- when to look for the click next
    click_values BYTEA   -- its value in each dimension, once it is found
);

CREATE INDEX conversions_by_time ON conversions (click_at, id, link_id);
CREATE INDEX conversions_by_link ON conversions (link_id, click_at, id);
CREATE INDEX conversions_by_external_id ON conversions (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX conversions_to_credit ON conversions (credit_at) WHERE credit_at IS NOT NULL;

-- A link's clicks up to `until` were erased, so their tokens make no conversions.
CREATE TABLE void_tokens (
    link_id BIGINT PRIMARY KEY,
    until   BIGINT NOT NULL
);

-- A report of one link or one tag, for whoever has its token.
CREATE TABLE shares (
    id         BIGINT PRIMARY KEY,
    token      TEXT NOT NULL UNIQUE,
    link_id    BIGINT,
    code       TEXT,
    tag        TEXT,
    domain     TEXT,
    zone       TEXT NOT NULL,
    user_id    BIGINT, -- its maker; without one, `key_id`; without either, the command line
    key_id     BIGINT,
    maker      TEXT NOT NULL,
    sees_all   BOOLEAN NOT NULL, -- whether the maker had an administrator's rights
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
