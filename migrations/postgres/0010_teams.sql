ALTER TABLE url_mappings ADD COLUMN team_edit BOOLEAN NOT NULL DEFAULT FALSE; -- every member may edit it

-- What became of the forms that were sent in the last hour. The keys to `id` and `content` are only in the browsers.
CREATE TABLE submissions (
    id         BYTEA PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    content    BYTEA -- encrypted; null while the form is being acted on
);

CREATE TABLE utm_presets (
    name_folded TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    parameters  TEXT NOT NULL -- JSON
);
