-- Sessions that were stored without their titles. The rest of them needs no second reading.
ALTER TABLE rereads ADD COLUMN titles_only INTEGER NOT NULL DEFAULT 0;
INSERT OR IGNORE INTO rereads SELECT DISTINCT session, 1 FROM turns;
