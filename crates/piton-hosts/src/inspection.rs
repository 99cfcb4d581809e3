//! What the hosts' settings say about Piton. Nothing is run.

use std::path::{Path, PathBuf};

use crate::diagnostics::Diagnostics;
use crate::settings::SetupContext;
use crate::{HOSTS, Host};

#[derive(Default)]
pub struct Installation {
    /// The settings files that name Piton.
    pub files: Vec<String>,
    /// True if any host is set to run the hooks.
    pub has_hooks: bool,
    /// The hooks whose program exists.
    pub hooks: Vec<InstalledHook>,
    /// The base URLs by which hosts expect to reach the proxy.
    pub proxies: Vec<String>,
}

pub struct InstalledHook {
    pub host: &'static dyn Host,
    /// The settings file, for display.
    pub file: String,
    pub program: PathBuf,
    /// The command that wires it again.
    pub init_command: String,
}

/// Looks at the settings of every host.
pub fn inspect(setup: &SetupContext<'_>, diagnostics: &mut Diagnostics) -> Installation {
    let mut installation = Installation::default();
    for &host in HOSTS {
        let installation = &mut installation;
        host.settings().inspect(&mut Inspection { host, setup, diagnostics, installation });
    }
    installation
}

/// Collects what one host finds in its settings.
pub struct Inspection<'a> {
    pub(crate) host: &'static dyn Host,
    pub(crate) setup: &'a SetupContext<'a>,
    pub(crate) diagnostics: &'a mut Diagnostics,
    pub(crate) installation: &'a mut Installation,
}

impl Inspection<'_> {
    pub(crate) fn display(&self, path: &Path) -> String {
        self.setup.env.display(path, self.setup.worktree)
    }

    pub(crate) fn add_hook(&mut self, file: &str, program: &Path, init_command: &str) {
        self.installation.has_hooks = true;
        if let Some(program) = self.check_program(file, program, init_command) {
            let (host, file, init_command) = (self.host, file.into(), init_command.into());
            self.installation.hooks.push(InstalledHook { host, file, program, init_command });
        }
        self.add_file(file);
    }

    pub(crate) fn add_file(&mut self, file: &str) {
        if !self.installation.files.iter().any(|known| known == file) {
            self.installation.files.push(file.into());
        }
    }

    /// Finds the program that a file names, or reports that it is gone.
    pub(crate) fn check_program(
        &mut self,
        file: &str,
        written: &Path,
        init_command: &str,
    ) -> Option<PathBuf> {
        let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|it| written.strip_prefix(it).ok());
        let path = in_home.zip(self.setup.env.home.as_ref()).map(|(rest, home)| home.join(rest));
        let found = (self.setup.find_program)(path.as_deref().unwrap_or(written));
        if found.is_none() {
            let text = format!("{file} runs {}, which is gone", written.display());
            self.diagnostics.problem("binary", text, format!("run `{init_command}` again"));
        }
        found
    }
}
