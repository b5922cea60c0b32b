-- Times are milliseconds since 1970, in UTC. Bodies are JSON.

-- "fldr": tells this file from another program's database.
PRAGMA application_id = 0x666c6472;

-- One row: the key of this installation's user data digests.
CREATE TABLE installation (
    digest_key BLOB NOT NULL
) STRICT;

CREATE TABLE scopes (
    id       INTEGER PRIMARY KEY,
    provider TEXT NOT NULL,
    account  TEXT NOT NULL,
    region   TEXT NOT NULL,
    UNIQUE (provider, account, region)
) STRICT;

-- Holds the records that belong to no one scope.
INSERT INTO scopes VALUES (0, '', '', '');

-- Snapshots are comparable only between scans that had the same normaliser.
CREATE TABLE scans (
    scope_id   INTEGER NOT NULL REFERENCES scopes,
    at         INTEGER NOT NULL,
    normaliser INTEGER NOT NULL,
    -- Ignored and unmanaged ones aside; and of those, the ones that require a replacement.
    open_findings     INTEGER NOT NULL,
    open_replacements INTEGER NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (scope_id, at)
) STRICT, WITHOUT ROWID;

-- Each distinct body, once.
CREATE TABLE contents (
    hash BLOB NOT NULL UNIQUE,
    body TEXT NOT NULL
) STRICT;

-- `key` of `series` had this content from valid_from until just before valid_to, which is NULL while it still has.
-- A series is a kind of live resource, or: declaration, checked, finding, ignored, versions, tags, overview.
CREATE TABLE records (
    scope_id   INTEGER NOT NULL REFERENCES scopes,
    series     TEXT NOT NULL,
    key        TEXT NOT NULL,
    hash       BLOB NOT NULL,
    valid_from INTEGER NOT NULL,
    valid_to   INTEGER
) STRICT;

CREATE INDEX records_by_time ON records (scope_id, series, valid_to);
CREATE INDEX records_by_key ON records (key, valid_from) WHERE series != 'checked';

-- One row each time that a finding opens.
CREATE TABLE findings (
    scope_id      INTEGER NOT NULL REFERENCES scopes,
    finding_id    TEXT NOT NULL,
    kind          TEXT NOT NULL,
    -- The resource's id, or a digest for a declaration that has none.
    subject_id    TEXT NOT NULL,
    -- Of its content when it opened.
    hash          BLOB NOT NULL,
    opened_at     INTEGER NOT NULL,
    resolved_at   INTEGER,
    resolution    TEXT,
    -- When CloudTrail is next to be asked, and the likely calls that it has given.
    look_up_at    INTEGER,
    causes        TEXT
) STRICT;

CREATE UNIQUE INDEX open_findings ON findings (finding_id) WHERE resolved_at IS NULL;
CREATE INDEX findings_by_subject ON findings (subject_id);
CREATE INDEX due_lookups ON findings (scope_id, opened_at) WHERE look_up_at IS NOT NULL;
CREATE INDEX explained_findings ON findings (resolved_at) WHERE causes IS NOT NULL;

-- The last reading of each per-instance attribute, and when it was made.
CREATE TABLE readings (
    scope_id INTEGER NOT NULL REFERENCES scopes,
    key      TEXT NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (scope_id, key)
) STRICT, WITHOUT ROWID;

-- Each version of a specification that a URL has served, as it was downloaded.
CREATE TABLE spec_versions (
    id            INTEGER PRIMARY KEY,
    url           TEXT NOT NULL,
    version       TEXT NOT NULL,
    date          TEXT,
    -- 1 if it was accepted as a baseline. The last such is the baseline, else the URL's first version.
    accepted      INTEGER NOT NULL DEFAULT 0,
    etag          TEXT,
    last_modified TEXT,
    body          BLOB NOT NULL
) STRICT;
