-- Every text once, whichever sessions it was in.
CREATE TABLE originals (
    id INTEGER PRIMARY KEY,
    -- The first 128 bits of the BLAKE3 hash of the text before masking. A reference is the first 50.
    address BLOB NOT NULL UNIQUE,
    -- The masked text in UTF-8, as one zstd frame.
    packed BLOB NOT NULL
) STRICT;

-- For the originals that are searched, `piton_core::search::sketch`. A row has those whose id / 64 is
-- its own, each after a little-endian 32-bit header of 64 * length + id % 64.
CREATE TABLE sheets (id INTEGER PRIMARY KEY, sketches BLOB NOT NULL) STRICT;
-- Their `index_terms`, under the original's id.
CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii');
INSERT INTO words (words, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

-- One context window: a session's main agent, whose `agent` is empty, or a subagent.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    agent TEXT NOT NULL,
    project TEXT NOT NULL,
    active_at INTEGER NOT NULL DEFAULT 0,
    -- The id of its last entry, and of the last that the team has.
    last_entry INTEGER NOT NULL DEFAULT 0,
    last_shared INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, agent)
) STRICT;
CREATE INDEX unshared_sessions ON sessions (project) WHERE last_entry > last_shared;

-- The ids of a session's originals as a Roaring bitmap, which keeps those that were erased.
CREATE TABLE holdings (session INTEGER PRIMARY KEY, originals BLOB NOT NULL) STRICT;

-- See `piton_core::history`. A session's order is that of `at` and then `id`.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    key INTEGER NOT NULL,
    occurrence INTEGER NOT NULL,
    role TEXT NOT NULL,
    -- NULL once it is forgotten. The row stays, so that the entry is not archived again.
    original INTEGER,
    -- NULL for the first entry of an original, which goes by the original's reference.
    reference INTEGER,
    at INTEGER NOT NULL,
    tool TEXT NOT NULL,
    paths TEXT NOT NULL,
    call INTEGER NOT NULL,
    is_error INTEGER NOT NULL,
    -- If a transcript had it: its line's offset, and a hash of that line's id.
    position INTEGER,
    line INTEGER,
    UNIQUE (session, key, occurrence)
) STRICT;
CREATE INDEX entries_by_original ON entries (original);
CREATE INDEX entries_by_reference ON entries (reference) WHERE reference NOT NULL;

-- How far each transcript has been read.
CREATE TABLE sources (
    path TEXT PRIMARY KEY,
    offset INTEGER NOT NULL,
    -- A hash of the bytes just before the offset, by which a replaced file is noticed.
    tail INTEGER NOT NULL,
    -- The session that was being read there.
    session INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What was forgotten here and has yet to be forgotten by the team: a session or a text.
CREATE TABLE erasures (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, session TEXT, address BLOB) STRICT;
