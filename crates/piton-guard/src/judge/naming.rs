//! Whether a command names a branch, an environment, a package or a suite.

use fast_glob::glob_match;

use super::commands::arguments;
use crate::file_system::FileSystem;
use crate::path::UNKNOWN;
use crate::shell::ShellCommand;

/// Names that mean the same suite or environment.
const SYNONYMS: &[&[&str]] = &[
    &["e2e", "end-to-end", "playwright", "cypress"],
    &["integration", "integ"],
    &["bench", "benchmark", "benchmarks", "benches"],
    &["perf", "performance"],
    &["prod", "production", "prd"],
    &["staging", "stg"],
];

/// True if `name`, or a synonym, is one of the words in `test:e2e`, `tests/e2e` or `e2eTest`.
pub(super) fn has_segment(text: &str, name: &str) -> bool {
    let mut spaced = String::from(" ");
    for (before, character) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        if character.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.push(' ');
    let has = |name: &str| {
        spaced.contains(&format!(
            " {} ",
            name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ")
        ))
    };
    has(name)
        || SYNONYMS
            .iter()
            .filter(|names| names.contains(&name))
            .any(|names| names.iter().any(|name| has(name)))
}

/// Whether the command acts on the branch, environment or package `name`, or `None` if that is
/// unknown.
pub(super) fn names(command: &ShellCommand, name: &str, fs: &dyn FileSystem) -> Option<bool> {
    let invocation = &command.invocation;
    let current = || command.branch.clone().or_else(|| fs.branch_in(&command.folder));
    let is_branch = |branch: &str| match branch.trim_start_matches("refs/heads/") {
        "HEAD" | "@" => Some(current().is_some_and(|current| glob_match(name, current))),
        unknown if unknown.contains(UNKNOWN) => None,
        branch => Some(glob_match(name, branch)),
    };
    match (invocation.program.as_str(), invocation.subcommand(), invocation.arguments()) {
        ("git", "push", [remote, ..]) if remote == name => Some(true),
        ("git", "push", _) if invocation.has_flag("--all") || invocation.has_flag("--mirror") => {
            Some(true)
        }
        ("git", "push", [_, refspecs @ ..]) if !refspecs.is_empty() => {
            let targets = refspecs
                .iter()
                .map(|refspec| refspec.rsplit([':', '+']).next().unwrap_or_default());
            targets.map(is_branch).max_by_key(|found| (*found == Some(true), found.is_none()))?
        }
        ("git", "push", _) if invocation.has_flag("--tags") => Some(false),
        ("git", ..) => is_branch("HEAD"),
        ("gh" | "glab", "pr" | "mr", _) => None,
        _ => {
            let outer = command.via.iter().flat_map(arguments);
            let mut words = arguments(invocation)
                .chain(outer)
                .chain(invocation.flags.iter().map(String::as_str))
                .chain([invocation.name.as_str()]);
            Some(words.any(|word| has_segment(word, name)))
        }
    }
}
