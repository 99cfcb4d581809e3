-- Users' words are bytea in UTF-8, since text has no NUL. Times are microseconds since the Unix epoch.
CREATE SCHEMA IF NOT EXISTS piton;

-- One row. A machine that meets another id sends all that it has again.
CREATE TABLE piton.store (id uuid NOT NULL, steps integer NOT NULL);
INSERT INTO piton.store VALUES (gen_random_uuid(), 0);

-- The member is a role or a group of roles. The project '*' is every project.
CREATE TABLE piton.members (
    project text NOT NULL,
    member name NOT NULL,
    can_write boolean NOT NULL DEFAULT true,
    PRIMARY KEY (project, member)
);

CREATE TABLE piton.rules (
    project text NOT NULL,
    id bigint NOT NULL,
    -- A hash of the globs.
    scope bytea NOT NULL,
    globs bytea NOT NULL,
    version bigint NOT NULL,
    is_active boolean NOT NULL,
    context bytea NOT NULL,
    text bytea NOT NULL,
    checks bytea NOT NULL,
    author text NOT NULL,
    -- Both are set by a trigger, so they cannot be forged.
    changed_by name NOT NULL,
    change bigint NOT NULL,
    PRIMARY KEY (project, id, scope)
);
CREATE INDEX ON piton.rules (project, change);

CREATE TABLE piton.originals (
    id bigint GENERATED ALWAYS AS IDENTITY,
    project text NOT NULL,
    address bytea NOT NULL,
    -- Piton's own terms, so that identifiers and CJK are found as on one machine.
    terms tsvector NOT NULL,
    text bytea NOT NULL,
    PRIMARY KEY (address, project)
);
CREATE INDEX ON piton.originals (id);
CREATE INDEX originals_by_term ON piton.originals USING gin (terms);

CREATE TABLE piton.entries (
    id bigint GENERATED ALWAYS AS IDENTITY,
    at bigint NOT NULL,
    call bigint NOT NULL,
    -- If it has one beside its text's.
    reference bigint,
    is_error boolean NOT NULL,
    project text NOT NULL,
    key bytea NOT NULL,
    address bytea NOT NULL,
    session text NOT NULL,
    agent text NOT NULL,
    role text NOT NULL,
    tool text NOT NULL,
    paths bytea NOT NULL,
    PRIMARY KEY (key, project)
);
CREATE INDEX ON piton.entries (address);
CREATE INDEX ON piton.entries (session, at, id);
CREATE INDEX ON piton.entries (reference) WHERE reference IS NOT NULL;

-- A session or a text that was forgotten. It is never taken in again.
CREATE TABLE piton.erasures (
    project text NOT NULL,
    session text,
    address bytea,
    changed_by name NOT NULL,
    change bigint NOT NULL,
    CHECK ((session IS NULL) != (address IS NULL)),
    UNIQUE (session, project),
    UNIQUE (address, project)
);
CREATE INDEX ON piton.erasures (project, change);

-- The proxies' plans and the prompts of named sessions, as JSON. A digest is the address of that JSON.
CREATE TABLE piton.plans (
    project text NOT NULL,
    thread bytea NOT NULL,
    chain bytea NOT NULL,
    length bigint NOT NULL,
    session text NOT NULL,
    digest bytea NOT NULL,
    plan bytea NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread, chain, project)
);
CREATE TABLE piton.prompts (
    project text NOT NULL,
    key bytea NOT NULL,
    session text NOT NULL,
    digest bytea NOT NULL,
    state bytea NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (key, project)
);

-- The role in use, also inside a function that runs as the owner.
CREATE FUNCTION piton.caller() RETURNS name LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(nullif(current_setting('role'), 'none')::name, session_user)
$$;

