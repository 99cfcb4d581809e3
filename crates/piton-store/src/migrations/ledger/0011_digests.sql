-- When Piton last put a digest in place of the window's history, until the start that follows.
ALTER TABLE readers ADD COLUMN digested_at INTEGER;
