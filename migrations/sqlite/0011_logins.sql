-- How visitors' pages look. There is at most one row. `settings` is JSON, and `logo` a PNG.
CREATE TABLE appearance (
    id       INTEGER PRIMARY KEY,
    settings TEXT,
    logo     BLOB
) STRICT;
