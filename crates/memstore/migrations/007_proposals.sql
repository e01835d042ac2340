-- What the learning model has proposed, while it waits for the user's review.
CREATE TABLE proposals (
    project_key TEXT NOT NULL,        -- empty for global memory
    id TEXT NOT NULL,
    proposal TEXT NOT NULL,           -- JSON Proposal
    PRIMARY KEY (project_key, id)
) STRICT;
