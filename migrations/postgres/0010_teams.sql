ALTER TABLE url_mappings ADD COLUMN team_edit BOOLEAN NOT NULL DEFAULT FALSE; -- every member may edit it
