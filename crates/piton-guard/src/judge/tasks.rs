//! The scripts, build targets and tests that a command runs.

use super::naming::has_segment;
use crate::check::Suite;
use crate::invocation::Invocation;
use crate::path;

/// Options that name the tests to leave out.
const EXCLUDING: &[&str] = &[
    "--ignore", "--ignore-glob", "--deselect", "--exclude", "--exclude-group", "--skip", "-skip",
    "--grep-invert", "--testPathIgnorePatterns", "-x",
];
/// Tasks that work on tests without running them.
const CHORES: &[&str] =
    &["lint", "format", "fmt", "typecheck", "build", "compile", "clean", "list"];

/// The names of the scripts or build targets that a command runs.
pub(super) fn names(invocation: &Invocation) -> impl Iterator<Item = &str> {
    let is_script_file = !invocation.is_known()
        && [".sh", ".py", ".js", ".ts", ".mjs", ".rb", ".ps1", ".cmd", ".bat"]
            .iter()
            .any(|end| invocation.name.ends_with(end));
    let (skipped, count) = match invocation.subcommand() {
        _ if !invocation.is("tasks") => (0, 0),
        "workspace" => (2, 1),
        "require" | "remove" => (0, 0),
        _ if invocation.is("scripts") => (0, 1),
        _ => (0, usize::MAX),
    };
    let named = invocation.operands.iter().skip(skipped).take(count).map(String::as_str);
    named.chain(if is_script_file { Some(invocation.name.as_str()) } else { None })
}

/// True if the command could run any test or task, which is all that a lookup needs to know.
pub(super) fn may_run_one(invocation: &Invocation) -> bool {
    invocation.is("tests")
        || invocation.is("script")
        || invocation.subcommand() == "test"
        || names(invocation).next().is_some()
}

pub(super) fn runs_tests(invocation: &Invocation, suite: &Suite) -> bool {
    if ["--list", "-list", "--collect-only", "--co", "--listTests", "--no-run"]
        .iter()
        .any(|flag| invocation.has_flag(flag))
    {
        return false;
    }
    let is_chore = |task: &&str| CHORES.iter().any(|chore| has_segment(task, chore));
    let tasks: Vec<&str> = names(invocation).filter(|task| !is_chore(task)).collect();
    let is_test_task =
        |task: &&str| ["test", "tests", "e2e", "spec"].iter().any(|word| has_segment(task, word));
    let is_manager = invocation.name == "manage.py" && invocation.subcommand() == "test";
    let is_runner = invocation.is("tests") || is_manager || tasks.iter().any(is_test_task);
    match suite {
        Suite::Any => is_runner,
        Suite::Whole => {
            let is_whole = |word: &str| {
                ["test", "tests", "run", "all", "test:all", "test-all", "...", "."]
                    .contains(&path::file_name(word))
            };
            let narrows = [
                "-k", "-m", "-t", "-g", "-p", "-run", "--package", "--test", "--tests", "--lib",
                "--filter", "--grep", "--lf", "--changed", "--onlyChanged", "-w", "--workspace",
            ];
            let is_narrowed = narrows.iter().any(|flag| {
                invocation.has_flag(flag)
                    && !(invocation.program == "cargo" && *flag == "--workspace")
            });
            is_runner
                && !is_narrowed
                && invocation.operands.iter().all(|word| is_whole(word))
                && (!invocation.name.contains('.') || is_manager)
        }
        Suite::Named(name) => {
            let selects = |(option, value): &&(String, String)| {
                !EXCLUDING.contains(&option.as_str())
                    && !value.contains("not ")
                    && !value.starts_with(['!', '~'])
            };
            let is_excluded = |operand: &str| {
                invocation.is("scripts")
                    && EXCLUDING.iter().any(|flag| invocation.has_flag(flag))
                    && !tasks.contains(&operand)
            };
            let mut words = (invocation.operands.iter().filter(|operand| !is_excluded(operand)))
                .chain(invocation.values.iter().filter(selects).map(|(_, value)| value))
                .chain(
                    invocation
                        .flags
                        .iter()
                        .filter(|flag| !flag.starts_with("--no") && !flag.starts_with("--skip")),
                )
                .chain([&invocation.name]);
            tasks.iter().any(|task| has_segment(task, name))
                || (is_runner && words.any(|word| has_segment(word, name)))
        }
    }
}