-- The projects that the caller may read or write. The owner has '*'.
CREATE FUNCTION piton.projects(writing boolean) RETURNS text[]
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN pg_has_role(piton.caller(), current_user, 'USAGE') THEN ARRAY['*'] ELSE ARRAY(
        SELECT project FROM piton.members JOIN pg_roles ON rolname = member
        WHERE (can_write OR NOT writing) AND pg_has_role(piton.caller(), oid, 'USAGE')
    ) END
$$;

-- Numbers a project's changes in the order of their commits: the lock is held until then, so a reader
-- never sees a number while a lower one is still to come. The clock keeps numbers rising after a restore.
CREATE FUNCTION piton.number_change() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('piton ' || TG_ARGV[0] || NEW.project, 0));
    EXECUTE format('SELECT max(change) + 1 FROM piton.%I WHERE project = $1', TG_ARGV[0]) INTO NEW.change USING NEW.project;
    NEW.change := greatest(NEW.change, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);
    NEW.changed_by := piton.caller();
    RETURN NEW;
END $$;
CREATE TRIGGER number BEFORE INSERT OR UPDATE ON piton.rules FOR EACH ROW EXECUTE FUNCTION piton.number_change('rules');
CREATE TRIGGER number BEFORE INSERT ON piton.erasures FOR EACH ROW EXECUTE FUNCTION piton.number_change('erasures');

-- Members delete only through an erasure, so that every machine hears of it.
CREATE FUNCTION piton.erase() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sessions text[];
    calls bigint[];
    addresses bytea[];
BEGIN
    WITH gone AS (
        DELETE FROM piton.entries WHERE project = NEW.project AND (session = NEW.session OR address = NEW.address) RETURNING *
    )
    SELECT array_agg(DISTINCT session), array_agg(call) FILTER (WHERE role = 'call'), array_agg(address)
    INTO sessions, calls, addresses FROM gone;
    sessions := sessions || NEW.session;
    -- Digests and their lists quote other entries, and a result bears its call's paths.
    WITH gone AS (
        DELETE FROM piton.entries WHERE project = NEW.project AND session = ANY (sessions) AND role IN ('index', 'aside') RETURNING address
    )
    SELECT addresses || array_agg(address) INTO addresses FROM gone;
    UPDATE piton.entries SET paths = '' WHERE project = NEW.project AND session = ANY (sessions) AND call = ANY (calls);
    DELETE FROM piton.plans WHERE project = NEW.project AND session = ANY (sessions);
    DELETE FROM piton.prompts WHERE project = NEW.project AND session = ANY (sessions);
    DELETE FROM piton.originals o WHERE project = NEW.project AND address = ANY (addresses)
        AND NOT EXISTS (SELECT FROM piton.entries e WHERE e.address = o.address AND e.project = o.project);
    RETURN NULL;
END $$;
CREATE TRIGGER erase AFTER INSERT ON piton.erasures FOR EACH ROW EXECUTE FUNCTION piton.erase();

-- New terms wait in a list that one writer merges into the index while the others go on. Many writers
-- outrun it, and each merge takes longer than the last. Here they wait for it instead.
CREATE FUNCTION piton.merge_terms() RETURNS bigint LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT gin_clean_pending_list('piton.originals_by_term')
$$;

