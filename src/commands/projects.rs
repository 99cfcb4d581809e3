//! Projects as commands see them: which one the user is in, and where the others are.

use std::collections::HashMap;

use anyhow::Result;
use piton_session::project::{self, remote};
use piton_store::Ledger;

use super::Context;
use crate::cli::Command;
use crate::cli::history::HistoryCommand;
use crate::cli::proxy::ProxyCommand;

/// True if the command needs the project's id, for which the ledger is opened or created.
pub(super) fn is_needed_by(command: &Command, context: &Context) -> bool {
    let has_ledger = || Ledger::path_in(&context.env.data_dir).exists();
    match command {
        Command::Init(_)
        | Command::Uninstall(_)
        | Command::Audit { .. }
        | Command::Eval(_)
        | Command::Completions { .. }
        | Command::Man { .. }
        | Command::Triage(_)
        | Command::Compact(_)
        | Command::Split(_)
        | Command::Hook { .. } => false,
        // It finds its project by itself.
        Command::Mcp => false,
        Command::Proxy(command) => {
            matches!(command, ProxyCommand::Serve { .. } | ProxyCommand::Run { .. })
        }
        // These must not make a data folder where there is none.
        Command::Brief { .. } | Command::Stats(_) => has_ledger(),
        Command::History(HistoryCommand::Import(import)) if import.background => has_ledger(),
        Command::Sync(syncing) if syncing.background => has_ledger(),
        _ => true,
    }
}

/// The folder in which each project was last seen, which is how the user knows it.
pub(super) struct ProjectFolders(HashMap<String, String>);

impl ProjectFolders {
    /// A project that this machine does not know, such as one of the team's, keeps its name.
    pub fn of<'a>(&'a self, project: &'a str) -> &'a str {
        self.0.get(project).map_or(project, String::as_str)
    }
}

impl Context {
    /// Leaves the path as the id if the ledger cannot be read; a command that needs it says so.
    pub(super) fn identify_project(&mut self) {
        let identified = self.query(|ledger| {
            let mut project = self.project.clone();
            project.identify(ledger, self.env.now)?;
            Ok(project)
        });
        if let Ok(project) = identified {
            self.project = project;
        }
    }

    pub(super) fn project_folders(&self) -> ProjectFolders {
        let locations = self.query(|ledger| ledger.locations()).unwrap_or_default();
        let oldest_first = locations.into_iter().rev();
        ProjectFolders(oldest_first.map(|known| (known.project, known.checkout.path)).collect())
    }

    /// The team's name for any project. One that is not where it was keeps the name that it had.
    pub(super) fn team_name_of(&self, id: &str) -> Result<Option<String>> {
        if id == self.project.id {
            return remote::name_of(&self.project.folder);
        }
        match self.query(|ledger| project::folder_of(ledger, id))? {
            Some(folder) => remote::name_of(&folder),
            None => Ok(self.query(|ledger| ledger.link(id))?.map(|link| link.name)),
        }
    }
}
