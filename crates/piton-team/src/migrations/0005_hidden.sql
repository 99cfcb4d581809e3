-- A search leaves a hidden entry out by default. See `piton_core::history::Entry::is_hidden`.
ALTER TABLE piton.entries ADD is_hidden boolean NOT NULL DEFAULT false;
-- Nearly all records so far are a host's bookkeeping.
UPDATE piton.entries SET is_hidden = true WHERE role = 'record' OR tool ~ 'piton[-_]';

DROP FUNCTION piton.deposit;
-- Adds entries, and returns how many of the history were new. Rows go in by key, so that machines
-- with the same ones wait for each other and never deadlock; ids still follow the order given.
CREATE FUNCTION piton.deposit(
    name text, keys bytea[], addresses bytea[], texts bytea[], terms text[], sessions text[], agents text[],
    roles text[], tools text[], paths bytea[], times bigint[], calls bigint[], refs bigint[], errors boolean[], hidden boolean[]
) RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    added bigint;
BEGIN
    IF cardinality(keys) > 100 THEN
        PERFORM piton.merge_terms();
    END IF;
    -- No erasure can come between the look for one and the commit.
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('piton erasures' || name, 0));
    WITH given AS MATERIALIZED (
        SELECT nextval('piton.entries_id_seq') AS id, * FROM unnest(keys, addresses, texts, deposit.terms, sessions, agents, roles, tools, deposit.paths, times, calls, refs, errors, hidden)
            AS g (key, address, text, terms, session, agent, role, tool, paths, at, call, reference, is_error, is_hidden)
        WHERE NOT EXISTS (SELECT FROM piton.erasures x WHERE x.project = name AND x.session = g.session)
            AND NOT EXISTS (SELECT FROM piton.erasures x WHERE x.project = name AND x.address = g.address)
    ), stored AS (
        INSERT INTO piton.originals (project, address, terms, text)
        SELECT DISTINCT ON (g.address) name, g.address, array_to_tsvector(array_remove(string_to_array(g.terms, ' '), '')), g.text
        FROM given g ORDER BY g.address ON CONFLICT DO NOTHING RETURNING 1
    ), listed AS (
        INSERT INTO piton.entries OVERRIDING SYSTEM VALUE
        SELECT g.id, g.at, g.call, g.reference, g.is_error, name, g.key, g.address, g.session, g.agent, g.role, g.tool, g.paths, g.is_hidden
        FROM given g WHERE (SELECT count(*) FROM stored) >= 0 ORDER BY g.key ON CONFLICT DO NOTHING RETURNING role
    )
    SELECT count(*) INTO added FROM listed WHERE role NOT IN ('index', 'aside');
    RETURN added;
END $$;
