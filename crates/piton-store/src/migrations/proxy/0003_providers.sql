-- The shape that a provider took after it had refused the usual one. The key is a hash of its
-- address, the dialect and the model.
CREATE TABLE shapes (
    provider BLOB PRIMARY KEY,
    -- `piton_core::cut::Shape` as JSON.
    shape TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The last history that each thread had accepted, if its credential is a token that may expire.
CREATE TABLE last_histories (
    thread BLOB PRIMARY KEY,
    session BLOB NOT NULL,
    -- A hash of all that the session's key is made of, but for the token.
    login BLOB NOT NULL,
    length INTEGER NOT NULL,
    chain BLOB NOT NULL,
    asks_for_summary INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX last_histories_by_login ON last_histories (login);

-- The key that a session would have under a refreshed token, and the key that it keeps.
CREATE TABLE refreshed (key BLOB PRIMARY KEY, session BLOB NOT NULL) STRICT, WITHOUT ROWID;
