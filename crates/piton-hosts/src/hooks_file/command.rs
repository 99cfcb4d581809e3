//! The command line of a hook: how it is spelled for each system's shells, and read back.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::System;
use crate::hook_options::HookOptions;

/// Endings that make a line exit with 0 whatever becomes of the program.
const QUIET: &str = " || true";
/// Copilot CLI shows only a progress line, and the other hosts a `systemMessage`.
const TELLING: &str = concat!(
    r#" || echo '{"type":"progress","message":"Piton did not run, so your rules are off. Run piton init again.","#,
    r#""systemMessage":"Piton did not run, so your rules are off. Run piton init again."}'"#
);
/// Windows PowerShell 5.1 has no `||`.
const QUIET_ON_WINDOWS: &str = " ; exit 0";

/// `PROGRAM hook`, with any options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookCommand {
    pub program: PathBuf,
    pub options: HookOptions,
}

/// What a line does if the program is gone or fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFailure {
    /// It fails too, and the host reports that.
    Fail,
    /// It exits with 0.
    GoOn,
    /// It exits with 0 and a message for the user. Windows' shells share no way to say
    /// that, so there it fails.
    Tell,
}

impl HookCommand {
    /// The line for any shell of `system`: sh, bash and zsh, or Git Bash, PowerShell and cmd. For
    /// cmd, `on_failure` must be [`OnFailure::Fail`].
    pub fn spell(&self, system: System, on_failure: OnFailure) -> Result<String> {
        let program = self.program.to_str().and_then(|program| match system {
            System::Unix => Some(shlex::try_quote(program).ok()?.into_owned()),
            System::Windows => Some(quote_for_windows(program)),
        });
        let program =
            program.context("Piton's own path is not valid text; install it elsewhere")?;
        let ending = match (system, on_failure) {
            (System::Unix, OnFailure::GoOn) => QUIET,
            (System::Unix, OnFailure::Tell) => TELLING,
            (System::Windows, OnFailure::GoOn) => QUIET_ON_WINDOWS,
            (System::Windows, OnFailure::Tell) | (_, OnFailure::Fail) => "",
        };
        Ok(format!("{program} hook{}{ending}", self.options))
    }

    /// Returns `None` unless the line runs Piton's hook and does nothing else. A hook that runs
    /// `own_program` is Piton's, whatever that is called.
    pub fn parse(line: &str, system: System, own_program: Option<&Path>) -> Option<Self> {
        let call = without_ending(line).trim_start_matches("& ");
        let words = match system {
            System::Unix => shlex::split(call)?,
            System::Windows => shlex::split(&call.replace('\\', "/"))?,
        };
        Self::from_words(&words, own_program)
    }

    /// Reads a hook's `command`, which is a line for a shell unless the hook has `args`.
    pub(super) fn of_hook(
        hook: &Value,
        system: System,
        own_program: Option<&Path>,
    ) -> Option<Self> {
        let command = hook["command"].as_str()?;
        let Some(arguments) = hook["args"].as_array() else {
            return Self::parse(command, system, own_program);
        };
        let words = [Some(command)].into_iter().chain(arguments.iter().map(Value::as_str));
        let words: Option<Vec<String>> = words.map(|word| word.map(str::to_owned)).collect();
        Self::from_words(&words?, own_program)
    }

    fn from_words(words: &[String], own_program: Option<&Path>) -> Option<Self> {
        let [program, subcommand, arguments @ ..] = words else { return None };
        let (program, options) = (Path::new(program), HookOptions::parse(arguments));
        let is_piton = program.file_stem()? == "piton" || own_program == Some(program);
        if is_piton && subcommand == "hook" && options.unknown.is_empty() {
            Some(Self { program: program.into(), options })
        } else {
            None
        }
    }

    /// True if a shell can do nothing with `line`, which this was read from, but start the program.
    /// A repository's settings could hide a command in it, as in `--agent "$(…)"`.
    pub(crate) fn is_all_that_runs_in(&self, line: &str, system: System) -> bool {
        let is_plain = |text: &str| {
            text.chars().all(|it| it.is_alphanumeric() || " /\\._-:=~'\"".contains(it))
        };
        let call = without_ending(line);
        let is_own_spelling = self.spell(system, OnFailure::Fail).is_ok_and(|own| own == call);
        (is_own_spelling && is_plain(&self.options.to_string()))
            || is_plain(
                &call.trim_start_matches("& ").replace("${HOME}/", "").replace("$HOME/", ""),
            )
    }
}

/// The line without the ending that hides its failure, if it has one.
pub fn without_ending(line: &str) -> &str {
    let mut endings = [QUIET, TELLING, QUIET_ON_WINDOWS].into_iter();
    endings.find_map(|ending| line.strip_suffix(ending)).unwrap_or(line)
}

