//! The schema, as numbered steps. A released step is never edited; a change is a new step.

use std::time::Duration;

use piton_text::words;

use crate::connection::within;
use crate::{Error, Result, Team};

const STEPS: [&str; 3] = [
    include_str!("migrations/0001_team.sql"),
    include_str!("migrations/0002_forgetting.sql"),
    include_str!("migrations/0003_terms.sql"),
];
pub(crate) const TIMEOUT: Duration = Duration::from_secs(60);

/// What the database says of itself.
#[derive(Default)]
pub(crate) struct Stored {
    pub id: String,
    steps: usize,
    /// Whether this role owns it, and so can do the two kinds of work below.
    pub is_owner: bool,
    /// Whether it holds text from before today's masking.
    pub is_masking_due: bool,
    /// Whether it holds terms from before today's stemmer.
    pub is_reindex_due: bool,
}

/// Creates or migrates the schema, if need be.
pub(crate) fn prepare(team: &Team) -> Result<Stored> {
    let before = stored(team)?;
    if before.steps == STEPS.len() {
        return Ok(before);
    }
    let run = |sql: &str| within(TIMEOUT, team.client.batch_execute(sql));
    // Machines that start at once take turns, and one that stalls is cut off.
    run("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '20s';
         SELECT pg_advisory_xact_lock(hashtextextended('piton schema', 0))")?;
    let done = stored(team)?.steps;
    if done < STEPS.len() {
        STEPS[done..].iter().try_for_each(|step| run(step)).map_err(|error| match error {
            Error::Refused(_) if done > 0 => Error::Outdated,
            error => error,
        })?;
        run(&format!("UPDATE piton.store SET steps = {}", STEPS.len()))?;
    }
    run("COMMIT")?;
    stored(team)
}

fn stored(team: &Team) -> Result<Stored> {
    let sql =
        "SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = 'piton' AND tablename = 'store'";
    if team.query(sql, &[])?.is_empty() {
        return Ok(Stored::default());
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
    Ok(Stored {
        id: row.try_get(0)?,
        steps: known.ok_or(Error::Newer(steps))?,
        is_owner: row.try_get(2)?,
        is_masking_due: row.try_get(3)?,
        is_reindex_due: row.try_get(4)?,
    })
}
