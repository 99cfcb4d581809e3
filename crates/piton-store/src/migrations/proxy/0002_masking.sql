-- It has a row while the file holds text that was stored under weaker masking.
CREATE TABLE masking_due (is_due INTEGER NOT NULL);
INSERT INTO masking_due SELECT 1 WHERE EXISTS (SELECT 1 FROM plans UNION ALL SELECT 1 FROM prompts);
