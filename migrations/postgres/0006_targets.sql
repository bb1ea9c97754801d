-- Finds links by the hash of their target. Here the index on url_mappings serves it.
CREATE VIEW link_targets AS SELECT target_hash, id AS link_id FROM url_mappings;

-- Aliases and deleted codes, which a count of links leaves out.
CREATE INDEX url_mappings_bare ON url_mappings (id) WHERE url IS NULL;
