-- Columns marked JSON hold the serde form of the Rust type that is named.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project_key TEXT NOT NULL,
    project TEXT NOT NULL,            -- JSON Project
    transcript TEXT NOT NULL,
    provider TEXT NOT NULL,           -- hash of the variables that choose the account
    attended INTEGER NOT NULL,
    active_at TEXT NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0,
    watched INTEGER NOT NULL DEFAULT 1,
    opted_out INTEGER NOT NULL DEFAULT 0,
    learning_due INTEGER NOT NULL DEFAULT 0,
    notes_due INTEGER NOT NULL DEFAULT 0,
    stamp TEXT NOT NULL DEFAULT '',   -- the transcript's size and time when it was last read
    progress TEXT NOT NULL DEFAULT '{}',  -- JSON Progress: the cursor
    damaged_lines INTEGER NOT NULL DEFAULT 0,
    queued_seq INTEGER NOT NULL DEFAULT 0,  -- turns up to here have had a learning job
    imported INTEGER NOT NULL DEFAULT 0,    -- found on disk; no hook has reported it
    old_seq INTEGER NOT NULL DEFAULT 0,     -- turns up to here are learnt from only by a backfill
    left_off TEXT NOT NULL DEFAULT '',
    blockers TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX sessions_by_project ON sessions (project_key, active_at);
CREATE INDEX sessions_watched ON sessions (active_at) WHERE watched;

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    seq INTEGER NOT NULL,
    line INTEGER NOT NULL,
    uuid TEXT NOT NULL,
    part INTEGER NOT NULL,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    detail TEXT NOT NULL,
    is_copy INTEGER NOT NULL,         -- a fork's copy of another session's turn
    UNIQUE (uuid, part, session)
) STRICT;
CREATE INDEX turns_in_order ON turns (session, seq);

-- Records that were purged or withdrawn, so that no fork or second reading brings them back.
CREATE TABLE erased_records (uuid TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- A forgotten session, or all that was said in a project up to a time.
CREATE TABLE forgettings (
    change INTEGER NOT NULL,
    project_key TEXT NOT NULL,
    session TEXT,
    up_to TEXT NOT NULL,
    purged INTEGER NOT NULL
) STRICT;

CREATE VIEW forgotten_turns AS
SELECT turns.id, turns.session, forgettings.purged FROM forgettings
JOIN sessions ON sessions.id = forgettings.session
    OR (forgettings.session IS NULL AND sessions.project_key = forgettings.project_key)
JOIN turns ON turns.session = sessions.id AND (forgettings.session IS NOT NULL OR turns.at <= forgettings.up_to);

-- Sessions whose stored turns were changed, hidden or deleted. The index reads on from the last id it saw.
CREATE TABLE revisions (id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL UNIQUE) STRICT;
CREATE TRIGGER turn_changed AFTER UPDATE OF text, detail ON turns BEGIN
    INSERT OR REPLACE INTO revisions (session) VALUES (old.session);
END;
CREATE TRIGGER turn_deleted AFTER DELETE ON turns BEGIN
    INSERT OR REPLACE INTO revisions (session) VALUES (old.session);
END;
CREATE TRIGGER forgotten AFTER INSERT ON forgettings BEGIN
    INSERT OR REPLACE INTO revisions (session) SELECT id FROM sessions
    WHERE id = new.session OR (new.session IS NULL AND project_key = new.project_key);
END;
CREATE TRIGGER unforgotten AFTER DELETE ON forgettings BEGIN
    INSERT OR REPLACE INTO revisions (session) SELECT id FROM sessions
    WHERE id = old.session OR (old.session IS NULL AND project_key = old.project_key);
END;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    work TEXT NOT NULL,               -- JSON Work
    session TEXT NOT NULL,
    project TEXT NOT NULL,            -- JSON Project
    provider TEXT NOT NULL,
    attended INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    failed_at TEXT,
    error TEXT,
    backfill INTEGER NOT NULL DEFAULT 0,
    condensed TEXT,                   -- JSON; kept so that a retry does not pay for it again
    UNIQUE (session, work)
) STRICT;

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    day TEXT NOT NULL,                -- local date
    task TEXT NOT NULL,
    attended INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    usd REAL NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX calls_by_day ON calls (day);

CREATE TABLE pauses (
    provider TEXT PRIMARY KEY,
    failures INTEGER NOT NULL,
    failed_at TEXT NOT NULL,
    reason TEXT NOT NULL
) STRICT;

CREATE TABLE memory_files (
    path TEXT PRIMARY KEY,
    snapshot TEXT NOT NULL,           -- redacted; shows what other writers have changed since
    predates_us INTEGER NOT NULL,
    announced INTEGER NOT NULL DEFAULT 0,
    cleaned TEXT NOT NULL DEFAULT '', -- fingerprint after the last clean-up
    cleaned_by_model INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE entries (
    file TEXT NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,             -- JSON Record: provenance, or a tombstone
    PRIMARY KEY (file, key)
) STRICT;

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_key TEXT NOT NULL,
    is_global INTEGER NOT NULL,
    session TEXT,
    pending INTEGER NOT NULL,         -- the intent is recorded, but the files may not be written yet
    undone INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL,            -- JSON Summary
    effects TEXT NOT NULL             -- JSON Effects
) STRICT;
CREATE INDEX changes_pending ON changes (id) WHERE pending;

CREATE TABLE counters (
    project_key TEXT NOT NULL,
    name TEXT NOT NULL,
    value INTEGER NOT NULL,
    PRIMARY KEY (project_key, name)
) STRICT;

-- Tells the index when the database is another than the one it was built from.
INSERT INTO counters VALUES ('', 'database', random());
