-- An index of targets makes each new link rewrite one more page at random, which is a third of its
-- cost. So a link's hash first goes to the end of `new_targets`, and moves to `sorted_targets` later,
-- together with many of its neighbours there.
CREATE TABLE new_targets (
    link_id     INTEGER PRIMARY KEY,
    target_hash INTEGER NOT NULL
) STRICT;

CREATE TABLE sorted_targets (
    target_hash INTEGER NOT NULL,
    link_id     INTEGER NOT NULL,
    PRIMARY KEY (target_hash, link_id)
) STRICT, WITHOUT ROWID;

CREATE VIEW link_targets AS
    SELECT target_hash, link_id FROM sorted_targets
    UNION ALL
    SELECT target_hash, link_id FROM new_targets;

INSERT INTO sorted_targets
    SELECT target_hash, id FROM url_mappings WHERE target_hash IS NOT NULL ORDER BY target_hash, id;

DROP INDEX url_mappings_target;

-- Only rows without a target are ever deleted.
CREATE TRIGGER target_added AFTER INSERT ON url_mappings WHEN new.target_hash IS NOT NULL
BEGIN
    INSERT INTO new_targets VALUES (new.id, new.target_hash);
END;

CREATE TRIGGER target_changed AFTER UPDATE OF target_hash ON url_mappings
WHEN new.target_hash IS NOT old.target_hash
BEGIN
    DELETE FROM sorted_targets WHERE target_hash = old.target_hash AND link_id = old.id;
    DELETE FROM new_targets WHERE link_id = old.id;
    INSERT INTO new_targets SELECT new.id, new.target_hash WHERE new.target_hash IS NOT NULL;
END;

-- Aliases and deleted codes, which a count of links leaves out.
CREATE INDEX url_mappings_bare ON url_mappings (id) WHERE url IS NULL;
