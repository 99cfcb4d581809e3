//! What the hosts' settings say about Piton. Nothing is run.

use std::path::{Path, PathBuf};

use crate::diagnostics::Diagnostics;
pub use crate::hooks_file::without_ending;
use crate::hooks_file::{HookCommand, Shell};
use crate::host_file::has_trace_of_piton;
use crate::settings::{SettingsScope, SetupContext};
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
    /// Empty if the host starts the program without a shell.
    pub lines: Vec<ShellLine>,
}

/// How a host runs the hook of one event.
pub struct ShellLine {
    pub event: String,
    pub shell: PathBuf,
    /// The shell's arguments before the line.
    pub flags: &'static [&'static str],
    pub line: String,
    /// False if the shell could do more with the line than start the hook's program.
    pub is_plain: bool,
}

/// A hook's command line in a host's settings.
pub(crate) struct WiredLine<'a> {
    pub event: &'a str,
    pub line: &'a str,
    /// What [`HookCommand::parse`] made of the line.
    pub command: &'a HookCommand,
    pub shell: Shell,
}

/// Looks at the settings of every host, and says nothing of those that Piton was never added to.
pub fn inspect(setup: &SetupContext<'_>, diagnostics: &mut Diagnostics) -> Installation {
    let mut installation = Installation::default();
    for &host in HOSTS {
        let (mut found, known_files) = (Diagnostics::default(), installation.files.len());
        let installation = &mut installation;
        host.settings().inspect(&mut Inspection {
            host,
            setup,
            diagnostics: &mut found,
            installation,
            seen: Vec::new(),
        });
        let has_traces = |scope| has_traces(host, setup, scope);
        if installation.files.len() > known_files
            || (!found.0.is_empty()
                && [SettingsScope::Project, SettingsScope::User].into_iter().any(has_traces))
        {
            diagnostics.0.extend(found.0);
        }
    }
    installation
}

/// True if Piton was added to a host's settings, even if they can no longer be read.
pub fn has_traces(host: &dyn Host, setup: &SetupContext<'_>, scope: SettingsScope) -> bool {
    let files = host.settings().files(setup, scope).unwrap_or_default();
    files.iter().any(|path| has_trace_of_piton(path))
}

/// Collects what one host finds in its settings.
pub struct Inspection<'a> {
    pub(crate) host: &'static dyn Host,
    pub(crate) setup: &'a SetupContext<'a>,
    pub(crate) diagnostics: &'a mut Diagnostics,
    pub(crate) installation: &'a mut Installation,
    /// Each file and program that was added, with its place in [`Installation::hooks`] unless the
    /// program is gone.
    seen: Vec<(String, PathBuf, Option<usize>)>,
}

impl Inspection<'_> {
    pub(crate) fn display(&self, path: &Path) -> String {
        self.setup.env.display(path, self.setup.worktree)
    }

    /// Adds a hook that the host starts without a shell.
    pub(crate) fn add_hook(&mut self, file: &str, program: &Path, init_command: &str) {
        self.hook_of(file, program, init_command);
    }

    /// Adds a hook that the host runs through a shell.
    pub(crate) fn add_line(&mut self, file: &str, wired: &WiredLine<'_>, init_command: &str) {
        let Some(place) = self.hook_of(file, &wired.command.program, init_command) else { return };
        let (shell, flags) = wired.shell.launcher(self.setup);
        self.installation.hooks[place].lines.push(ShellLine {
            event: wired.event.into(),
            shell,
            flags,
            line: wired.line.into(),
            is_plain: wired.command.is_all_that_runs_in(wired.line, wired.shell.syntax()),
        });
    }

    /// Finds or adds the one entry for all hooks of a file that run the same program.
    fn hook_of(&mut self, file: &str, written: &Path, init_command: &str) -> Option<usize> {
        if let Some((.., place)) = self.seen.iter().find(|it| it.0 == file && it.1 == written) {
            return *place;
        }
        self.installation.has_hooks = true;
        self.add_file(file);
        let place = self.check_program(file, written, init_command).map(|program| {
            let (host, file, init_command) = (self.host, file.into(), init_command.into());
            let hooks = &mut self.installation.hooks;
            hooks.push(InstalledHook { host, file, program, init_command, lines: Vec::new() });
            hooks.len() - 1
        });
        self.seen.push((file.into(), written.into(), place));
        place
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
