-- A search leaves a hidden entry out by default. See `piton_core::history::Entry::is_hidden`.
ALTER TABLE entries ADD is_hidden INTEGER NOT NULL DEFAULT 0;
-- Nearly all records so far are a host's bookkeeping.
UPDATE entries SET is_hidden = 1 WHERE role = 'record' OR tool GLOB '*piton[-_]*';
CREATE INDEX hidden_calls ON entries (session, call) WHERE is_hidden AND role = 'call';

-- What a search by words needs to know of a session's entries. See `archive::catalog`. It is made
-- from them, and made again when its row is missing.
CREATE TABLE catalogs (session INTEGER PRIMARY KEY, texts BLOB NOT NULL) STRICT;
DROP TABLE holdings;
CREATE TRIGGER entry_changed AFTER UPDATE OF original, role, is_hidden ON entries BEGIN
    DELETE FROM catalogs WHERE session = old.session;
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    DELETE FROM catalogs WHERE session = old.session;
END;

-- The embeddings of the conversation's texts, by the hash of the sentence model's name.
CREATE TABLE vectors (original INTEGER PRIMARY KEY, model INTEGER NOT NULL, vector BLOB NOT NULL) STRICT;
CREATE TRIGGER text_changed AFTER UPDATE OF packed ON originals BEGIN
    DELETE FROM vectors WHERE original = old.id;
    DELETE FROM catalogs WHERE session IN (SELECT session FROM entries WHERE original = old.id);
END;
CREATE TRIGGER text_deleted AFTER DELETE ON originals BEGIN
    DELETE FROM vectors WHERE original = old.id;
END;
