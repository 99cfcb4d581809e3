-- The id of the host that runs a session, such as 'codex'. It is NULL until an event shows it.
ALTER TABLE sessions ADD host TEXT;
