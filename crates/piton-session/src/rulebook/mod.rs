//! The books in force: saved rules, a session's words, and the rule files on disk right now.

mod cache;
mod gather;
mod places;
pub mod search;
mod source;

use std::path::Path;

use gather::Gatherer;
use piton_store::{BookKey, Ledger, Result, SessionId};
pub use places::all_files;
pub use source::{Scope, Source};

use crate::Environment;
use crate::project::Project;

pub const TOO_MANY_RULES: &str =
    "a project holds at most 100,000 rules; drop some, or shorten its rule files";

pub struct Rulebook {
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
}

/// Something wrong with a rule file.
pub struct Warning {
    pub text: String,
    /// True if the file was read just now, so that the user cannot have been told yet.
    pub is_new: bool,
}

/// Where to look for rule files.
pub struct RuleFileSearch<'a> {
    pub session: Option<SessionId>,
    /// The folder that the agent was started in, relative to the worktree.
    pub launch_dir: &'a str,
    /// The files that belong to the folders above these are found too.
    pub paths: &'a [String],
}

impl Rulebook {
    /// What concerns an agent that works on some paths.
    pub fn find(
        ledger: &Ledger,
        env: &Environment,
        project: &Project,
        search: &RuleFileSearch<'_>,
    ) -> Result<Self> {
        Gatherer::gather(ledger, env, project, search)?.rulebook.compiled(ledger)
    }

    /// Every file in the project, for commands: this walks the whole worktree.
    pub fn whole(ledger: &Ledger, env: &Environment, project: &Project) -> Result<Self> {
        let paths: Vec<String> =
            places::all_folders(project).into_iter().map(|folder| folder + "/").collect();
        let gatherer = Gatherer::gather(
            ledger,
            env,
            project,
            &RuleFileSearch { session: None, launch_dir: "", paths: &paths },
        )?;
        gatherer.cache.prune()?;
        let mut rulebook = gatherer.rulebook;
        rulebook
            .sources
            .extend(ledger.chat_books(&project.id, u32::MAX)?.into_iter().map(Source::stored));
        rulebook.compiled(ledger)
    }

    fn compiled(self, ledger: &Ledger) -> Result<Self> {
        for source in &self.sources {
            ledger.refresh_checks(&source.book)?;
        }
        Ok(self)
    }

    /// The source that is the file at `path`.
    pub fn file(&self, path: &Path) -> Option<&Source> {
        let is_it = |source: &&Source| matches!(&source.book.key, BookKey::File { path: own, .. } if Path::new(own) == path);
        self.sources.iter().find(is_it)
    }
}
