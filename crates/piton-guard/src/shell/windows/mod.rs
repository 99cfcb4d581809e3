//! What the shells of Windows share, how other shells start them, and how their scripts are told
//! from POSIX ones.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{ShellCommand, ShellReader, ShellScript};
use crate::invocation::is_cmdlet;
use crate::path::{self, UNKNOWN};
use crate::tables::{CMDLETS, PROGRAMS};

/// The options of `pwsh` and `powershell` that take a value, each with its shortest spelling.
const VALUED_OPTIONS: [(&str, &str); 12] = [
    ("executionpolicy", "ex"),
    ("ep", "ep"),
    ("windowstyle", "w"),
    ("workingdirectory", "wo"),
    ("wd", "wd"),
    ("inputformat", "inp"),
    ("if", "if"),
    ("outputformat", "o"),
    ("of", "of"),
    ("configurationname", "config"),
    ("settingsfile", "settings"),
    ("version", "v"),
];

/// Aliases that are also commands of Git Bash, beside those in the table of programs.
const IN_GIT_BASH: [&str; 12] =
    ["cd", "dir", "help", "kill", "ls", "popd", "pushd", "pwd", "sc", "select", "start", "where"];

impl ShellScript {
    /// True if `source`, of which this is the POSIX reading, is meant for PowerShell. Most agents
    /// give their shell tool one name, whichever shell the user has.
    pub(crate) fn shows_powershell(&self, source: &str, root: &str) -> bool {
        let is_windows = path::has_drive(root);
        let is_sign = |command: &ShellCommand| {
            let name = command.words[0].trim_start_matches(UNKNOWN);
            name.strip_prefix("env:").is_some_and(|variable| !variable.is_empty())
                || (name.contains("::") && name.contains("IO."))
                || is_cmdlet(name)
                || (is_windows && uses_alias(command))
        };
        (is_windows && self.has_backslash_in_path)
            || source.trim_start().starts_with("& ")
            || self.commands.iter().any(|command| command.via.is_empty() && is_sign(command))
    }
}

impl ShellReader<'_> {
    /// Reads what `pwsh` or `powershell` is told to run.
    pub(super) fn start_powershell(&mut self, command: &ShellCommand) {
        let mut rest = &command.words[1..];
        let mut is_script = command.invocation.program == "powershell";
        while let [word, following @ ..] = rest
            && let Some(option) = option_in(word)
        {
            let is =
                |name: &str, shortest| name.starts_with(&option) && option.starts_with(shortest);
            rest = following;
            if is("encodedcommand", "e") || option == "ec" {
                match rest.first().and_then(|text| decoded(text)) {
                    Some(source) => self.powershell_source(&source),
                    None => self.script.is_unclear = true,
                }
                return;
            }
            if is("commandwithargs", "c") || option == "cwa" || is("file", "f") {
                is_script = !option.starts_with('f');
                break;
            }
            if VALUED_OPTIONS.iter().any(|(name, shortest)| is(name, shortest))
                && let [value, following @ ..] = rest
            {
                if option == "wd" || option.starts_with("wo") {
                    self.scope.folder = self.place_of(value);
                }
                rest = following;
            }
        }
        let source = match rest {
            [] => command.input.clone(),
            [dash] if dash == "-" => command.input.clone(),
            _ if is_script => Some(rest.join(" ")),
            [file, ..] => {
                self.run(rest.to_vec(), Vec::new(), None);
                self.written_to(&self.place_of(file))
            }
        };
        if let Some(source) = source {
            self.powershell_source(&source);
        }
    }

    /// Reads what `cmd /c` is told to run. Git Bash needs the slash doubled.
    pub(super) fn start_cmd(&mut self, command: &ShellCommand) {
        let runs = |word: &String| {
            ["/c", "//c", "/k", "//k"].iter().any(|switch| word.eq_ignore_ascii_case(switch))
        };
        let quoted = |word: &String| {
            if word.is_empty() || word.contains(' ') { format!("\"{word}\"") } else { word.clone() }
        };
        match command.words.splitn(2, runs).nth(1) {
            Some([line]) => self.cmd_source(line),
            Some(words) => self.cmd_source(&Vec::from_iter(words.iter().map(quoted)).join(" ")),
            None => {}
        }
    }

    /// A variable of the environment, whose names have no case on Windows.
    pub(super) fn environment(&self, name: &str) -> String {
        let name = name.to_uppercase();
        let usual = match name.as_str() {
            "USERPROFILE" => "HOME",
            "TEMP" | "TMP" => "TMPDIR",
            name => name,
        };
        let known = self.scope.variables.get(&name).or(self.scope.variables.get(usual));
        known.cloned().unwrap_or_else(|| format!("{UNKNOWN}{name}"))
    }

    /// Sets a variable for the commands that follow. These shells cannot set one for one command.
    pub(super) fn export(&mut self, name: &str, value: String) {
        let name = name.to_uppercase();
        self.scope.exported.retain(|(earlier, _)| *earlier != name);
        if !value.is_empty() && self.scope.exported.len() < 64 {
            self.scope.exported.push((name.clone(), value.clone()));
        }
        self.set(&name, value);
    }
}

/// True for `del a` or `rm -Recurse a`, which would mean nothing to Git Bash.
fn uses_alias(ShellCommand { words, invocation, .. }: &ShellCommand) -> bool {
    let name = words[0].to_lowercase();
    let is_parameter = |word: &String| match word.as_bytes() {
        [b'-', b'A'..=b'Z', rest @ ..] => rest.len() > 2 && rest.iter().all(u8::is_ascii_lowercase),
        _ => false,
    };
    let is_posix = match name.as_str() {
        "type" => !invocation.subcommand().contains('.'),
        name => invocation.is_known() || IN_GIT_BASH.contains(&name),
    };
    CMDLETS.get(&name).is_some() && (!is_posix || words.iter().any(is_parameter))
}

/// The name of a command as the tables spell it, since case makes no difference to these shells.
pub(super) fn program_name(written: &str) -> String {
    let lower = written.to_lowercase();
    if PROGRAMS.get(&lower).is_some() { lower } else { written.to_owned() }
}

/// `noprofile` for `-NoProfile` or `/NoProfile`.
fn option_in(word: &str) -> Option<String> {
    let name = word.strip_prefix(['-', '/'])?.trim_start_matches('-');
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic());
    is_name.then(|| name.to_lowercase())
}

/// The script in the value of `-EncodedCommand`, which is UTF-16 in Base64.
fn decoded(text: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let units = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
    char::decode_utf16(units).collect::<Result<_, _>>().ok()
}

#[cfg(test)]
mod tests;
