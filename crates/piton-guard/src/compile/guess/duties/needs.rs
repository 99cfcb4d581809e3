//! Makes checks of a step: what else counts as taking it, and which changes call for it again.
//!
//! A pause for a step that was taken another way is wrong, so much counts.

use super::changes;
use super::occasion::{DATABASE_ENDINGS, Occasion};
use super::steps::Step;
use super::trials::DRY_RUN;
use crate::check::{Access, Check, Paths, Policy, Suite, Target};
use crate::compile::guess::code;
use crate::compile::nouns::Aim;
use crate::conditions::Conditions;
use crate::invocation::Invocation;
use crate::judge;
use crate::tables::{Action, FileKind};

/// A linter or a formatter with one of these in its command reads more than source code.
const OTHER_FORMATS: [&str; 14] = [
    "md", "markdown", "doc", "yaml", "json", "toml", "action", "hado", "terraform", "tf", "tofu",
    "sql", "buf", "helm",
];

/// They test the work, so an all-in-one task does them too.
const VERIFYING: [Action; 5] =
    [Action::Lint, Action::Format, Action::TypeCheck, Action::Build, Action::RunAllChecks];
/// They prepare for the work, so no edit calls for them again.
const PREPARING: [Action; 5] =
    [Action::Pull, Action::Rebase, Action::BackUp, Action::CreateBranch, Action::Install];
/// They hand the work over, or put it to use.
const DELIVERING: [Action; 8] = [
    Action::Commit,
    Action::Push,
    Action::OpenPullRequest,
    Action::Merge,
    Action::Deploy,
    Action::Publish,
    Action::Tag,
    Action::RestartService,
];
/// They run all that the task `test` does.
const WIDER_TEST_TASKS: [&str; 7] =
    ["test:ci", "ci:test", "test:all", "test:full", "test:cov", "test:coverage", "test:race"];

/// Test suites that a run of "the tests" usually leaves out.
const SEPARATE_SUITES: [&str; 5] = ["e2e", "integration", "smoke", "acceptance", "bench"];

/// One check for each of the occasion's deadlines.
pub(super) fn checks(occasion: &Occasion, step: &Step) -> Vec<Check> {
    let finish = [Aim::loose(Target::Finish)];
    let deadlines = if occasion.deadlines.is_empty() { &finish } else { &occasion.deadlines[..] };
    let mut needs = step.ways.clone();
    let copies = if does(&step.ways[0], Action::BackUp) { copying(deadlines) } else { Vec::new() };
    for other in step.ways.iter().flat_map(other_ways).chain(copies) {
        if !needs.contains(&other) {
            needs.push(other);
        }
    }
    let check = |deadline: &Aim| {
        let target = unwrapped(&deadline.target);
        let changed = changed(occasion, step, &target);
        // Only a change in the session holds a turn.
        let is_never_due =
            target == Target::Finish && (changed.is_empty() || is_chore(&step.ways[0]));
        // `rsync -n` before `rsync`
        let is_same_action = is_case_of(&step.ways[0], &target);
        let is_trial = matches!(step.ways[0], Target::Argument(_))
            || (is_same_action && is_trial_of(&step.ways[0], &target));
        if is_never_due || (is_same_action && !is_trial) || (is_trial && target == Target::Finish) {
            return None;
        }
        let counts_unseen_changes =
            target != Target::Finish && occasion.changed.is_empty() && !changed.is_empty();
        let needs = if is_same_action { step.ways.clone() } else { needs.clone() };
        let except = if is_trial {
            needs.clone()
        } else if is_activating(&step.ways[0]) {
            in_environment()
        } else {
            Vec::new()
        };
        let when = Conditions { needs, changed, counts_unseen_changes, ..Conditions::default() };
        let naming = deadline.naming.clone();
        Some(Check { naming, except, when, ..Check::new(Policy::Deny, target) })
    };
    deadlines.iter().filter_map(check).collect()
}

/// True if `step` has a flag that `deadline` lacks.
fn is_trial_of(step: &Target, deadline: &Target) -> bool {
    step.words().iter().any(|word| word.starts_with('-') && !deadline.words().contains(word))
        && !does(step, Action::Commit)
        && !does(step, Action::Push)
}

/// A copy backs up a database file, or a file that is about to be changed.
fn copying(deadlines: &[Aim]) -> Vec<Target> {
    let named = deadlines.iter().filter_map(|aim| aim.target.pattern()).map(crate::path::file_name);
    named.chain(DATABASE_ENDINGS).map(|end| command(&["cp", &format!("*{end}")])).collect()
}

pub(super) fn does(step: &Target, action: Action) -> bool {
    is_case_of(step, &Target::Action(action))
}

pub(super) fn verifies(step: &Target) -> bool {
    !kinds_of(step).is_empty()
}

/// True for a command such as `git worktree add`, which has its own time in the work.
fn is_chore(step: &Target) -> bool {
    let is_git = step.words().first().is_some_and(|program| program == "git" || program == "gh");
    is_git && !does(step, Action::Commit) && !does(step, Action::Push)
}

/// Activating a Python environment.
pub(super) fn activating() -> Target {
    command(&["source", ".venv/bin/activate"])
}

fn is_activating(step: &Target) -> bool {
    step.words().iter().any(|word| word.ends_with("activate"))
}

/// Commands that run in a Python environment without its being activated.
fn in_environment() -> Vec<Target> {
    vec![Target::Mention(vec!["venv".into()]), Target::Action(Action::RunThroughProjectTools)]
}

