-- From this format on, a scan's errors, warnings and stacks are a record in its scope's `overview` series, so that
-- they are not repeated in each row of `scans`.

-- The past before kept_from may be incomplete. pruned_to catches up with it when a pruning has run to its end.
ALTER TABLE installation ADD COLUMN kept_from INTEGER NOT NULL DEFAULT 0;
ALTER TABLE installation ADD COLUMN pruned_to INTEGER NOT NULL DEFAULT 0;

ALTER TABLE spec_versions ADD COLUMN stored_at INTEGER NOT NULL DEFAULT 0;
UPDATE spec_versions SET stored_at = unixepoch() * 1000;
