//! The proxy's journal: cut plans, the prompts of named sessions, and what each request cost. It is
//! a file of its own, so that a request never waits for the archive.

use std::path::Path;
use std::time::Duration;

use piton_core::cut::{Plan, UsageRecord};
use piton_core::forgotten::Secrets;
use piton_core::wire::Chain;
use piton_core::{Address, brief};
use rusqlite::params;

use crate::database::Database;
use crate::{Error, ForgottenList, Micros, Result, migrations};

/// A connection to the journal. Each method commits.
pub struct Journal {
    database: Database,
    forgotten: ForgottenList,
}

/// A history in a named session.
#[derive(Clone, Copy, Debug)]
pub struct ThreadRecord {
    pub key: Address,
    /// The key of the thread's session.
    pub session: Address,
    /// A hash of the thread's instructions and tools.
    pub preamble: u128,
    /// True if the thread is known to be a conversation rather than a side request.
    pub is_main: bool,
}

impl Journal {
    /// Opens or creates the journal, and waits up to `timeout` whenever it is locked.
    pub fn open(folder: &Path, timeout: Duration) -> Result<Self> {
        let database = Database::open(folder, &migrations::PROXY, timeout)?;
        let journal = Self { database, forgotten: ForgottenList::in_folder(folder) };
        journal.database.mask_if_due(|| journal.redact(None, &Secrets).map(drop))?;
        Ok(journal)
    }

