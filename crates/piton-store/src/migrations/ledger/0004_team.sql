-- A book of kind 'team' is keyed like one of kind 'saved'. Each of its rules has a row here.
CREATE TABLE team_rules (
    book INTEGER NOT NULL,
    id INTEGER NOT NULL,
    author TEXT NOT NULL,
    -- The team's version, or 0 if the team has never had the rule.
    version INTEGER NOT NULL DEFAULT 0,
    -- The later of the rule's said_at and ended_at at that version. Any other value is a change.
    stamp INTEGER NOT NULL DEFAULT 0,
    -- Cleared when another database takes the place of the one that has this version.
    is_sent INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (book, id)
) WITHOUT ROWID;

-- How far each project has read the team's changes.
CREATE TABLE team_links (
    project TEXT PRIMARY KEY,
    -- Its name there, and the id of that database.
    name TEXT NOT NULL,
    store TEXT NOT NULL,
    rules_read INTEGER NOT NULL,
    erasures_read INTEGER NOT NULL,
    synced_at INTEGER NOT NULL
) WITHOUT ROWID;
