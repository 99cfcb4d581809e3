-- A search for a pattern reads entries from the newest to the oldest.
CREATE INDEX entries_by_time ON piton.entries (at, id);
