//! `forget` and `gc`, across all the files of a data folder.
//!
//! What is forgotten goes on the [list](crate::ForgottenList) first, and is then taken out of each
//! file. Writers consult the list, so nothing that is running at the time can put it back.
//! The files are then scrubbed, unless nothing was taken out and no [traces] are left.

mod journal;
mod ledger;
mod traces;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use journal::{plan_matches, redact_state};
use piton_core::forgotten::Fingerprint;
use piton_core::search::Pattern;
use piton_core::{Address, Forgotten, Id, Redactor};
use rusqlite::Params;
use rusqlite::types::FromSql;
pub(crate) use traces::ScrubMark;

use crate::database::Database;
use crate::{Archive, Journal, Ledger, Micros, PartQueue, Result};

/// A report of what was erased, wholly or in part.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Erased {
    /// The number of history entries in the archive.
    pub entries: usize,
    /// The sessions that held the erased entries.
    pub sessions: Vec<String>,
    /// The projects of the affected sessions.
    pub projects: BTreeSet<String>,
    /// The addresses of the erased texts. Empty if whole sessions were erased.
    pub texts: Vec<Address>,
    /// The number of prompts, of those stored for briefs and digests.
    pub prompts: usize,
    /// The rules in force that were changed or ended.
    pub rules: Vec<ChangedRule>,
    /// The rule files that still hold the text, since Piton never writes to them.
    pub files: BTreeSet<String>,
    /// How many rules a forgotten session had saved for its project. They stay.
    pub saved_rules_kept: usize,
    /// True if the disk had no room to rewrite a file, so that its unused space may hold traces.
    pub has_traces: bool,
}

/// A rule that held forgotten text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedRule {
    /// The rule's id, which redaction does not change.
    pub id: Id,
    /// The redacted text. `None` if nothing is left, which ends the rule.
    pub text: Option<String>,
    /// Whether the guard stops fewer calls for it than before.
    pub has_lost_checks: bool,
}

impl ChangedRule {
    /// Describes the change, as a clause for a message.
    pub fn describe(&self) -> String {
        let Some(text) = &self.text else { return format!("rule {} is erased", self.id) };
        let warning =
            if self.has_lost_checks { ", and no longer stops the same calls" } else { "" };
        format!("rule {} now reads \"{}\"{warning}", self.id, text.replace('\n', " "))
    }
}

impl Erased {
    fn with_ledger_results(self, ledger: Self) -> Self {
        let Self { prompts, rules, files, saved_rules_kept, .. } = ledger;
        Self { prompts, rules, files, saved_rules_kept, ..self }
    }
}

/// The databases of one data folder.
pub struct Stores {
    pub ledger: Ledger,
    pub archive: Archive,
    /// `None` if no proxy has used the folder.
    journal: Option<Journal>,
    folder: PathBuf,
}

impl Stores {
    /// Opens the databases, and waits up to `timeout` whenever one is locked.
    pub fn open(folder: &Path, timeout: Duration) -> Result<Self> {
        let mut journal = None;
        if Journal::exists_in(folder) {
            journal = Some(Journal::open(folder, timeout)?);
        }
        let ledger = Ledger::open(folder, timeout)?;
        let archive = Archive::open(folder, timeout)?;
        Ok(Self { ledger, archive, journal, folder: folder.to_owned() })
    }

    /// Calls `visit` with every text that [`Stores::forget_texts`] could change.
    pub fn each_text(&self, visit: &mut dyn FnMut(&str)) -> Result<()> {
        let mut visit_rows = |database: &Database, sql: &str| {
            database
                .rows(sql, [], |row| row.get_ref(0)?.as_str().map(&mut *visit).map_err(Into::into))
        };
        visit_rows(
            &self.ledger,
            "SELECT text FROM prompts UNION ALL SELECT text FROM rules UNION ALL SELECT context FROM rules
             UNION ALL SELECT basis FROM rules WHERE basis NOT IN ('prompt', 'command', 'file')
             UNION ALL SELECT deed FROM stops UNION ALL SELECT text FROM errands UNION ALL SELECT path FROM touches
             UNION ALL SELECT step FROM steps",
        )?;
        if let Some(journal) = &self.journal {
            visit_rows(journal.database(), "SELECT text FROM prompts")?;
        }
        self.archive.each_text(visit)
    }

    /// What [`Stores::forget_texts`] would erase in every project.
    pub fn preview(&self, fingerprints: &[Fingerprint]) -> Result<Erased> {
        let forgotten = Forgotten::from_iter(fingerprints.iter().cloned());
        let in_ledger = self.ledger.fork()?.redact(None, &forgotten)?;
        Ok(self.archive.count_matches(&forgotten)?.with_ledger_results(in_ledger))
    }

