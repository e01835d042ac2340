-- Single values that memcore notes for itself, such as what the user has been told. A counter only counts.
CREATE TABLE properties (
    project_key TEXT NOT NULL,        -- empty for all projects together
    name TEXT NOT NULL,
    value TEXT NOT NULL,              -- JSON
    PRIMARY KEY (project_key, name)
) STRICT;
INSERT INTO properties SELECT project_key, name, CASE
    WHEN name IN ('history introduced', 'history cap told', 'aftermath unfinished', 'scrub due')
        OR name GLOB 'told of account *' THEN iif(value, 'true', 'false')
    WHEN name = 'cap notice day' AND value < 0 THEN 'null'
    WHEN name IN ('cap notice day', 'history upkeep day') THEN json_quote(date(value + 1721424.5))
    WHEN name = 'closed before' THEN json_quote(strftime('%Y-%m-%dT%H:%M:%fZ', value / 1000.0, 'unixepoch'))
    WHEN name GLOB '* ran at' AND project_key != '' THEN json_quote(strftime('%Y-%m-%dT%H:%M:%SZ', value, 'unixepoch'))
    WHEN name GLOB '* input' AND project_key != '' THEN json_quote(printf('%015x', value))
    ELSE CAST(value AS TEXT)
END FROM counters
WHERE name NOT IN ('erasures', 'extractions since clean-up was considered') AND name NOT GLOB 'refused: *';
DELETE FROM counters WHERE (project_key, name) IN (SELECT project_key, name FROM properties);
UPDATE properties SET name = 'cleanup pending' WHERE name = 'aftermath unfinished';

-- The coding agent that ran the session. Only its reader knows what `progress` holds.
ALTER TABLE sessions ADD COLUMN agent TEXT NOT NULL DEFAULT 'claude_code';

CREATE INDEX sessions_opted_out ON sessions (id) WHERE opted_out;
