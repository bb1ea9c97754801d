-- Whether the login provider has turned the user away since they last signed on.
ALTER TABLE users ADD COLUMN refused INTEGER NOT NULL DEFAULT FALSE;

-- `check_at` is when to ask the provider about the person again, with `refresh_token`.
ALTER TABLE identities ADD COLUMN refresh_token TEXT;
ALTER TABLE identities ADD COLUMN check_at INTEGER;
UPDATE identities SET check_at = unixepoch('now', '+23 hours') * 1000;
CREATE INDEX identities_by_check ON identities (check_at);
