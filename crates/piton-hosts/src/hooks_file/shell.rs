//! The shells through which hosts run a hook's command.

use std::path::{Path, PathBuf};

use crate::settings::SetupContext;

/// The operating system, as far as it decides how a command is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Unix,
    Windows,
}

impl System {
    pub const CURRENT: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "PowerShell is its name")]
pub enum Shell {
    /// `/bin/sh`.
    Sh,
    Bash,
    /// `$SHELL` if it is bash or zsh, and else `/bin/sh`.
    Users,
    /// The bash of Git for Windows, or PowerShell where that is not installed.
    GitBash,
    /// PowerShell 7, or Windows PowerShell where that is not installed.
    PowerShell,
    Cmd,
}

impl Shell {
    /// The system whose spelling of a command it reads.
    pub fn syntax(self) -> System {
        match self {
            Self::Sh | Self::Bash | Self::Users => System::Unix,
            Self::GitBash | Self::PowerShell | Self::Cmd => System::Windows,
        }
    }

    /// The shell's program, and the arguments that go before a command line.
    pub(crate) fn launcher(self, setup: &SetupContext<'_>) -> (PathBuf, &'static [&'static str]) {
        let find = |name: &str| (setup.find_program)(Path::new(name));
        match self {
            Self::Sh => ("/bin/sh".into(), &["-c"]),
            Self::Bash => (find("bash").unwrap_or("/bin/bash".into()), &["-c"]),
            Self::Users => match setup.env.text("SHELL").map(PathBuf::from) {
                Some(shell) if shell.ends_with("bash") || shell.ends_with("zsh") => {
                    (shell, &["-c"])
                }
                _ => Self::Sh.launcher(setup),
            },
            Self::GitBash => match git_bash(setup) {
                Some(bash) => (bash, &["-c"]),
                None => Self::PowerShell.launcher(setup),
            },
            Self::PowerShell => {
                let program = find("pwsh").or_else(|| find("powershell"));
                (program.unwrap_or("pwsh".into()), &["-NoProfile", "-NonInteractive", "-Command"])
            }
            Self::Cmd => {
                let program = setup.env.text("ComSpec").unwrap_or("cmd.exe".into());
                (program.into(), &["/d", "/s", "/c"])
            }
        }
    }
}

/// It is found from git's own path, since the `bash` on the `PATH` may start WSL.
fn git_bash(setup: &SetupContext<'_>) -> Option<PathBuf> {
    setup.env.text("CLAUDE_CODE_GIT_BASH_PATH").map(PathBuf::from).or_else(|| {
        let git = (setup.find_program)(Path::new("git"))?;
        let folders = git.ancestors().skip(2).take(2);
        folders.map(|folder| folder.join("bin").join("bash.exe")).find(|bash| bash.is_file())
    })
}
