//! Whether a duty's step was skipped, going by what the session has done.

use std::cell::LazyCell;

use piton_text::Globs;

use super::matcher::TargetMatcher;
use super::operation::Operation;
use super::scripts::ProjectTasks;
use super::{AnchoredCheck, compare};
use crate::call::{FileEffect, FileUse, ToolCall};
use crate::check::{Access, Check, Paths, Suite, Target};
use crate::conditions::any_of;
use crate::file_system::FileSystem;
use crate::invocation::Invocation;
use crate::path;
use crate::shell::ShellCommand;
use crate::step::{PastStep, Step};
use crate::tables::{Action, FileKind};

/// Changing these calls for no step, unless the rule names them.
const SIDE_FILES: &str = "/docs/,/doc/,/logs/,/tmp/,*.tmp,*.bak,*.orig,*.pid,*.db,*.sqlite,\
    *.sqlite3,*.*-shm,*.*-wal,*.*-journal";

/// A step that a duty asks for and that has not been taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkippedStep {
    /// Such as "running `npm test`". Empty if the check names only a change.
    pub needed: String,
    /// The last change that calls for the step, with its time.
    pub change: Option<(Step, i64)>,
    /// True if the step was taken since, and failed.
    pub has_failed: bool,
}

/// A session's steps, oldest first, made ready for matching.
#[derive(Debug)]
pub struct History(Vec<(PastStep, Subject)>);

#[derive(Debug)]
enum Subject {
    File(FileUse),
    Command(Box<ShellCommand>),
    Tool(String),
}

impl History {
    pub fn new(steps: Vec<PastStep>, fs: &dyn FileSystem) -> Self {
        let file =
            |effect, name: &str| Subject::File(FileUse::of(effect, path::join(fs.root(), name)));
        let prepare = |past: PastStep| {
            let subject = match &past.step {
                Step::Write(name) => file(FileEffect::Edit, name),
                Step::Read(name) => file(FileEffect::Read, name),
                Step::Tool(name) => Subject::Tool(name.clone()),
                Step::Run(words) => Subject::Command(Box::new(ShellCommand {
                    invocation: Invocation::parse(words),
                    words: words.clone(),
                    folder: fs.root().to_owned(),
                    ..ShellCommand::default()
                })),
            };
            (past, subject)
        };
        Self(steps.into_iter().map(prepare).collect())
    }

    /// When the session last changed a file.
    pub fn last_write_at(&self) -> Option<i64> {
        self.0
            .iter()
            .rfind(|(past, _)| matches!(past.step, Step::Write(_)))
            .map(|(past, _)| past.at)
    }

