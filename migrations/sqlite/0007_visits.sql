-- What visitors have lately spent of links' click limits.
CREATE TABLE click_tickets (
    link_id INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    clicks  INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (link_id, number)
) STRICT, WITHOUT ROWID;

CREATE INDEX click_tickets_at ON click_tickets (at);

-- Where the link led when it was reported, joined by spaces. Its owner may change or delete it.
ALTER TABLE reports ADD COLUMN targets TEXT NOT NULL DEFAULT '';

UPDATE reports SET targets = coalesce((SELECT substr(url, 1, 300) FROM url_mappings WHERE id = link_id), '');

-- The link that a deleted code was an alias of, so that a later ban of that link takes the code too.
ALTER TABLE url_mappings ADD COLUMN was_alias_of INTEGER;

CREATE INDEX url_mappings_former_alias ON url_mappings (was_alias_of) WHERE was_alias_of IS NOT NULL;
