-- Set when a provider has said how long to wait.
ALTER TABLE pauses ADD COLUMN until TEXT;

-- The projects for which the team's service has been switched on.
CREATE TABLE shared_projects (
    project_key TEXT PRIMARY KEY,
    project TEXT NOT NULL,            -- JSON Project
    push_since TEXT,                  -- entries from before this stay here; NULL while push is off
    status TEXT NOT NULL DEFAULT '{}' -- JSON Status
) STRICT;

-- What became of each entry that was sent. It holds no text.
CREATE TABLE pushes (
    project_key TEXT NOT NULL,
    key TEXT NOT NULL,
    push TEXT NOT NULL,               -- JSON Push
    PRIMARY KEY (project_key, key)
) STRICT;