    /// The files that the session has changed.
    pub fn changed_paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(past, _)| match &past.step {
            Step::Write(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl Subject {
    fn operation(&self) -> Operation<'_> {
        match self {
            Self::File(file) => Operation::File(file),
            Self::Command(command) => Operation::Command(command),
            Self::Tool(name) => Operation::Tool(name),
        }
    }
}

/// Finds what `duty` asks for and the session has not done, for a call that matches its target. The
/// call is made at time `now`, and what it does before that target counts too. Only changes to the
/// files that `is_in_scope` accepts call for the step.
pub fn find_skipped_step(
    call: &ToolCall,
    duty: AnchoredCheck<'_>,
    (history, now): (&History, i64),
    is_in_scope: &dyn Fn(&str) -> bool,
    fs: &dyn FileSystem,
) -> Option<SkippedStep> {
    let when = &duty.check.when;
    let trigger = TargetMatcher::of(duty, fs);
    let steps = Vec::from_iter(history.0.iter().chain(own_steps(call, duty, &trigger, now, fs)));
    let [needs, changes] = [&when.needs, &when.changed].map(|targets| {
        Vec::from_iter(targets.iter().map(|it| TargetMatcher::new(it, &[], duty.folder, fs)))
    });
    let is_one_of = |matchers: &[TargetMatcher<'_>], subject: &Subject| {
        matchers.iter().any(|matcher| matcher.matches(subject.operation()).is_some())
    };

    let is_of_any_code =
        when.changed == [Target::Files(Access::Write, Paths::Kind(FileKind::Code))];
    let side_files = LazyCell::new(|| side_files(fs).matcher());
    let counts = |name: &str| {
        let is_idle = is_of_any_code && (side_files.matches(name) || was_folder(name, fs));
        is_in_scope(name) && !is_idle
    };
    let last_change = steps.iter().rposition(|(past, subject)| {
        !past.has_failed
            && is_one_of(&changes, subject)
            && !is_one_of(&needs, subject)
            && !matches!(&past.step, Step::Write(name) if !counts(name))
    });
    if last_change.is_none() && !changes.is_empty() {
        let has_changes = steps.iter().any(|(past, _)| matches!(past.step, Step::Write(_)));
        // Commits that an earlier session made were its to test.
        let only_sends = [Action::Push, Action::OpenPullRequest]
            .map(Target::Action)
            .contains(&duty.check.target);
        let commit = Target::Action(Action::Commit);
        let commits = [TargetMatcher::new(&commit, &[], duty.folder, fs)];
        let is_old_work = only_sends && !steps.iter().any(|(_, it)| is_one_of(&commits, it));
        if has_changes || is_old_work || !when.counts_unseen_changes {
            return None;
        }
    }
    let (before, after) = steps.split_at(last_change.map_or(0, |at| at + 1));
    if after.iter().rev().any(|(past, subject)| !past.has_failed && is_one_of(&needs, subject)) {
        return None;
    }
    // A changelog may be written before the change that it describes, but not before the last commit.
    let mut same_work = before
        .iter()
        .rev()
        .take_while(|(past, subject)| past.has_failed || !is_trigger(&trigger, subject));
    let is_written = same_work
        .any(|(past, subject)| matches!(past.step, Step::Write(_)) && is_one_of(&needs, subject));
    if is_written {
        return None;
    }
    let tasks = ProjectTasks::new(fs);
    let bodies = script_bodies(&when.needs, &tasks);
    let bodies =
        Vec::from_iter(bodies.iter().map(|it| TargetMatcher::new(it, &[], duty.folder, fs)));
    let runs_step = |subject: &Subject| {
        let Subject::Command(command) = subject else { return false };
        let inner = tasks.all_commands_of(&command.words);
        let mut inner = inner.into_iter().map(|it| Subject::Command(Box::new(it)));
        is_one_of(&bodies, subject) || inner.any(|it| is_one_of(&needs, &it))
    };
    let tries =
        Vec::from_iter(after.iter().filter(|(_, it)| is_one_of(&needs, it) || runs_step(it)));
    if tries.iter().any(|(past, _)| !past.has_failed) {
        return None;
    }
    Some(SkippedStep {
        needed: any_of(&when.needs[..when.needs.len().min(1)]),
        change: before.last().map(|(past, _)| (past.step.clone(), past.at)),
        has_failed: !tries.is_empty(),
    })
}

/// What is no part of the code: [`SIDE_FILES`], and what the top `.gitignore` lists.
fn side_files(fs: &dyn FileSystem) -> Globs {
    let ignored = fs.setup_file(".gitignore").unwrap_or_default();
    let ignored = ignored.lines().filter(|line| !line.starts_with('#'));
    Globs::parse(&Vec::from_iter(ignored.chain([SIDE_FILES])).join("\n"))
}

/// A path without an extension that is gone is taken for a folder.
fn was_folder(name: &str, fs: &dyn FileSystem) -> bool {
    let whole = path::join(fs.root(), name);
    !path::file_name(name).contains('.') && (fs.is_folder(&whole) || !fs.exists(&whole))
}

/// For each needed script that is a single command, that command.
fn script_bodies(needs: &[Target], tasks: &ProjectTasks<'_>) -> Vec<Target> {
    // Any run of the whole suite counts already, and the command would match a part of it too.
    if needs.contains(&Target::Tests(Suite::Whole)) {
        return Vec::new();
    }
    let body = |need: &Target| match tasks.commands_of(need.words()).as_slice() {
        [only] => Some(Target::Command(only.words.clone())),
        _ => None,
    };
    needs.iter().filter_map(body).collect()
}

fn is_trigger(trigger: &TargetMatcher<'_>, subject: &Subject) -> bool {
    matches!(subject, Subject::Command(_)) && trigger.matches(subject.operation()).is_some()
}

/// The steps of `npm test && git commit` that come before the commit.
fn own_steps<'c>(
    call: &'c ToolCall,
    duty: AnchoredCheck<'_>,
    trigger: &TargetMatcher<'_>,
    at: i64,
    fs: &dyn FileSystem,
) -> Vec<&'c (PastStep, Subject)> {
    let all = call.own_steps.get_or_init(|| {
        let steps = call.steps(true, fs).into_iter();
        History::new(steps.map(|step| PastStep { step, at, has_failed: false }).collect(), fs)
    });
    let matches =
        |matcher: &TargetMatcher<'_>, it: &Subject| matcher.matches(it.operation()).is_some();
    let free = duty.check.except.iter().map(|it| TargetMatcher::new(it, &[], duty.folder, fs));
    let free = Vec::from_iter(free);
    let is_due = |it: &Subject| matches(trigger, it) && !free.iter().any(|free| matches(free, it));
    // A call does not show whether its changes come before its commands.
    let own =
        all.0.iter().filter(|(_, it)| !(matches!(it, Subject::File(_)) && matches(trigger, it)));
    own.take_while(|(_, it)| !is_due(it)).collect()
}

/// True if `ban` forbids a step that `duty` asks for, as "skip the tests" does. A ban on some of
/// the ways to take it, such as "no e2e tests", leaves the duty in force.
pub fn waives(ban: &Check, duty: &Check) -> bool {
    let as_check = |target: &Target| Check::new(ban.policy, target.clone());
    let is_banned = |step: &Target| match (step, &ban.target) {
        (_, Target::Files(Access::Write, Paths::All)) => false,
        (Target::Tests(Suite::Any), Target::Tests(Suite::Whole)) => false,
        _ => compare::is_about(&as_check(step), ban),
    };
    // An all-in-one task runs the tests too.
    let all_checks = as_check(&Target::Action(Action::RunAllChecks));
    let is_all_checks = |step: &Target| compare::is_about(&as_check(step), &all_checks);
    let skips_tests = ban.target == Target::Tests(Suite::Any);
    let needs = &duty.when.needs;
    ban.stops()
        && ban.when.is_empty()
        && (needs.iter().any(is_banned)
            || (skips_tests && needs.first().is_some_and(is_all_checks)))
}
