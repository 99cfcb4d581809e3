-- One row. The terms of the originals up to `stale_to` were made by an earlier `revision` of
-- `piton_text::words`, and have yet to be made again.
CREATE TABLE word_index (revision INTEGER NOT NULL, stale_to INTEGER NOT NULL);
INSERT INTO word_index VALUES (0, 0);