-- Adds entries, and returns how many of the history were new. Rows go in by key, so that machines
-- with the same ones wait for each other and never deadlock; ids still follow the order given.
CREATE FUNCTION piton.deposit(
    name text, keys bytea[], addresses bytea[], texts bytea[], terms text[], sessions text[], agents text[],
    roles text[], tools text[], paths bytea[], times bigint[], calls bigint[], refs bigint[], errors boolean[]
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
        SELECT nextval('piton.entries_id_seq') AS id, * FROM unnest(keys, addresses, texts, deposit.terms, sessions, agents, roles, tools, deposit.paths, times, calls, refs, errors)
            AS g (key, address, text, terms, session, agent, role, tool, paths, at, call, reference, is_error)
        WHERE NOT EXISTS (SELECT FROM piton.erasures x WHERE x.project = name AND x.session = g.session)
            AND NOT EXISTS (SELECT FROM piton.erasures x WHERE x.project = name AND x.address = g.address)
    ), stored AS (
        INSERT INTO piton.originals (project, address, terms, text)
        SELECT DISTINCT ON (g.address) name, g.address, array_to_tsvector(array_remove(string_to_array(g.terms, ' '), '')), g.text
        FROM given g ORDER BY g.address ON CONFLICT DO NOTHING RETURNING 1
    ), listed AS (
        INSERT INTO piton.entries OVERRIDING SYSTEM VALUE
        SELECT g.id, g.at, g.call, g.reference, g.is_error, name, g.key, g.address, g.session, g.agent, g.role, g.tool, g.paths
        FROM given g WHERE (SELECT count(*) FROM stored) >= 0 ORDER BY g.key ON CONFLICT DO NOTHING RETURNING role
    )
    SELECT count(*) INTO added FROM listed WHERE role NOT IN ('index', 'aside');
    RETURN added;
END $$;

-- Whether an entry passes a search's filters. NULL is no filter.
CREATE FUNCTION piton.passes(
    e piton.entries, session text, roles text[], tool text, path bytea, since bigint, until bigint
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT e.role = ANY ($3) AND ($2 IS NULL OR pg_catalog.starts_with(e.session, $2))
        AND ($4 IS NULL OR pg_catalog.lower(e.tool) = pg_catalog.lower($4)) AND ($5 IS NULL OR position($5 IN e.paths) > 0)
        AND ($6 IS NULL OR e.at >= $6) AND ($7 IS NULL OR e.at < $7)
$$;

-- Up to `most` texts for each query. Row-level security keeps PostgreSQL from using a full-text index,
-- so this runs as the owner and checks the projects itself.
CREATE FUNCTION piton.matches(
    queries text[], most bigint, name text, session text, roles text[], tool text, path bytea, since bigint, until bigint, is_filtered boolean
) RETURNS TABLE (query bigint, original bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_custom_plan SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    readable text[] := piton.projects(false);
BEGIN
    FOR n IN 1..cardinality(queries) LOOP
        RETURN QUERY SELECT n::bigint, o.id FROM piton.originals o
        WHERE o.terms @@ queries[n]::tsquery AND (name IS NULL OR o.project || '' = name) AND ARRAY[o.project, '*'] && readable
            AND (NOT is_filtered OR EXISTS (
                SELECT FROM piton.entries e WHERE e.address = o.address AND e.project = o.project
                    AND piton.passes(e, matches.session, roles, matches.tool, path, since, until) OFFSET 0
            ))
        LIMIT most;
    END LOOP;
END $$;

-- Any role may use the tables, and sees only the rows of its projects.
GRANT USAGE ON SCHEMA piton TO PUBLIC;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA piton TO PUBLIC;
GRANT SELECT ON piton.store TO PUBLIC;
GRANT SELECT, INSERT ON piton.originals, piton.entries, piton.erasures TO PUBLIC;
GRANT SELECT, INSERT, UPDATE ON piton.rules, piton.plans, piton.prompts TO PUBLIC;
DO $$
DECLARE
    name text;
    reads text := 'ARRAY[project, ''*''] && (SELECT piton.projects(false))';
    writes text := 'ARRAY[project, ''*''] && (SELECT piton.projects(true))';
BEGIN
    FOREACH name IN ARRAY ARRAY['rules', 'originals', 'entries', 'erasures', 'plans', 'prompts'] LOOP
        EXECUTE format('ALTER TABLE piton.%I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY reads ON piton.%I FOR SELECT USING (%s)', name, reads);
        EXECUTE format('CREATE POLICY adds ON piton.%I FOR INSERT WITH CHECK (%s)', name, writes);
        EXECUTE format('CREATE POLICY changes ON piton.%I FOR UPDATE USING (%s)', name, writes);
    END LOOP;
END $$;