fn changed(occasion: &Occasion, step: &Step, deadline: &Target) -> Vec<Target> {
    let way = &step.ways[0];
    let prepares = is_activating(way)
        || matches!(way, Target::Files(Access::Read, _))
        || PREPARING.iter().any(|&action| does(way, action));
    let delivers = *deadline == Target::Finish || DELIVERING.iter().any(|&it| does(deadline, it));
    if matches!(way, Target::Files(Access::Read, _)) {
        return Vec::new();
    }
    if !occasion.changed.is_empty() {
        return occasion.changed.clone();
    }
    if prepares || !delivers {
        return Vec::new();
    }
    let in_folder =
        step.folder.as_ref().map(|name| Paths::Pattern(format!("{}/", name.trim_end_matches('/'))));
    let tool = Invocation::parse(unwrapped(way).words());
    let language = changes::language_of(&tool.program).filter(|_| tool.script.is_none());
    let files = |paths| Target::Files(Access::Write, paths);
    let any = || {
        if reads_only_source(way) {
            Paths::Globs(code::source_files())
        } else {
            Paths::Kind(FileKind::Code)
        }
    };
    vec![in_folder.map(files).or(language).unwrap_or_else(|| files(any()))]
}

/// True for most linters and formatters.
fn reads_only_source(step: &Target) -> bool {
    let names_format = |word: &String| OTHER_FORMATS.iter().any(|it| word.contains(it));
    let tidies = |kind: &Target| matches!(kind, Target::Action(Action::Lint | Action::Format));
    kinds_of(step).iter().any(tidies) && !step.words().iter().any(names_format)
}

fn other_ways(way: &Target) -> Vec<Target> {
    let inner = unwrapped(way);
    if is_activating(way) {
        let others = [["source", "*activate"], [".", "*activate"], ["conda", "activate"]];
        return others.iter().map(|words| command(words)).chain(in_environment()).collect();
    }
    if *way == Target::Argument(DRY_RUN.into()) {
        // A dry run is no case of any command, so it is known by its word.
        let others = [["rsync", "-n"], ["terraform", "plan"], ["ansible-playbook", "--check"]];
        let word = Target::Mention(vec!["dry".into(), "dryrun".into()]);
        return others.iter().map(|words| command(words)).chain([word]).collect();
    }
    let (kinds, mut ways) = (kinds_of(&inner), Vec::new());
    if let Target::Command(words) = &inner {
        ways.push(inner.clone());
        let invocation = Invocation::parse(words);
        let task = invocation.operands.iter().find(|name| *name != "run");
        match task.filter(|_| invocation.is("tasks")) {
            // `test` is part of `test:unit`, which does not run them all.
            Some(task) if task == "test" => {
                ways.extend(WIDER_TEST_TASKS.map(|name| Target::Task(name.into())));
            }
            Some(task) => ways.push(Target::Task(task.clone())),
            // With other options it is much the same step.
            None => ways.push(Target::Command(without_options(words, !kinds.is_empty()))),
        }
        // `./check.sh` is also run as `bash check.sh`, and the other way round.
        if let Some(script) = &invocation.script {
            ways.push(command(&[&script.name]));
        }
    }
    if does(&inner, Action::Pull) || does(&inner, Action::Rebase) {
        ways.extend([Action::Pull, Action::Rebase].map(Target::Action));
    }
    if does(&inner, Action::BackUp) {
        ways.push(Target::Action(Action::BackUp));
    }
    let is_separate = kinds.iter().any(|kind| kind.suite_name().is_some());
    if !kinds.is_empty() && !is_separate {
        ways.push(Target::Action(Action::RunAllChecks));
    }
    // "The checks" are whichever the project has.
    if *way == Target::Action(Action::RunAllChecks) {
        ways.extend([Target::Tests(Suite::Any), Target::Action(Action::Lint)]);
    }
    [kinds, ways].concat()
}

/// The kinds of test that a step is, each as the target that any other way to do it matches.
fn kinds_of(step: &Target) -> Vec<Target> {
    let step = &unwrapped(step);
    if is_case_of(step, &Target::Tests(Suite::Any)) {
        let named = |name: &&str| Target::Tests(Suite::Named((*name).to_owned()));
        let separate = SEPARATE_SUITES.iter().map(named).find(|suite| is_case_of(step, suite));
        return vec![separate.unwrap_or(match step {
            Target::Tests(Suite::Any | Suite::Named(_)) => Target::Tests(Suite::Any),
            _ => Target::Tests(Suite::Whole),
        })];
    }
    VERIFYING.into_iter().find(|&it| does(step, it)).map(Target::Action).into_iter().collect()
}

/// The command up to its first option, and for a test of the work, up to its first path.
fn without_options(words: &[String], drops_paths: bool) -> Vec<String> {
    let is_kept =
        |word: &&String| !(word.starts_with('-') || drops_paths && word.contains(['.', '/']));
    let kept = 1 + words.iter().skip(1).take_while(is_kept).count();
    let is_too_general = kept == 1 && !drops_paths && Invocation::parse(words).is_known();
    if is_too_general { words.to_vec() } else { words[..kept.min(words.len())].to_vec() }
}

/// `pytest` for `uv run pytest` and `python -m pytest`.
fn unwrapped(target: &Target) -> Target {
    let wrapped = Invocation::parse(target.words()).wrapped;
    if wrapped.is_empty() { target.clone() } else { unwrapped(&Target::Command(wrapped)) }
}

fn command(words: &[&str]) -> Target {
    Target::Command(words.iter().map(|&word| word.to_owned()).collect())
}

fn is_case_of(narrow: &Target, wide: &Target) -> bool {
    // The typical command of one action may be a case of another, as a build is of a task.
    if matches!(narrow, Target::Action(_) | Target::Argument(_)) {
        return narrow == wide;
    }
    let [narrow, wide] = [narrow, wide].map(|it| Check::new(Policy::Deny, it.clone()));
    judge::is_about(&narrow, &wide)
}
