-- Who wrote each turn. Until its session is read again, an older message does not count as typed.
ALTER TABLE turns ADD COLUMN author TEXT NOT NULL DEFAULT 'machine';
UPDATE turns SET author = 'relayed' WHERE kind IN ('prompt', 'rejection', 'answer');

-- Sessions whose turns an older version stored.
CREATE TABLE rereads (session TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO rereads SELECT DISTINCT session FROM turns;
