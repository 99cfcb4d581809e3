//! Gives each replay of a transcript a ledger of its own. Compiling a project's rule files can take
//! longer than the replay, so it is done once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use piton_session::Environment;
use piton_session::project::Project;
use piton_session::rulebook::{RuleFileSearch, Rulebook};
use piton_store::{ForgottenList, Ledger, Result};

/// By the top of the checkout.
#[derive(Default)]
pub struct Ledgers(Mutex<HashMap<PathBuf, Ledger>>);

impl Ledgers {
    /// A ledger in memory that has only the rule files at the top of the project around `folder`.
    pub(super) fn for_folder(&self, folder: &Path) -> Result<Ledger> {
        let env = Environment::detached(0);
        let mut project = Project::around(folder, &env);
        let mut ledgers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match ledgers.entry(project.worktree.clone()) {
            Entry::Occupied(known) => known.get().fork(),
            Entry::Vacant(place) => {
                let ledger = Ledger::in_memory(ForgottenList::default())?;
                project.identify(&ledger, env.now)?;
                Rulebook::find(&ledger, &env, &project, &RuleFileSearch::default())?;
                ledger.commit()?;
                place.insert(ledger).fork()
            }
        }
    }
}
