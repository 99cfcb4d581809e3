-- The phrases in a `.piton/rules.toml`, as a JSON list, with a hash of that.
CREATE TABLE phrases (book INTEGER PRIMARY KEY, digest INTEGER NOT NULL, entries TEXT NOT NULL);

-- A book's inverted index, made by the first search after the book or the phrases have changed.
-- An id is never used twice, so a reader cannot mix the postings of two versions.
CREATE TABLE indexes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book INTEGER NOT NULL,
    phrases INTEGER NOT NULL,
    buckets INTEGER NOT NULL,
    rules BLOB NOT NULL
);
CREATE INDEX indexes_by_book ON indexes (book);
-- The id is the index's in the high 32 bits, and the bucket's number in the low ones.
CREATE TABLE postings (id INTEGER PRIMARY KEY, postings BLOB NOT NULL);

-- Only chat has rows here now, and names are among its terms.
DELETE FROM terms;
DROP TABLE names;
