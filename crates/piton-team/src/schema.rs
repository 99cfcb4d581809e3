//! The schema, as numbered steps. A released step is never edited; a change is a new step.

use std::time::Duration;

use crate::connection::within;
use crate::{Error, Result, Team};

const STEPS: [&str; 1] = [include_str!("migrations/0001_team.sql")];
const PATIENCE: Duration = Duration::from_secs(60);

/// Returns the database's id.
pub(crate) fn prepare(team: &Team) -> Result<String> {
    match stored(team)? {
        Some((id, steps)) if steps == STEPS.len() => return Ok(id),
        _ => {}
    }
    let run = |sql: &str| within(PATIENCE, team.client.batch_execute(sql));
    // Machines that start at once take turns, and one that stalls is cut off.
    run("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '20s';
         SELECT pg_advisory_xact_lock(hashtextextended('piton schema', 0))")?;
    let done = stored(team)?.map_or(0, |(_, steps)| steps);
    if done < STEPS.len() {
        STEPS[done..].iter().try_for_each(|step| run(step))?;
        run(&format!("UPDATE piton.store SET steps = {}", STEPS.len()))?;
    }
    run("COMMIT")?;
    Ok(stored(team)?.unwrap_or_default().0)
}

fn stored(team: &Team) -> Result<Option<(String, usize)>> {
    let sql =
        "SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = 'piton' AND tablename = 'store'";
    if team.query(sql, &[])?.is_empty() {
        return Ok(None);
    }
    let Some(row) = team.query("SELECT id::text, steps FROM piton.store", &[])?.pop() else {
        return Err(Error::Refused("piton.store is empty".into()));
    };
    let steps: i32 = row.try_get(1)?;
    let known = usize::try_from(steps).ok().filter(|&steps| steps <= STEPS.len());
    Ok(Some((row.try_get(0)?, known.ok_or(Error::Newer(steps))?)))
}