    /// Whether a data folder has a journal.
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(migrations::PROXY.file_name).exists()
    }

    pub(crate) fn database(&self) -> &Database {
        &self.database
    }

    /// Notes which session of the archive a thread belongs to.
    pub fn name_thread(&self, thread: Address, session: &str) -> Result<()> {
        let values = params![thread.0, piton_core::Masked::exactly(session)];
        self.database.change(|| {
            self.database
                .write("INSERT OR IGNORE INTO thread_names VALUES (?, ?)", values)
                .map(drop)
        })
    }

    /// The lengths and chains of the histories that a thread has plans for.
    pub fn planned(&self, thread: Address) -> Result<Vec<(usize, Chain)>> {
        self.database.rows("SELECT length, chain FROM plans WHERE thread = ?", [thread.0], |row| {
            Ok((row.get::<_, u32>(0)? as usize, Chain::from_be_bytes(row.get(1)?)))
        })
    }

    /// A thread's plan for the history with this chain, unless it has been forgotten.
    pub fn plan(&self, thread: Address, chain: Chain) -> Result<Option<Plan>> {
        let sql = "SELECT plan FROM plans WHERE thread = ? AND chain = ?";
        let json: Option<String> =
            self.database.row(sql, [thread.0, chain.to_be_bytes()], |row| row.get(0))?;
        json.map(|json| serde_json::from_str(&json).map_err(|_| Error::Damaged)).transpose()
    }

    /// Whether the [list](ForgottenList) still has this revision. It takes the lock, so that a
    /// `forget` either shows here or comes after the commit.
    fn is_current(&self, revision: u64) -> Result<bool> {
        self.database.lock()?;
        Ok(self.forgotten.revision()? == revision)
    }

    /// Stores a plan, replacing any for the same history. Does nothing if the forgotten list has
    /// changed since `revision`, at which the plan was made.
    pub fn add_plan(
        &self,
        thread: Address,
        chain: Chain,
        plan: &Plan,
        revision: u64,
        now: Micros,
    ) -> Result<()> {
        let json = serde_json::to_string(plan).map_err(std::io::Error::from)?;
        let values = params![thread.0, chain.to_be_bytes(), plan.length as i64, now, json];
        self.database.change(|| {
            if self.is_current(revision)? {
                self.database
                    .write("INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?, ?)", values)?;
            }
            Ok(())
        })
    }

    /// When the newest plan was made.
    pub fn last_planned_at(&self) -> Result<Option<Micros>> {
        self.database
            .row("SELECT made_at FROM plans ORDER BY rowid DESC LIMIT 1", [], |row| row.get(0))
    }

    /// Registers a thread, at its start or when its history has diverged. Returns whether it has
    /// inherited prompts.
    ///
    /// A new thread inherits from the session's latest thread, if it starts from a summary or has
    /// the same preamble. A known one inherits after a summary, since two summaries can read alike.
    pub fn join(&self, thread: &ThreadRecord, follows_summary: bool, now: Micros) -> Result<bool> {
        let (key, session) = (thread.key.0, thread.session.0);
        self.database.change(|| {
            let source: Option<[u8; 16]> = self.database.row(
                "SELECT thread FROM threads WHERE session = ?2 AND (?4 AND is_summarised
                     OR (?4 OR is_main AND preamble = ?3) AND NOT EXISTS (SELECT 1 FROM threads WHERE thread = ?1))
                 ORDER BY is_main DESC, active_at DESC",
                params![key, session, thread.preamble.to_be_bytes(), follows_summary],
                |row| row.get(0),
            )?;
            match source {
                Some(source) if source == key => {
                    self.database.write("UPDATE prompts SET message = NULL WHERE thread = ?", [key])?;
                }
                Some(source) => {
                    self.database.write("DELETE FROM prompts WHERE thread = ?", [key])?;
                    self.database.write(
                        "INSERT INTO prompts (thread, reference, text)
                         SELECT ?, reference, text FROM prompts WHERE thread = ? ORDER BY id",
                        [key, source],
                    )?;
                }
                None => {}
            }
            if source.is_some() && follows_summary {
                self.database.write("UPDATE threads SET is_summarised = 0 WHERE session = ?", [session])?;
            }
            self.mark_active(thread, now).map(|()| source.is_some())
        })
    }

    /// Whether a thread is registered.
    pub fn knows(&self, thread: Address) -> Result<bool> {
        Ok(self
            .database
            .row("SELECT 1 FROM threads WHERE thread = ?", [thread.0], |_| Ok(()))?
            .is_some())
    }

    /// Whether a thread has prompts that its history no longer holds.
    pub fn has_earlier_prompts(&self, thread: Address) -> Result<bool> {
        let sql = "SELECT 1 FROM prompts WHERE thread = ? AND message IS NULL";
        Ok(self.database.row(sql, [thread.0], |_| Ok(()))?.is_some())
    }

    /// Replaces the prompts of a thread's messages from `start` on. Does nothing if the forgotten
    /// list has changed since `revision`.
    pub fn set_prompts(
        &self,
        thread: &ThreadRecord,
        start: usize,
        prompts: &[(usize, brief::PromptText)],
        revision: u64,
        now: Micros,
    ) -> Result<()> {
        self.database.change(|| {
            if !self.is_current(revision)? {
                return Ok(());
            }
            self.database.write(
                "DELETE FROM prompts WHERE thread = ? AND message >= ?",
                params![thread.key.0, start as i64],
            )?;
            for (message, prompt) in prompts {
                self.database.write(
                    "INSERT INTO prompts (thread, message, reference, text) VALUES (?, ?, ?, ?)",
                    params![
                        thread.key.0,
                        *message as i64,
                        i64::from(prompt.reference),
                        prompt.text
                    ],
                )?;
            }
            self.mark_active(thread, now)
        })
    }

    /// Notes that the host is about to replace a thread's messages by a summary.
    pub fn mark_summarised(&self, thread: Address) -> Result<()> {
        self.database.change(|| {
            self.database
                .write("UPDATE threads SET is_summarised = 1 WHERE thread = ?", [thread.0])
                .map(drop)
        })
    }

    /// The prompts that a thread's history no longer holds, oldest first.
    pub fn earlier_prompts(&self, thread: Address) -> Result<Vec<brief::PromptText>> {
        let sql =
            "SELECT reference, text FROM prompts WHERE thread = ? AND message IS NULL ORDER BY id";
        self.database.rows(sql, [thread.0], |row| {
            Ok(brief::PromptText { reference: row.get::<_, i64>(0)?.into(), text: row.get(1)? })
        })
    }

    fn mark_active(&self, thread: &ThreadRecord, now: Micros) -> Result<()> {
        let sql = "INSERT INTO threads VALUES (?1, ?2, ?3, ?4, ?5, 0)
                   ON CONFLICT (thread) DO UPDATE SET preamble = ?3, is_main = max(is_main, ?4), active_at = ?5";
        let values = params![
            thread.key.0,
            thread.session.0,
            thread.preamble.to_be_bytes(),
            thread.is_main,
            now
        ];
        self.database.write(sql, values).map(drop)
    }

    /// Records the usage of requests, each with its time and thread.
    pub fn add_usage_records(&self, records: &[(Micros, Address, UsageRecord)]) -> Result<()> {
        self.database.change(|| {
            for (at, thread, record) in records {
                let json = serde_json::to_string(record).map_err(std::io::Error::from)?;
                let values = params![at, thread.0, json];
                self.database.write("INSERT INTO requests VALUES (?, ?, ?)", values)?;
            }
            Ok(())
        })
    }

    /// Calls `visit` with the thread and the usage of each request since a time, oldest first.
    pub fn each_usage_record(
        &self,
        since: Micros,
        mut visit: impl FnMut(Address, &UsageRecord),
    ) -> Result<()> {
        let sql = "SELECT thread, bill FROM requests WHERE at >= ? ORDER BY rowid";
        let read = self.database.rows(sql, [since], |row| {
            let thread = Address(row.get(0)?);
            Ok(serde_json::from_str(row.get_ref(1)?.as_str()?)
                .map(|record| visit(thread, &record))
                .is_ok())
        })?;
        if read.contains(&false) { Err(Error::Damaged) } else { Ok(()) }
    }
}
