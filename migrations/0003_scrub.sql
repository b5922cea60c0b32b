-- From this format on, scope 0 also has the series checked, finding, ignored and unplaced, for the declarations that
-- belong to no one scope; and a scope's series secret_tags names the tags that its past has been scrubbed of.

-- An older format wrote this file, and what it leaked has yet to be taken out.
ALTER TABLE installation ADD COLUMN scrub_due INTEGER NOT NULL DEFAULT 0;
-- A secret may have been deleted since the file was last rebuilt.
ALTER TABLE installation ADD COLUMN compaction_due INTEGER NOT NULL DEFAULT 0;
UPDATE installation SET scrub_due = 1, compaction_due = 1;
