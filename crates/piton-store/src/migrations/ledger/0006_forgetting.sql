-- How many times hooks have reported a prompt that have yet to be met in the transcript, and the
-- transcript's time for the last that was. Any further time in the transcript was missed by the hooks.
ALTER TABLE prompts ADD unmatched INTEGER NOT NULL DEFAULT 1;
ALTER TABLE prompts ADD matched_at INTEGER NOT NULL DEFAULT 0;

-- What a project's user is to be told at their next prompt.
CREATE TABLE notices (project TEXT NOT NULL, text TEXT NOT NULL);

-- It has a row while the file holds text that was stored under weaker masking.
CREATE TABLE masking_due (is_due INTEGER NOT NULL);
INSERT INTO masking_due SELECT 1 WHERE EXISTS (SELECT 1 FROM books UNION ALL SELECT 1 FROM sessions);
