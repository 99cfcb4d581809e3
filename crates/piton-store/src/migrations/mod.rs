//! The schema, as numbered steps. A released step is never edited; a change is a new step.

use rusqlite::Connection;

use crate::{Error, Result};

const STEPS: &[&str] = &[
    include_str!("0001_ledger.sql"),
    include_str!("0002_guard.sql"),
    include_str!("0003_retrieval.sql"),
];

/// "Pton", in the file's header, so that another program's database is never written to.
const APPLICATION_ID: i32 = 0x5074_6f6e;

/// The steps that the database lacks.
fn pending(connection: &Connection) -> Result<&'static [&'static str]> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let application: i32 =
        connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    if version > 0 && application != APPLICATION_ID {
        return Err(Error::Damaged);
    }
    STEPS.get(version as usize..).ok_or(Error::Newer(version as usize))
}

pub(crate) fn are_pending(connection: &Connection) -> Result<bool> {
    Ok(!pending(connection)?.is_empty())
}

/// Applies the missing steps, all or none. Another process may have just done so.
pub(crate) fn apply(connection: &mut Connection) -> Result<()> {
    let transaction =
        connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    let steps = pending(&transaction)?;
    if steps.len() == STEPS.len()
        && transaction.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?
    {
        return Err(Error::Damaged);
    }
    for step in steps {
        // SQLite keeps a table's comments and parses them again in every process.
        let sql: Vec<&str> =
            step.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
        transaction.execute_batch(&sql.join("\n"))?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", STEPS.len() as u32)?;
    Ok(transaction.commit()?)
}
