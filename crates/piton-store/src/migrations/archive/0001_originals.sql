-- Every text once, whichever session it was in.
CREATE TABLE originals (
    id INTEGER PRIMARY KEY,
    -- The first 128 bits of the BLAKE3 hash of the text before masking. A reference is the first 50.
    address BLOB NOT NULL UNIQUE,
    stored_at INTEGER NOT NULL,
    -- The masked text in UTF-8: its length, and the text as one zstd frame.
    length INTEGER NOT NULL,
    packed BLOB NOT NULL
) STRICT;
