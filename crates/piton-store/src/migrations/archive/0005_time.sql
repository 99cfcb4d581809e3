-- A context window's entries in order, with their texts and what every search filters them by, so
-- that it need not read the table.
CREATE INDEX entries_by_time ON entries (session, at, id, original, role, is_hidden);

-- One row. The sketches of the originals up to this id have an earlier format, and have yet to be
-- made again.
CREATE TABLE stale_sketches (up_to INTEGER NOT NULL);
INSERT INTO stale_sketches SELECT coalesce(max(id), 0) FROM originals;
