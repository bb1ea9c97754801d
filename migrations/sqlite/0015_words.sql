-- The index of words, which `store/links/words.rs` describes. Servers fill it in the background.
CREATE TABLE word_sections (
    number   INTEGER PRIMARY KEY,
    after_id INTEGER NOT NULL,
    last_id  INTEGER NOT NULL,
    version  INTEGER NOT NULL -- how often it has been indexed
) STRICT;

CREATE TABLE word_runs (
    number   INTEGER PRIMARY KEY, -- its section's number times 512, plus its place there
    first_id INTEGER NOT NULL,
    last_id  INTEGER NOT NULL
) STRICT;

CREATE TABLE word_marks (
    number INTEGER PRIMARY KEY, -- its section's number times 2,048, plus its place there
    runs   BLOB NOT NULL -- a byte for each run
) STRICT;

-- Links that were added to a section, or given other text, since it was indexed.
CREATE TABLE word_changes (
    number  INTEGER PRIMARY KEY,
    link_id INTEGER NOT NULL
) STRICT;

CREATE INDEX word_changes_link ON word_changes (link_id);

-- One row: the highest ID that is in a section, or is about to be.
CREATE TABLE word_horizon (
    last_id INTEGER
) STRICT;

INSERT INTO word_horizon VALUES (NULL);

CREATE TRIGGER words_added AFTER INSERT ON url_mappings
WHEN new.url IS NOT NULL AND new.id <= (SELECT last_id FROM word_horizon)
BEGIN
    INSERT INTO word_changes (link_id) VALUES (new.id);
END;

CREATE TRIGGER words_changed AFTER UPDATE OF url, code, folded, title_folded, domain ON url_mappings
WHEN new.url IS NOT NULL AND new.id <= (SELECT last_id FROM word_horizon)
    AND (new.url, new.code, new.folded, new.title_folded, new.domain)
        IS NOT (old.url, old.code, old.folded, old.title_folded, old.domain)
BEGIN
    INSERT INTO word_changes (link_id) VALUES (new.id);
END;
