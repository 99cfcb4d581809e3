-- A thread is a history with one head, from one credential, session and agent. Its key, like that
-- of a session, is a hash.
CREATE TABLE plans (
    thread BLOB NOT NULL,
    -- The hash chain of the history that the plan was made for, which had `length` messages.
    chain BLOB NOT NULL,
    length INTEGER NOT NULL,
    made_at INTEGER NOT NULL,
    -- `piton_core::cut::Plan` as JSON.
    plan TEXT NOT NULL,
    UNIQUE (thread, chain)
) STRICT;

-- Only the threads of named sessions. When a host compacts, it starts a new one.
CREATE TABLE threads (
    thread BLOB PRIMARY KEY,
    session BLOB NOT NULL,
    -- A hash of the instructions and tools.
    preamble BLOB NOT NULL,
    -- Whether it is known to be more than a side request.
    is_main INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    -- Whether the host has asked for a summary of it, and no history has started from that yet.
    is_summarised INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX threads_by_session ON threads (session, is_main, active_at);

-- What the user said in those threads, masked, in the order of `id`.
CREATE TABLE prompts (
    id INTEGER PRIMARY KEY,
    thread BLOB NOT NULL,
    -- The index of its message, or NULL once a host's summary has replaced that.
    message INTEGER,
    reference INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX prompts_by_thread ON prompts (thread, message);

-- One row for each request that a provider accepted.
CREATE TABLE requests (
    at INTEGER NOT NULL,
    thread BLOB NOT NULL,
    -- `piton_core::cut::Bill` as JSON.
    bill TEXT NOT NULL
) STRICT;

-- The archive's name for each thread's session, so that the two can be forgotten together.
CREATE TABLE thread_names (thread BLOB PRIMARY KEY, session TEXT NOT NULL) STRICT, WITHOUT ROWID;
