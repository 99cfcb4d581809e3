//! The schemas, as numbered steps. A released step is never edited; a change is a new step.

use rusqlite::Connection;

use crate::{Error, Result};

/// One of the files in the data folder.
pub(crate) struct Schema {
    pub file_name: &'static str,
    /// In the file's header, so that another database is never written to.
    application_id: &'static [u8; 4],
    /// Settings that stay with the file, and those for each connection.
    pub format: &'static str,
    pub tuning: &'static str,
    /// The size at which the write-ahead log is emptied.
    pub max_wal_bytes: u64,
    steps: &'static [&'static str],
}

/// Made for short processes. Each pays for every page that it touches, reads most pages once, and
/// reads the whole log as it opens the file.
pub(crate) const LEDGER: Schema = Schema {
    file_name: "ledger.db",
    application_id: b"Pton",
    format: "PRAGMA page_size = 2048",
    tuning: "PRAGMA cache_size = 24; PRAGMA cache_spill = OFF",
    max_wal_bytes: 128 << 10,
    steps: &[
        include_str!("ledger/0001_ledger.sql"),
        include_str!("ledger/0002_guard.sql"),
        include_str!("ledger/0003_retrieval.sql"),
        include_str!("ledger/0004_team.sql"),
        include_str!("ledger/0005_projects.sql"),
        include_str!("ledger/0006_forgetting.sql"),
        include_str!("ledger/0007_hosts.sql"),
        include_str!("ledger/0008_conversation.sql"),
        include_str!("ledger/0009_pauses.sql"),
        include_str!("ledger/0010_written_checks.sql"),
        include_str!("ledger/0011_digests.sql"),
        include_str!("ledger/0012_phrases.sql"),
    ],
};

pub(crate) const ARCHIVE: Schema = Schema {
    file_name: "archive.db",
    application_id: b"Ptoa",
    format: "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL",
    tuning: "PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 0",
    max_wal_bytes: 32 << 20,
    steps: &[
        include_str!("archive/0001_archive.sql"),
        include_str!("archive/0002_forgetting.sql"),
        include_str!("archive/0003_terms.sql"),
        include_str!("archive/0004_sessions.sql"),
        include_str!("archive/0005_time.sql"),
    ],
};

pub(crate) const PROXY: Schema = Schema {
    file_name: "proxy.db",
    application_id: b"Ptop",
    format: "",
    tuning: "",
    max_wal_bytes: 16 << 20,
    steps: &[
        include_str!("proxy/0001_plans.sql"),
        include_str!("proxy/0002_masking.sql"),
        include_str!("proxy/0003_providers.sql"),
    ],
};

impl Schema {
    /// The steps that the database lacks.
    fn pending(&self, connection: &Connection) -> Result<&'static [&'static str]> {
        let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let application: i32 =
            connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
        if version > 0 && application.to_be_bytes() != *self.application_id {
            return Err(Error::Damaged);
        }
        self.steps.get(version as usize..).ok_or(Error::Newer(version as usize))
    }

    pub fn is_pending(&self, connection: &Connection) -> Result<bool> {
        Ok(!self.pending(connection)?.is_empty())
    }

    /// Applies the missing steps, all or none. Another process may have just done so.
    pub fn apply(&self, connection: &mut Connection) -> Result<()> {
        let transaction =
            connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        let steps = self.pending(&transaction)?;
        if steps.len() == self.steps.len()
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
        transaction.pragma_update(
            None,
            "application_id",
            i32::from_be_bytes(*self.application_id),
        )?;
        transaction.pragma_update(None, "user_version", self.steps.len() as u32)?;
        Ok(transaction.commit()?)
    }
}
