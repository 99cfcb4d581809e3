//! The schema, as numbered steps. A released step is never edited; a change is a new step.

use std::time::Duration;

use piton_text::words;

use crate::connection::within;
use crate::{Error, Result, Team};

const STEPS: [&str; 5] = [
    include_str!("migrations/0001_team.sql"),
    include_str!("migrations/0002_forgetting.sql"),
    include_str!("migrations/0003_terms.sql"),
    include_str!("migrations/0004_time.sql"),
    include_str!("migrations/0005_hidden.sql"),
];
pub(crate) const TIMEOUT: Duration = Duration::from_secs(60);

/// The database's id and schema state.
#[derive(Default)]
pub(crate) struct SchemaState {
    pub id: String,
    steps: usize,
    /// True if this role owns the database, and so can mask and reindex it.
    pub is_owner: bool,
    /// True if the database holds text that was stored under weaker masking.
    pub is_masking_due: bool,
    /// True if the database holds terms from an earlier stemmer.
    pub is_reindex_due: bool,
}

/// Creates or migrates the schema, if need be.
pub(crate) fn prepare(team: &Team) -> Result<SchemaState> {
    let before = schema_state(team)?;
    if before.steps == STEPS.len() {
        return Ok(before);
    }
    let run = |sql: &str| within(TIMEOUT, team.client.batch_execute(sql));
    // Machines that start at once take turns, and one that stalls is cut off.
    run("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '20s';
         SELECT pg_advisory_xact_lock(hashtextextended('piton schema', 0))")?;
    let done = schema_state(team)?.steps;
    if done < STEPS.len() {
        STEPS[done..].iter().try_for_each(|step| run(step)).map_err(|error| match error {
            Error::Refused(_) if done > 0 => Error::Outdated,
            error => error,
        })?;
        run(&format!("UPDATE piton.store SET steps = {}", STEPS.len()))?;
    }
    run("COMMIT")?;
    schema_state(team)
}

fn schema_state(team: &Team) -> Result<SchemaState> {
    let sql =
        "SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = 'piton' AND tablename = 'store'";
    if team.query(sql, &[])?.is_empty() {
        return Ok(SchemaState::default());
    }
    // Through JSON, since earlier steps lack these columns.
    let sql = "SELECT id::text, steps, has_table_privilege('piton.store', 'UPDATE'),
                   to_jsonb(store) @> jsonb_build_object('masking_due', true),
                   NOT to_jsonb(store) @> jsonb_build_object('terms_revision', $1, 'stale_to', 0)
               FROM piton.store";
    let Some(row) = team.query(sql, &[&i64::from(words::REVISION)])?.pop() else {
        return Err(Error::Refused("piton.store is empty".into()));
    };
    let steps: i32 = row.try_get(1)?;
    let known = usize::try_from(steps).ok().filter(|&steps| steps <= STEPS.len());
    Ok(SchemaState {
        id: row.try_get(0)?,
        steps: known.ok_or(Error::Newer(steps))?,
        is_owner: row.try_get(2)?,
        is_masking_due: row.try_get(3)?,
        is_reindex_due: row.try_get(4)?,
    })
}
