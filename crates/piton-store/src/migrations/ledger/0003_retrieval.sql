-- When the reader's context began, and whether it has since lacked room for a rule in scope.
ALTER TABLE readers ADD began_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE readers ADD is_partial INTEGER NOT NULL DEFAULT 0;

-- Derived from the rules along with their checks: what each is about, and what it names.
CREATE TABLE terms (
    book INTEGER NOT NULL,
    rule INTEGER NOT NULL,
    terms BLOB NOT NULL,
    PRIMARY KEY (book, rule)
) WITHOUT ROWID;
CREATE TABLE names (
    book INTEGER NOT NULL,
    name TEXT NOT NULL,
    rule INTEGER NOT NULL,
    PRIMARY KEY (name, book, rule)
) WITHOUT ROWID;

-- A rule's embedding by the model named, in whichever books it stands.
CREATE TABLE vectors (rule INTEGER PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);

-- What a subagent was asked to do, from the call until it starts.
CREATE TABLE errands (session INTEGER NOT NULL, at INTEGER NOT NULL, text TEXT NOT NULL);