    /// Erases texts from one project or from all, and keeps them out from now on.
    pub fn forget_texts(
        &self,
        project: Option<&str>,
        fingerprints: &[Fingerprint],
    ) -> Result<Erased> {
        let forgotten = Forgotten::from_iter(fingerprints.iter().cloned());
        self.ledger.forgotten().add_texts(project, fingerprints)?;
        self.overwrite_deletions()?;
        let in_ledger = self.ledger.change(|| self.ledger.redact(project, &forgotten))?;
        let mut erased =
            self.archive.forget_texts(project, &forgotten)?.with_ledger_results(in_ledger);
        if let Some(journal) = &self.journal {
            let mut sessions = None;
            if project.is_some() {
                let own = self.archive.sessions(project)?.into_iter().map(|session| session.name);
                sessions = Some(Vec::from_iter(own.chain(erased.sessions.clone())));
            }
            erased.prompts += journal.redact(sessions.as_deref(), &forgotten)?;
            // A digest may quote only the start of a text, which cannot be recognised.
            journal.delete_plans(&erased.sessions)?;
        }
        self.mark_traces(&|bytes| forgotten.matches(bytes))?;
        self.scrub(erased)
    }

    /// Makes the next erasure scrub the files if a pattern matches text that was deleted earlier,
    /// and of which there is therefore no fingerprint.
    pub fn look_for_traces(&self, pattern: &Pattern) -> Result<()> {
        self.mark_traces(&|bytes| pattern.is_in(bytes))
    }

    /// Erases a session with its subagents, unless it is another project's than the one given. What
    /// it had by `now` is kept out from now on.
    pub fn forget_session(&self, project: Option<&str>, name: &str, now: Micros) -> Result<Erased> {
        let session = self.ledger.session(name)?;
        let owner = match &session {
            Some(session) => Some(session.location.project.clone()),
            None => self.archive.project_of(name)?,
        };
        if project.is_some() && owner.as_deref() != project {
            return Ok(Erased::default());
        }
        self.ledger.forgotten().add_session(name, now)?;
        self.overwrite_deletions()?;
        let mut erased = self.archive.forget_session(name)?;
        erased.sessions = vec![name.to_owned()];
        if let Some(owner) = owner {
            erased.projects.insert(owner);
        }
        if let Some(session) = session {
            erased = erased
                .with_ledger_results(self.ledger.change(|| self.ledger.erase_session(&session))?);
        }
        if let Some(journal) = &self.journal {
            journal.delete_sessions(&erased.sessions)?;
        }
        self.scrub(erased)
    }

    /// Queues a notice, for the project's next prompt, of each rule that a teammate's erasure
    /// changed.
    pub fn announce(&self, project: &str, erased: &Erased) -> Result<()> {
        self.ledger.change(|| {
            for rule in &erased.rules {
                let notice = format!("a teammate had some text forgotten, so {}", rule.describe());
                self.ledger.add_notice(project, &notice)?;
            }
            Ok(())
        })
    }

    /// Removes the sessions that were last active before a time, and then the oldest others until
    /// the archive has at most `size` bytes. Rules stay, and an import can bring the rest back.
    ///
    /// It works in small steps, so that it needs little free space.
    pub fn collect(&self, before: Option<Micros>, size: Option<u64>) -> Result<Erased> {
        for database in self.databases() {
            database.start_erasing()?;
        }
        let mut erased = self.archive.collect(before, size)?;
        erased.prompts = self.ledger.collect(&erased.sessions, before)?;
        if let Some(journal) = &self.journal {
            journal.delete_sessions(&erased.sessions)?;
        }
        self.scrub(erased)
    }

    fn databases(&self) -> impl Iterator<Item = &Database> {
        let journal = self.journal.as_ref().map(Journal::database);
        [self.archive.database(), &self.ledger].into_iter().chain(journal)
    }

    fn overwrite_deletions(&self) -> Result<()> {
        for database in self.databases() {
            database.start_erasing()?;
            database.tune("PRAGMA secure_delete = ON")?;
        }
        Ok(())
    }

    /// Rewrites the files, if this erasure or an unfinished earlier one has left traces in them.
    fn scrub(&self, mut erased: Erased) -> Result<Erased> {
        self.databases().for_each(Database::stop_erasing);
        let mark = ScrubMark::in_folder(&self.folder);
        let Some(level) = mark.level()? else { return Ok(erased) };
        PartQueue::clear(&self.folder)?;
        self.archive.compact()?;
        for database in self.databases() {
            erased.has_traces |= !database.scrub()?;
        }
        if !erased.has_traces {
            mark.clear(level)?;
        }
        Ok(erased)
    }
}

/// Runs a query for a key and a text. Returns the key and the redacted text of each row in which
/// `redactor` finds a match.
pub(crate) fn redacted_rows<Key: FromSql>(
    database: &Database,
    sql: &str,
    values: impl Params,
    redactor: &dyn Redactor,
) -> Result<Vec<(Key, String)>> {
    let rows =
        database.rows(sql, values, |row| match redactor.redact(row.get_ref(1)?.as_str()?) {
            Cow::Borrowed(_) => Ok(None),
            Cow::Owned(text) => Ok(Some((row.get(0)?, text))),
        })?;
    Ok(rows.into_iter().flatten().collect())
}