/// PowerShell takes a line that starts with a quote for a string, and bash takes backslashes for
/// escapes. Both run `C:/Users/"Ann Lee"/piton.exe`, and so does cmd.
fn quote_for_windows(path: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "._-:".contains(it);
    // PowerShell also ends a string at a typographic quote.
    let quote_for = |it: char| if "$`\"“”„".contains(it) { '\'' } else { '"' };
    let quote_name = |name: &str| {
        if name.chars().all(is_plain) {
            return name.to_owned();
        }
        let (characters, mut quoted) = (Vec::from_iter(name.chars()), String::new());
        for run in characters.chunk_by(|a, b| quote_for(*a) == quote_for(*b)) {
            let quote = quote_for(run[0]);
            quoted += &format!("{quote}{}{quote}", String::from_iter(run));
        }
        quoted
    };
    Vec::from_iter(path.split(['/', '\\']).map(quote_name)).join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD_FOLDERS: [&str; 3] = ["bin", "Ann O'Lee (x86)", "$(x) `y` \"z\" ‘a’ “b” [1] é;&%!"];

    fn command(program: impl Into<PathBuf>) -> HookCommand {
        let arguments = ["--agent", "claude", "--part", "1/6"].map(String::from);
        HookCommand { program: program.into(), options: HookOptions::parse(&arguments) }
    }

    #[test]
    fn a_windows_path_starts_with_no_quote_and_has_no_backslash() {
        let line = command(r"C:\Users\Ann Lee\piton.exe").spell(System::Windows, OnFailure::Fail);
        assert_eq!(line.unwrap(), r#"C:/Users/"Ann Lee"/piton.exe hook --agent claude --part 1/6"#);
    }

    #[test]
    fn every_spelling_is_read_back_and_may_be_tried() {
        for system in [System::Unix, System::Windows] {
            for on_failure in [OnFailure::Fail, OnFailure::GoOn, OnFailure::Tell] {
                for command in ODD_FOLDERS.map(|folder| command(format!("/{folder}/piton"))) {
                    let line = command.spell(system, on_failure).unwrap();
                    assert!(command.is_all_that_runs_in(&line, system), "{line}");
                    assert_eq!(HookCommand::parse(&line, system, None), Some(command));
                }
            }
        }
    }

    #[test]
    fn windows_lines_of_the_last_release_and_of_users_are_recognised() {
        for program in [r#""C:\\a b\\piton.exe""#, r"& 'C:\a b\piton.exe'", r#"C:\"a b"\piton.exe"#]
        {
            let read = HookCommand::parse(&format!("{program} hook"), System::Windows, None);
            assert_eq!(read.unwrap().program, Path::new("C:/a b/piton.exe"));
        }
    }

    /// Runs a stand-in for Piton from each odd folder, and then the same line with it gone.
    #[cfg(unix)]
    fn assert_runs_in(shell: &[&str], system: System, folders: &[&str]) {
        use std::fs::{self, File, Permissions};
        use std::os::unix::fs::PermissionsExt;
        use std::process::Command;

        let scratch = tempfile::tempdir().unwrap();
        let event = scratch.path().join("event");
        fs::write(&event, "{\"prompt\": \"é\"}\n").unwrap();
        for folder in folders {
            let program = scratch.path().join(folder).join("piton");
            fs::create_dir(program.with_file_name("")).unwrap();
            fs::write(&program, "#!/bin/sh\necho \"$@\"; cat").unwrap();
            fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
            let run = || {
                let mut process = Command::new(shell[0]);
                process.args(&shell[1..]).env("HOME", scratch.path());
                process.env("POWERSHELL_TELEMETRY_OPTOUT", "1").stdin(File::open(&event).unwrap());
                let line = command(&program).spell(system, OnFailure::GoOn).unwrap();
                let output = process.arg(line).output().expect("the shell is on the PATH");
                assert!(output.status.success(), "{output:?}");
                String::from_utf8(output.stdout).unwrap()
            };
            assert_eq!(run(), "hook --agent claude --part 1/6\n{\"prompt\": \"é\"}\n");
            fs::remove_file(&program).unwrap();
            assert_eq!(run(), "");
        }
    }

    #[test]
    #[cfg(unix)]
    fn lines_run_in_sh_and_bash() {
        assert_runs_in(&["sh", "-c"], System::Unix, &[&ODD_FOLDERS[..], &["a\\b"]].concat());
        assert_runs_in(&["bash", "-c"], System::Windows, &ODD_FOLDERS);
    }

    #[test]
    #[cfg(unix)]
    #[ignore = "needs pwsh"]
    fn windows_lines_run_in_powershell() {
        assert_runs_in(&["pwsh", "-NoProfile", "-Command"], System::Windows, &ODD_FOLDERS);
    }
}
