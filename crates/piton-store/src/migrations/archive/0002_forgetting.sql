-- From this step on, an address and an entry's key are hashes of the text after masking.

-- An erasure may also be a `piton_core::forgotten::Fingerprint`, as JSON.
ALTER TABLE erasures ADD fingerprint TEXT;

-- The time that was reached at a transcript's offset, or 0 if its lines have no times.
ALTER TABLE sources ADD clock INTEGER NOT NULL DEFAULT 0;

-- Some entries were given their file's time, which is later than that of the lines after them.
WITH fixed AS (
    SELECT id, min(at) OVER (PARTITION BY session ORDER BY position DESC) AS at FROM entries
    WHERE position NOT NULL AND session IN (SELECT session FROM sources GROUP BY session HAVING count(*) = 1)
)
UPDATE entries SET at = fixed.at FROM fixed WHERE entries.id = fixed.id AND entries.at > fixed.at;
UPDATE sources SET clock = coalesce(
    (SELECT at FROM entries WHERE entries.session = sources.session AND line NOT NULL ORDER BY position DESC), 0
);

-- It has a row while the file holds text that was stored under weaker masking.
CREATE TABLE masking_due (is_due INTEGER NOT NULL);
INSERT INTO masking_due SELECT 1 WHERE EXISTS (SELECT 1 FROM originals);
