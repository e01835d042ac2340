-- Which project each folder holds. The rows of known projects are made by the first worker that runs.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    root TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,            -- JSON Project
    identity TEXT,                    -- its remote or its first commit; NULL if it has neither
    mark TEXT NOT NULL,               -- what a hook knows it by
    relinked INTEGER NOT NULL DEFAULT 0  -- all that it had has moved to another folder's project
) STRICT;
CREATE INDEX identities_by_mark ON identities (mark);
CREATE INDEX identities_by_identity ON identities (identity);

-- The versions that a sync last gave to a memory file's entries and files. It holds no text.
CREATE TABLE sync_states (
    file TEXT PRIMARY KEY,
    state TEXT NOT NULL               -- JSON SyncState
) STRICT;
