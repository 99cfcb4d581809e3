-- The rule that a statement makes an exception to.
ALTER TABLE rules ADD limits INTEGER;

-- The agent's side of the dialogue.
--   kind 'reply':           its last message of a turn
--   kind 'chosen', 'typed': a question, and how the user gave the answer
--   kind 'plan':            a plan that the user approved
CREATE TABLE agent_words (
    session INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    -- A hash of the masked words, which a `forget` does not change.
    digest INTEGER NOT NULL,
    -- The transcript's time for them, or NULL while only a hook has reported them.
    transcript_at INTEGER,
    answer TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX agent_words_in_order ON agent_words (session, at, kind, digest, transcript_at);

-- The main agent's to-do list, in the order of the row ids. The name is the host's id for an entry.
CREATE TABLE todos (
    session INTEGER NOT NULL,
    name TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session, name)
);

-- For a statement that the project's later sessions are shown: why it counts as a standing rule,
-- 'sure', 'likely' or 'quoted', and whether the user has been told that it is shown.
ALTER TABLE rules ADD standing TEXT;
ALTER TABLE rules ADD is_announced INTEGER NOT NULL DEFAULT 0;
CREATE INDEX standing_rules ON rules (said_at) WHERE standing NOT NULL;

-- Hashes of texts that the agent wrote and that come back in the user's role, such as a scheduled
-- prompt, each with the time when it was first seen.
CREATE TABLE agent_texts (
    digest INTEGER NOT NULL,
    session INTEGER NOT NULL,
    at INTEGER NOT NULL,
    outlasts_session INTEGER NOT NULL,
    PRIMARY KEY (digest, session)
) WITHOUT ROWID;

-- The host's id for a call whose answer from the user has yet to be read from the transcript.
ALTER TABLE sessions ADD awaited_call TEXT;

-- Whether a rule file's frontmatter has the key `paths`.
ALTER TABLE books ADD has_paths_key INTEGER NOT NULL DEFAULT 0;

-- The paths that the main agent (agent '') or a subagent has touched, and about when it last did.
CREATE TABLE agent_touches (
    session INTEGER NOT NULL,
    agent TEXT NOT NULL,
    path TEXT NOT NULL,
    touched_at INTEGER NOT NULL,
    PRIMARY KEY (session, agent, path)
) WITHOUT ROWID;
INSERT INTO agent_touches SELECT session, '', path, touched_at FROM touches;
DROP TABLE touches;
ALTER TABLE agent_touches RENAME TO touches;
CREATE INDEX touches_in_order ON touches (session, agent, touched_at);

-- The length of each text that a hook added to a context. The occasion is 'brief', 'prompt' or 'call'.
CREATE TABLE sent (
    session INTEGER NOT NULL,
    at INTEGER NOT NULL,
    occasion TEXT NOT NULL,
    chars INTEGER NOT NULL
);
-- The end of a session's last turn becomes a reply with no text.
INSERT INTO agent_words (session, at, kind, digest, transcript_at, answer, text)
SELECT id, answered_at, 'reply', 0, answered_at, '', '' FROM sessions WHERE answered_at > 0;
ALTER TABLE sessions DROP answered_at;
