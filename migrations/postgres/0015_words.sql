-- The index of words, which `store/links/words.rs` describes. Servers fill it in the background.
CREATE TABLE word_sections (
    number   BIGINT PRIMARY KEY,
    after_id BIGINT NOT NULL,
    last_id  BIGINT NOT NULL,
    version  BIGINT NOT NULL -- how often it has been indexed
);

CREATE TABLE word_runs (
    number   BIGINT PRIMARY KEY, -- its section's number times 512, plus its place there
    first_id BIGINT NOT NULL,
    last_id  BIGINT NOT NULL
);

CREATE TABLE word_marks (
    number BIGINT PRIMARY KEY, -- its section's number times 2,048, plus its place there
    runs   BYTEA NOT NULL -- a byte for each run
);

-- Links that were added to a section, or given other text, since it was indexed.
CREATE TABLE word_changes (
    number  BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    link_id BIGINT NOT NULL
);

CREATE INDEX word_changes_link ON word_changes (link_id);

-- One row: the highest ID that is in a section, or is about to be.
CREATE TABLE word_horizon (
    last_id BIGINT
);

INSERT INTO word_horizon VALUES (NULL);

-- Whoever has read the horizon keeps it from moving until they commit. So a link that is not noted
-- as a change is there to be read when its section is indexed.
CREATE FUNCTION note_added_words() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    horizon BIGINT := (SELECT last_id FROM word_horizon FOR SHARE);
BEGIN
    INSERT INTO word_changes (link_id) SELECT id FROM added WHERE url IS NOT NULL AND id <= horizon;
    RETURN NULL;
END $$;

CREATE FUNCTION note_changed_words() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF new.id <= (SELECT last_id FROM word_horizon FOR SHARE) THEN
        INSERT INTO word_changes (link_id) VALUES (new.id);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER words_added AFTER INSERT ON url_mappings REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION note_added_words();

CREATE TRIGGER words_changed AFTER UPDATE OF url, code, folded, title_folded, domain ON url_mappings
FOR EACH ROW WHEN (new.url IS NOT NULL
    AND (new.url, new.code, new.folded, new.title_folded, new.domain)
        IS DISTINCT FROM (old.url, old.code, old.folded, old.title_folded, old.domain))
EXECUTE FUNCTION note_changed_words();
