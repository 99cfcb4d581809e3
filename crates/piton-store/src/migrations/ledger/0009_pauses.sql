-- What a session and its subagents have written and run. It is kept only while a rule asks for a step.
-- The call is a hash of the host's id for it.
CREATE TABLE steps (
    session INTEGER NOT NULL,
    at INTEGER NOT NULL,
    call INTEGER NOT NULL,
    has_failed INTEGER NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (session, at, call)
) WITHOUT ROWID;

-- Each time that a rule paused an agent's call, or held the end of its turn.
CREATE TABLE pauses (
    session INTEGER NOT NULL,
    agent TEXT NOT NULL,
    rule INTEGER NOT NULL,
    at INTEGER NOT NULL,
    is_overridden INTEGER NOT NULL,
    -- Hashes of the calls that were paused, as little-endian 64-bit integers.
    calls BLOB NOT NULL,
    PRIMARY KEY (rule, session, agent, at)
) WITHOUT ROWID;

-- How a project treats a rule whose checks are guesses: 'confirmed' or 'quiet'.
CREATE TABLE rule_marks (
    project TEXT NOT NULL,
    rule INTEGER NOT NULL,
    mark TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (project, rule)
) WITHOUT ROWID;

-- When the host asked the user about a call, until the transcript has shown the outcome.
ALTER TABLE sessions ADD asked_at INTEGER;
