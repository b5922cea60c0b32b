-- From this format on, a record or a finding that has a `patch` holds its content's text with that patch applied. So a
-- content is now only the base of a body, and a group's snapshot has its members folded.
ALTER TABLE contents RENAME COLUMN body TO base;
ALTER TABLE records ADD COLUMN patch BLOB;
ALTER TABLE findings ADD COLUMN patch BLOB;
-- The start of the patched body's hash, while the record is current. It tells whether the next scan has changed it.
ALTER TABLE records ADD COLUMN digest BLOB;

-- For reading a period's events in order.
CREATE INDEX records_by_start ON records (valid_from) WHERE series != 'checked';
CREATE INDEX findings_by_opening ON findings (opened_at);
CREATE INDEX findings_by_resolution ON findings (resolved_at) WHERE resolved_at IS NOT NULL;

-- The default limit on its size that the database was last seen to be well within. A lower one does not prune it.
ALTER TABLE installation ADD COLUMN fitted_in INTEGER;

-- The latest time that the clock has shown, and a jump forward that pruning does not believe yet.
ALTER TABLE installation ADD COLUMN clock_seen_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE installation ADD COLUMN clock_jumped_from INTEGER;
ALTER TABLE installation ADD COLUMN clock_jumped_to INTEGER;
UPDATE installation SET clock_seen_at = coalesce((SELECT max((SELECT max(at) FROM scans WHERE scope_id = id)) FROM scopes), 0);

-- Older formats named the author of any call on a resource, so what is still open is looked up again.
UPDATE findings SET causes = NULL, look_up_at = opened_at
WHERE resolved_at IS NULL AND kind IN ('drift', 'missing', 'unmanaged');
