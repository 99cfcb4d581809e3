-- The terms of the originals up to `stale_to` were made by an earlier `terms_revision` of Piton's
-- stemmer, and have yet to be made again.
ALTER TABLE piton.store ADD terms_revision bigint NOT NULL DEFAULT 0, ADD stale_to bigint NOT NULL DEFAULT 0;
