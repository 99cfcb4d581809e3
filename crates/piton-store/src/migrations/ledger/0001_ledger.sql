-- Times are microseconds since the Unix epoch. Lists have one entry a line.

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    -- The host's session id; NULL once a cleared session has given it up.
    name TEXT UNIQUE,
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    launch_dir TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    answered_at INTEGER NOT NULL DEFAULT 0,
    -- How many bytes of the host's transcript have been read.
    transcript_read INTEGER NOT NULL DEFAULT 0,
    -- Set while the session has a past that only its transcript knows.
    behind INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE prompts (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    turn TEXT,
    said_at INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX prompts_in_order ON prompts (session, said_at);

-- A book is a set of rules with one scope.
--   kind 'saved': place is '', name is the globs
--   kind 'chat':  place is the session's id, name is ''
--   kind 'file':  place is the worktree, name is the file's path
-- The project is '' in books that hold for every project.
CREATE TABLE books (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    place TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    globs TEXT NOT NULL DEFAULT '',
    on_request INTEGER NOT NULL DEFAULT 0,
    -- Of a file: its metadata when it was read, its imports, and what was wrong with it.
    stamp TEXT NOT NULL DEFAULT '',
    imports TEXT NOT NULL DEFAULT '',
    warning TEXT,
    -- When a rule was last added.
    changed_at INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, place, kind, name)
);

CREATE TABLE rules (
    book INTEGER NOT NULL,
    id INTEGER NOT NULL,
    state TEXT NOT NULL,
    kind TEXT NOT NULL,
    score REAL NOT NULL,
    pinned INTEGER NOT NULL,
    pasted INTEGER NOT NULL,
    -- The source: a prompt, a file that it was copied from, or else the book's file or a command.
    prompt INTEGER,
    file TEXT,
    position INTEGER NOT NULL,
    first_said_at INTEGER NOT NULL,
    said_at INTEGER NOT NULL,
    ended_at INTEGER,
    context TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (book, id)
) WITHOUT ROWID;
CREATE INDEX lifted_rules ON rules (book) WHERE state = 'lifted';

-- Files that are followed because the user imported them, or that the host was seen to load.
CREATE TABLE file_marks (
    project TEXT NOT NULL,
    mark TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (project, mark, path)
) WITHOUT ROWID;

CREATE TABLE touches (
    session INTEGER NOT NULL,
    path TEXT NOT NULL,
    touched_at INTEGER NOT NULL,
    PRIMARY KEY (session, path)
) WITHOUT ROWID;

-- A reader is one context window: the main agent (agent '') or a subagent.
CREATE TABLE readers (
    session INTEGER NOT NULL,
    agent TEXT NOT NULL,
    briefed_at INTEGER NOT NULL,
    -- The ids delivered since its last compaction, as little-endian 64-bit integers.
    rules BLOB NOT NULL,
    PRIMARY KEY (session, agent)
) WITHOUT ROWID;
