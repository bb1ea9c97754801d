-- How visitors' pages look. There is at most one row. `settings` is JSON, and `logo` a PNG.
CREATE TABLE appearance (
    id       BIGINT PRIMARY KEY,
    settings TEXT,
    logo     BYTEA
);
