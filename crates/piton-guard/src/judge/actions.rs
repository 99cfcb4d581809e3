//! Matches commands against the entries of `tables/actions.txt`.

use super::commands::{has_operands, matches_text};
use super::naming::has_segment;
use super::{manifest, statements, tasks};
use crate::file_system::FileSystem;
use crate::invocation::Invocation;
use crate::path;
use crate::shell::{self, ShellCommand};
use crate::tables::{Action, TableEntry};

pub(super) const MANIFESTS: [&str; 6] =
    ["package.json", "Cargo.toml", "pyproject.toml", "requirements.txt", "go.mod", "Gemfile"];
/// What is in them can be made again.
const THROWAWAY_FOLDERS: [&str; 14] = [
    "node_modules", "dist", "build", "target", "out", "coverage", "tmp", ".next", ".turbo",
    ".cache", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache",
];
const TEMPORARY_FOLDERS: [&str; 5] =
    [path::SCRATCH, "/tmp", "/private/tmp", "/var/tmp", "/var/folders"];

pub(super) fn performs(invocation: &Invocation, action: TableEntry) -> bool {
    action.values("runs").any(|pattern| fits(invocation, pattern))
        || cases_of(action).any(|case| performs(invocation, case))
}

/// True if the command gives a database client a statement that performs the action.
pub(super) fn sends(command: &ShellCommand, action: TableEntry) -> bool {
    fn is_among(sent: &[String], action: TableEntry) -> bool {
        let is_sent = |pattern| sent.iter().any(|statement| statements::fits(statement, pattern));
        action.values("sends").any(is_sent) || cases_of(action).any(|case| is_among(sent, case))
    }
    let may_send = action.lines("sends").chain(action.lines("includes")).next().is_some();
    let sent = if may_send { statements::sent_by(command) } else { Vec::new() };
    !sent.is_empty() && is_among(&sent, action)
}

/// True if adding a line to a package manifest performs the action or a case of it.
pub(super) fn adds_dependencies(action: TableEntry) -> bool {
    action.has("is", "manifest") || cases_of(action).any(adds_dependencies)
}

/// True if the command works in a throwaway folder, removes only what is throwaway, or installs only
/// what the project has already.
pub(super) fn leaves_project_alone(
    command: &ShellCommand,
    action: TableEntry,
    fs: &dyn FileSystem,
) -> bool {
    let is_listed = || {
        let texts = MANIFESTS
            .iter()
            .filter_map(|file| Some((file, fs.text_of(&path::join(&command.folder, file))?)));
        let known: Vec<String> =
            texts.flat_map(|(file, text)| manifest::added(file, "", &text)).collect();
        let packages = command
            .invocation
            .operands
            .iter()
            .skip_while(|word| !["add", "install", "get", "require"].contains(&word.as_str()));
        let mut packages = packages.skip(1).peekable();
        packages.peek().is_some() && packages.all(|package| known.contains(&package.to_lowercase()))
    };
    path::inside(&command.folder, path::SCRATCH).is_some()
        || (action.has("is", "manifest") && is_listed())
        || (action.name() != Action::RunShellCommand.name() && removes_only_throwaway(command, fs))
}

fn removes_only_throwaway(command: &ShellCommand, fs: &dyn FileSystem) -> bool {
    let is_throwaway = |operand: &String| {
        let file = path::normalise(&path::join(&command.folder, operand));
        match path::inside(&file, fs.root()) {
            Some(name) => name.split('/').any(|part| THROWAWAY_FOLDERS.contains(&part)),
            None => TEMPORARY_FOLDERS.iter().any(|folder| path::inside(&file, folder).is_some()),
        }
    };
    let Invocation { program, operands, .. } = &command.invocation;
    match program.as_str() {
        "rm" | "rimraf" => operands.iter().all(is_throwaway),
        "find" => shell::found_by(&command.words).iter().all(is_throwaway),
        _ => false,
    }
}

pub(super) fn cases_of(action: TableEntry) -> impl Iterator<Item = TableEntry> {
    action.values("includes").filter_map(Action::named).map(Action::entry)
}

/// Matches a `runs` pattern of `tables/actions.txt`.
fn fits(invocation: &Invocation, pattern: &str) -> bool {
    if let Some(names) = pattern.strip_prefix("task:") {
        let (wanted, unwanted) = names.split_once(" !").unwrap_or((names, ""));
        let has = |task: &str, names: &str| {
            names.split_terminator('|').any(|name| has_segment(task, name))
        };
        return tasks::names(invocation).any(|task| has(task, wanted) && !has(task, unwanted));
    }
    let mut words = pattern.split_whitespace();
    if !words
        .next()
        .is_some_and(|programs| programs.split('|').any(|program| program == invocation.program))
    {
        return false;
    }
    let matches = |choices: &str, word: &str| match choices {
        "PACKAGE" => {
            !word.starts_with(['.', '/'])
                && !word.ends_with(".whl")
                && !["all", "pip", "setuptools", "wheel"].contains(&word)
        }
        _ => choices.split('|').any(|choice| matches_text(choice, &word.to_lowercase())),
    };
    let is_given = |choices: &str| {
        // `npm test -- -u` hands the flag to the script.
        let passed_on = invocation
            .operands
            .iter()
            .filter(|word| word.starts_with('-') && invocation.is("scripts"));
        invocation
            .flags
            .iter()
            .chain(passed_on)
            .any(|flag| choices.split('|').any(|choice| choice == flag))
            || invocation.values.iter().any(|(name, value)| {
                let setting =
                    if name.starts_with('-') { value.clone() } else { format!("{name}={value}") };
                choices.contains('=')
                    && choices.split('|').any(|choice| matches_text(choice, &setting))
            })
    };
    let mut operands = Vec::new();
    for word in words {
        match word.strip_prefix('!') {
            Some(absent)
                if is_given(absent)
                    || invocation.operands.iter().any(|operand| matches(absent, operand)) =>
            {
                return false;
            }
            Some(_) => {}
            None if (word.starts_with('-') && word != "-") || word.contains('=') => {
                if !is_given(word) {
                    return false;
                }
            }
            None => operands.push(word),
        }
    }
    has_operands(invocation, &operands, matches)
}
