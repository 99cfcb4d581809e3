-- The revision of the compiler that made a book's checks. A book with another is compiled again.
ALTER TABLE books ADD compiled INTEGER NOT NULL DEFAULT 0;

-- Where a rule's checks come from: 'prompt', 'command', 'file', or else the user's own, one a line.
ALTER TABLE rules ADD basis TEXT NOT NULL DEFAULT 'file';
UPDATE rules SET basis = iif(prompt IS NULL, 'command', 'prompt')
WHERE file IS NULL AND book IN (SELECT id FROM books WHERE kind != 'file');

-- The statement that ended a rule. In a session's book, such a row also suspends the project's rule
-- of the same id for that session.
ALTER TABLE rules ADD ended_by INTEGER;

-- The checks of the latest prompt as JSON, with its time and the host's id for its turn.
ALTER TABLE sessions ADD turn_checks TEXT;
ALTER TABLE sessions ADD turn_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD turn TEXT;

-- Derived from the rules, whatever their state. The key says which calls a check can concern.
CREATE TABLE checks (
    key TEXT NOT NULL,
    book INTEGER NOT NULL,
    rule INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (key, book, rule, json)
) WITHOUT ROWID;
CREATE INDEX checks_of_rule ON checks (book, rule);

CREATE TABLE stops (
    session INTEGER NOT NULL,
    at INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    tool TEXT NOT NULL,
    deed TEXT NOT NULL,
    -- NULL if the call would have changed Piton itself.
    rule INTEGER,
    rule_text TEXT NOT NULL
);

-- The project is '' for the mode of every project that has none of its own.
CREATE TABLE modes (project TEXT PRIMARY KEY, mode TEXT NOT NULL) WITHOUT ROWID;
