-- True while the database holds text that was stored under weaker masking.
ALTER TABLE piton.store ADD masking_due boolean NOT NULL DEFAULT true;

-- An erasure may also be the fingerprint of some words, as JSON. Each machine erases what matches it.
ALTER TABLE piton.erasures ADD fingerprint text, ADD UNIQUE (fingerprint, project), DROP CONSTRAINT erasures_check,
    ADD CHECK (num_nonnulls(session, address, fingerprint) = 1);

CREATE FUNCTION piton.require_writer(name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (ARRAY[name, '*'] && piton.projects(true)) IS NOT TRUE THEN
        RAISE insufficient_privilege USING MESSAGE = 'permission denied for project ' || name;
    END IF;
END $$;

-- Puts markers in place of byte ranges of a text, which are in order and count from 0. A member can
-- take words out of the history this way, and cannot put any in. Returns false, and changes nothing,
-- if the text is no longer `old`.
CREATE FUNCTION piton.redact(
    name text, target bytea, old bytea, starts bigint[], ends bigint[], markers text[], new_terms text
) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    redacted bytea;
BEGIN
    PERFORM piton.require_writer(name);
    IF (SELECT bool_and(marker ~ '^\[(FORGOTTEN|REDACTED:[A-Z_]{1,40})\]$') FROM unnest(markers) AS marker) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'only a marker may stand in for text';
    END IF;
    SELECT string_agg(substring(old FROM kept::int + 1 FOR (coalesce(start, length(old)) - kept)::int)
        || convert_to(coalesce(marker, ''), 'UTF8'), '' ORDER BY n) INTO redacted
    FROM unnest(0::bigint || ends, starts, markers) WITH ORDINALITY AS piece (kept, start, marker, n);
    UPDATE piton.originals SET text = redacted, terms = array_to_tsvector(array_remove(string_to_array(new_terms, ' '), ''))
    WHERE project = name AND address = target AND text = old;
    RETURN FOUND;
END $$;

-- Takes the paths off the entries that have exactly these.
CREATE FUNCTION piton.clear_paths(name text, targets bytea[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT piton.require_writer(name);
    UPDATE piton.entries SET paths = '' WHERE project = name AND paths = ANY (targets);
$$;

-- Deletes the plans of some sessions, and if asked also the lists that their digests refer to.
CREATE FUNCTION piton.drop_plans(name text, sessions text[], with_lists boolean) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT piton.require_writer(name);
    DELETE FROM piton.plans WHERE project = name AND session = ANY (sessions);
    WITH gone AS (
        DELETE FROM piton.entries WHERE with_lists AND project = name AND session = ANY (sessions) AND role = 'index' RETURNING address
    )
    DELETE FROM piton.originals WHERE project = name AND address IN (SELECT address FROM gone);
$$;
