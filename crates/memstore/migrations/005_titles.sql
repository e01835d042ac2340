-- Sessions that were stored without their titles. The rest of them needs no second reading.
ALTER TABLE rereads ADD COLUMN titles_only INTEGER NOT NULL DEFAULT 0;
INSERT OR IGNORE INTO rereads SELECT DISTINCT session, 1 FROM turns;

-- A search looks up the title of each hit's session, which may have thousands of turns.
CREATE INDEX turn_titles ON turns (session) WHERE kind = 'title';
