//! Whether a command is one that a check is about.

use fast_glob::glob_match;

use crate::guard::call::Surroundings;
use crate::guard::check::{Suite, Target};
use crate::guard::invocation::{Invocation, assignment};
use crate::guard::path::{self, UNKNOWN};
use crate::guard::shell::Command;
use crate::guard::tables::{ACTIONS, Entry};

/// Names that mean the same suite or environment.
const SYNONYMS: &[&[&str]] = &[
    &["e2e", "end-to-end", "playwright", "cypress"],
    &["integration", "integ"],
    &["bench", "benchmark", "benchmarks", "benches"],
    &["perf", "performance"],
    &["prod", "production", "prd"],
    &["staging", "stg"],
];
/// Options that name the tests to leave out.
const EXCLUDING: &[&str] = &[
    "--ignore", "--ignore-glob", "--deselect", "--exclude", "--exclude-group", "--skip", "-skip",
    "--grep-invert", "--testPathIgnorePatterns", "-x",
];
/// Tasks that work on tests without running them.
const CHORES: &[&str] =
    &["lint", "format", "fmt", "typecheck", "build", "compile", "clean", "list"];

pub(super) fn is_target(command: &Command, target: &Target) -> bool {
    let invocation = &command.invocation;
    let is_harmless = |flag: &str| {
        invocation.has_flag(flag)
            && !matches!(target, Target::Command(words) if words.iter().any(|word| word == flag))
    };
    let is_whole_program = matches!(target, Target::Command(words) if words.len() == 1);
    if is_harmless("--help")
        || (is_harmless("--version") && invocation.operands.is_empty())
        || (is_harmless("--dry-run") && !is_whole_program)
    {
        return false;
    }
    match target {
        Target::Command(words) => is_named_by(invocation, words),
        Target::Argument(argument) => has_argument(invocation, argument),
        Target::Action(name) => {
            ACTIONS.get(name).is_some_and(|action| performs(invocation, action))
        }
        Target::Task(name) => {
            let script = script_run_by(invocation);
            script.iter().chain([invocation]).flat_map(tasks).any(|task| has_segment(task, name))
        }
        Target::Tests(suite) => runs_tests(invocation, suite),
        Target::Files(..) | Target::Tool(_) => false,
    }
}

/// Whether it has all that a rule's own command has.
fn is_named_by(invocation: &Invocation, words: &[String]) -> bool {
    let wanted = Invocation::parse(words);
    // `python3` is a `python`, but not the other way round.
    let is_program = wanted.program == invocation.program
        && (wanted.name == wanted.program
            || wanted.name == invocation.name
            || wanted.program == "docker");
    let is_unknown = invocation.program.contains(UNKNOWN) && !wanted.operands.is_empty();
    if !is_program && !is_unknown {
        return script_run_by(invocation).is_some_and(|script| is_named_by(&script, words));
    }
    let has_value = |(option, value): &(String, String)| {
        invocation.values.iter().any(|(given, is)| given == option && is_like(value, is))
    };
    let has_flag = |flag: &String| flag == "--" || invocation.has_flag(flag);
    let operands: Vec<&str> = wanted.operands.iter().map(String::as_str).collect();
    let wraps = wanted.wrapped.is_empty()
        || is_named_by(&Invocation::parse(&invocation.wrapped), &wanted.wrapped);
    wanted.flags.iter().all(has_flag)
        && wanted.values.iter().all(has_value)
        && has_operands(invocation, &operands, is_like)
        && wraps
}

fn is_like(pattern: &str, word: &str) -> bool {
    let tidy = |text: &str| {
        if text.len() > 1 {
            text.trim_start_matches("./").trim_end_matches('/').to_owned()
        } else {
            text.to_owned()
        }
    };
    tidy(pattern) == tidy(word)
        || (pattern.len() > 2 && pattern.contains('*') && matches_text(pattern, word))
}

/// A glob in which `*` also matches slashes.
fn matches_text(glob: &str, text: &str) -> bool {
    text.len() <= 4096 && glob_match(glob.replace('/', "\u{1}"), text.replace('/', "\u{1}"))
}

/// Whether the first operand is the subcommand, and the others follow in order.
fn has_operands(
    invocation: &Invocation,
    wanted: &[&str],
    matches: impl Fn(&str, &str) -> bool,
) -> bool {
    let Some((first, others)) = wanted.split_first() else { return true };
    // Where options are not known, their values pass for operands. Programs without subcommands,
    // and those that take several tasks, have no first place.
    let is_free = invocation.field("files").next().is_some() && invocation.program != "git"
        || (invocation.is("tasks") && !invocation.is("scripts"));
    let skipped = match invocation.subcommand() {
        _ if is_free => usize::MAX,
        "workspace" => 2,
        _ if invocation.is_known() => 0,
        _ => invocation.flags.len(),
    };
    let mut operands = invocation.operands.iter();
    operands.by_ref().take(skipped.saturating_add(1)).any(|operand| matches(first, operand))
        && others.iter().all(|wanted| operands.any(|operand| matches(wanted, operand)))
}

