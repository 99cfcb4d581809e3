//! Adding Piton to a host's settings files, and taking it out again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::host_file::Rewrite;
use crate::inspection::Inspection;
use crate::{BriefRoom, Host, UserEnvironment};

pub trait HostSettings {
    /// The end of the path of the host's settings folder. Where `uninstall` has no record of what
    /// `init` created, it removes the folder once it is empty.
    fn folder_name(&self) -> &'static str;

    /// True if Piton can only be wired for every project at once.
    fn is_user_wide(&self) -> bool {
        false
    }

    /// True if `install` has a use for [`InstallOptions::trust`] and [`InstallOptions::add_proxy`].
    fn takes_trust_and_proxy(&self) -> bool {
        false
    }

    /// True if `install` has a use for [`InstallOptions::compact`].
    fn can_replace_compaction(&self) -> bool {
        false
    }

    /// The files that `install` and `uninstall` may change.
    fn files(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<Vec<PathBuf>>;

    /// The folder in which the host finds skills, each in a folder of its own. `None` if Piton's
    /// skill is of no use to it.
    fn skills_folder(&self, _setup: &SetupContext<'_>, _scope: SettingsScope) -> Option<PathBuf> {
        None
    }

    /// Plans `piton init`. It also brings an older wiring up to date.
    fn install(
        &self,
        setup: &SetupContext<'_>,
        options: &InstallOptions<'_>,
    ) -> Result<SettingsPlan>;

    /// Plans `piton uninstall`.
    fn uninstall(&self, setup: &SetupContext<'_>, scope: SettingsScope) -> Result<SettingsPlan>;

    /// Reports, for `piton doctor` and `piton status`, how Piton is wired and what is wrong.
    fn inspect(&self, inspection: &mut Inspection<'_>);

    /// How the settings start a context in `worktree`. `None` if they have no hook of Piton's for it.
    fn brief_wiring(&self, _env: &UserEnvironment, _worktree: &Path) -> Option<BriefWiring> {
        None
    }

    /// The files by which this tool call could turn Piton off. It runs for every call, so it must
    /// read nothing unless [`PendingCall::may_write`] is true of a settings file's name.
    fn protected_files(&self, _call: &PendingCall<'_>) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The hooks that send the brief, as one settings file has them.
pub struct BriefWiring {
    pub file: PathBuf,
    pub room: BriefRoom,
    /// The command that wires them again.
    pub init_command: &'static str,
}

/// Whose settings to change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SettingsScope {
    Project,
    User,
}

/// The project and the machine on which Piton is being set up.
pub struct SetupContext<'a> {
    pub env: &'a UserEnvironment,
    /// The top of the project's checkout.
    pub worktree: &'a Path,
    /// The path of the running `piton` binary, if it can be found.
    pub program: Option<PathBuf>,
    /// True if a shell finds that binary by the name `piton`.
    pub is_program_on_path: bool,
    /// How many characters of rules a brief must have room for.
    pub rules_max_chars: usize,
    /// Finds a program as a shell would.
    pub find_program: fn(&Path) -> Option<PathBuf>,
    /// The text that git has for a file, if the file is tracked.
    pub tracked_text: fn(&Path) -> Option<String>,
}

impl SetupContext<'_> {
    pub(crate) fn program(&self) -> Result<&Path> {
        self.program.as_deref().context("cannot tell where this program is installed")
    }

    /// A host plans around such a file where it can; see [`SettingsPlan::spare_tracked_files`].
    pub fn is_tracked(&self, file: &Path) -> bool {
        (self.tracked_text)(file).is_some()
    }

    /// True if a host's program is on the `PATH`, or the user has its folder.
    pub fn has_host(&self, host: &dyn Host) -> bool {
        let is_on_path = |name: &&str| (self.find_program)(Path::new(name)).is_some();
        host.profile().programs.iter().any(is_on_path)
            || host.user_dir(self.env).is_some_and(|folder| folder.is_dir())
    }
}

pub struct InstallOptions<'a> {
    pub scope: SettingsScope,
    /// `--compact`: have Piton do the host's compactions.
    pub compact: bool,
    /// `--trust`: mark the hooks as reviewed.
    pub trust: bool,
    /// `--proxy`: add a provider that goes through the proxy.
    pub add_proxy: bool,
    /// The host and port on which the proxy runs, or would start.
    pub find_proxy: &'a dyn Fn() -> Result<String>,
}

/// What a host's files are to become. Nothing has been written yet.
#[derive(Default)]
pub struct SettingsPlan {
    /// The first has the hooks, if the host has any.
    pub files: Vec<Rewrite>,
    /// What the user has to know or do next.
    pub advice: String,
    pub warnings: Vec<String>,
}

impl SettingsPlan {
    pub fn changed(&self) -> impl Iterator<Item = &Rewrite> {
        self.files.iter().filter(|file| file.is_changed)
    }

    pub fn changes_nothing(&self) -> bool {
        self.changed().next().is_none()
    }

    /// Drops each change to a file that git tracks, as it would put this machine's paths into commits
    /// or take away a team's wiring. With `must_work`, it fails if such a change is not optional.
    pub fn spare_tracked_files(&mut self, setup: &SetupContext<'_>, must_work: bool) -> Result<()> {
        for file in self.files.iter_mut().filter(|file| file.is_changed) {
            if (setup.tracked_text)(&file.path).is_none_or(|tracked| file.only_reverts_to(&tracked))
            {
                continue;
            }
            let name = setup.env.display(&file.path, setup.worktree);
            let cause = format!("git tracks {name}, so it was left as it is");
            let in_project = file.path.starts_with(setup.worktree);
            let other_way = if in_project { "--user to wire every project, or " } else { "" };
            ensure!(
                file.is_optional || !must_work,
                "{cause}; untrack it, or add {other_way}--force to change it"
            );
            self.warnings.push(format!("{cause}; add --force to change it"));
            file.is_changed = false;
        }
        Ok(())
    }
}

/// The advice after `init`, once the hooks are ready to run.
pub const READY: &str = "Start or resume a session: what you say in it now survives compaction.";

/// A tool call that has not run yet.
pub struct PendingCall<'a> {
    pub env: &'a UserEnvironment,
    pub worktree: &'a Path,
    /// False if the call surely writes no file or folder of this name. It does not touch the disk.
    pub may_write: &'a dyn Fn(&str) -> bool,
    /// A file's text now.
    pub current_text: &'a dyn Fn(&Path) -> Option<String>,
    /// The text that the call would write to a file, if that is known.
    pub written_text: &'a dyn Fn(&Path) -> Option<String>,
}

impl PendingCall<'_> {
    pub(crate) fn mentions_piton(&self, file: &Path) -> bool {
        (self.current_text)(file).is_some_and(|text| text.contains("piton"))
    }
}