/// `bash scripts/deploy.sh prod` as `deploy.sh prod`.
pub(in crate::guard) fn script_run_by(invocation: &Invocation) -> Option<Invocation> {
    let runs_file =
        invocation.is("script") && !invocation.has_flag("-c") && !invocation.has_flag("-n");
    let mut script = (runs_file && !invocation.operands.is_empty())
        .then(|| Invocation::parse(&invocation.operands))?;
    script.flags.clone_from(&invocation.flags);
    (!script.is("script")).then_some(script)
}

fn has_argument(invocation: &Invocation, argument: &str) -> bool {
    if invocation.is("text") {
        return false;
    }
    if let Some((name, value)) = assignment(argument).or(argument.split_once('=')) {
        return invocation.values.iter().any(|(given, is)| given == name && is == value);
    }
    if argument.starts_with('-') {
        let wanted = Invocation::parse(&[
            invocation.name.clone(),
            invocation.subcommand().to_owned(),
            argument.to_owned(),
        ]);
        return !wanted.flags.is_empty()
            && wanted.flags.iter().all(|flag| invocation.has_flag(flag));
    }
    let is_host = |word: &str| {
        word.split(['/', '@', ':', '=']).any(|part| part.eq_ignore_ascii_case(argument))
    };
    !["git", "gh"].contains(&invocation.program.as_str()) && arguments(invocation).any(is_host)
}

fn arguments(invocation: &Invocation) -> impl Iterator<Item = &str> {
    invocation
        .operands
        .iter()
        .chain(invocation.values.iter().map(|(_, value)| value))
        .map(String::as_str)
}

pub(in crate::guard) fn performs(invocation: &Invocation, action: Entry) -> bool {
    let script = script_run_by(invocation);
    action.values("runs").any(|pattern| {
        fits(invocation, pattern) || script.as_ref().is_some_and(|script| fits(script, pattern))
    }) || action
        .values("includes")
        .filter_map(|name| ACTIONS.get(name))
        .any(|case| performs(invocation, case))
}

/// Matches a `runs` pattern of `tables/actions.txt`.
fn fits(invocation: &Invocation, pattern: &str) -> bool {
    if let Some(names) = pattern.strip_prefix("task:") {
        let is_it = |task: &str| {
            names.split('|').any(|name| has_segment(task, name))
                && !["check", "status", "dry", "test"].iter().any(|word| has_segment(task, word))
        };
        return tasks(invocation).any(is_it);
    }
    let mut words = pattern.split_whitespace();
    if !words
        .next()
        .is_some_and(|programs| programs.split('|').any(|program| program == invocation.program))
    {
        return false;
    }
    let matches = |choices: &str, word: &str| match choices {
        "PACKAGE" => !word.starts_with(['.', '/']) && word != "all",
        _ => choices.split('|').any(|choice| matches_text(choice, &word.to_lowercase())),
    };
    let is_given = |choices: &str| {
        invocation.flags.iter().any(|flag| choices.split('|').any(|choice| choice == flag))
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

/// The names of the scripts or build targets that it runs.
fn tasks(invocation: &Invocation) -> impl Iterator<Item = &str> {
    let is_script_file = !invocation.is_known()
        && [".sh", ".py", ".js", ".ts", ".mjs", ".rb"]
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
    named.chain(is_script_file.then_some(invocation.name.as_str()))
}

/// Whether `name`, or a synonym, is one of the words in `test:e2e`, `tests/e2e` or `e2eTest`.
pub(super) fn has_segment(text: &str, name: &str) -> bool {
    let mut spaced = String::from(" ");
    for (before, character) in std::iter::once(' ').chain(text.chars()).zip(text.chars()).take(4096)
    {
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

/// Whether it could run tests or a task at all, which is all that a lookup needs to know.
pub(super) fn may_run_task(invocation: &Invocation) -> bool {
    invocation.is("tests")
        || invocation.is("script")
        || invocation.subcommand() == "test"
        || tasks(invocation).next().is_some()
}

fn runs_tests(invocation: &Invocation, suite: &Suite) -> bool {
    if let Some(script) = script_run_by(invocation) {
        return runs_tests(&script, suite);
    }
    if ["--list", "-list", "--collect-only", "--co", "--listTests", "--no-run"]
        .iter()
        .any(|flag| invocation.has_flag(flag))
    {
        return false;
    }
    let is_chore = |task: &&str| CHORES.iter().any(|chore| has_segment(task, chore));
    let tasks: Vec<&str> = tasks(invocation).filter(|task| !is_chore(task)).collect();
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

/// Whether it acts on the branch, environment or package `name`; `None` if that cannot be told.
pub(super) fn names(
    command: &Command,
    name: &str,
    surroundings: &dyn Surroundings,
) -> Option<bool> {
    let invocation = &command.invocation;
    let current = || command.branch.clone().or_else(|| surroundings.branch_in(&command.folder));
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
