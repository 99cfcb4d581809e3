//! Decides whether a tool call violates a check.

mod actions;
mod commands;
mod compare;
mod conditions;
mod duty;
mod files;
mod git_hooks;
mod keys;
mod manifest;
mod matcher;
mod mention;
mod naming;
mod operation;
mod scripts;
mod statements;
mod tasks;
mod unread;

pub(super) use compare::typical_command;
pub use compare::{covers, is_about};
pub use duty::{History, SkippedStep, find_skipped_step, waives};
pub use git_hooks::is_done_by_git_hook;
pub use keys::CheckKeys;
pub(super) use manifest::is_manifest;
use matcher::TargetMatcher;
use operation::Operation;

use crate::call::ToolCall;
use crate::check::{Check, Policy};
use crate::file_system::FileSystem;

/// A check with the folder that its paths start from.
#[derive(Clone, Copy, Debug)]
pub struct AnchoredCheck<'a> {
    pub check: &'a Check,
    /// An absolute path.
    pub folder: &'a str,
}

/// What happens to a call that violates a check. The stricter verdict sorts higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The call is denied once, and runs if the agent repeats it.
    Pause,
    /// The user decides.
    Ask,
    /// The call does not run.
    Deny,
}

impl Verdict {
    /// The name in JSON output and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pause => "pause",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// How a call breaks a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub verdict: Verdict,
    /// False if the call could not be analysed, and so only may violate the check.
    pub is_sure: bool,
    /// What the call does, such as "run `npm install`", with secrets masked.
    pub operation: String,
}

/// Finds an operation of the call that violates `rule` and that none of `permits` covers. For
/// a duty, [`find_skipped_step`] must then find its step missing.
pub fn find_violation(
    call: &ToolCall,
    rule: AnchoredCheck<'_>,
    permits: &[AnchoredCheck<'_>],
    fs: &dyn FileSystem,
) -> Option<Violation> {
    if rule.check.is_erased() {
        return None;
    }
    violation_by_operation(call, rule, permits, fs).or_else(|| {
        let is_permitted = || permits.iter().any(|permit| covers(permit.check, rule.check));
        let is_plain = rule.check.when.is_empty() && !rule.check.is_guess;
        if !is_plain || !unread::could_concern(&call.unread, &rule.check.target) || is_permitted() {
            return None;
        }
        let operation = format!("involve {}", rule.check.target);
        Some(Violation { verdict: Verdict::Pause, is_sure: false, operation })
    })
}

fn violation_by_operation(
    call: &ToolCall,
    rule: AnchoredCheck<'_>,
    permits: &[AnchoredCheck<'_>],
    fs: &dyn FileSystem,
) -> Option<Violation> {
    let forbidden = TargetMatcher::of(rule, fs);
    let commands =
        call.commands.iter().map(|(command, is_sure)| (Operation::Command(command), *is_sure));
    let files = call.files.iter().map(|file| (Operation::File(file), file.is_sure));
    let whole = if call.is_finish { Operation::Finish } else { Operation::Tool(&call.tool) };
    let operations = commands.chain(files).chain([(whole, true)]);
    let mut hits = operations
        .filter_map(|(operation, is_sure)| {
            Some((operation, forbidden.matches(operation)? && is_sure))
        })
        .filter(|&(operation, _)| conditions::hold(&rule.check.when, operation, call, fs))
        .peekable();
    hits.peek()?;

    let exceptions =
        rule.check.except.iter().map(|target| TargetMatcher::new(target, &[], rule.folder, fs));
    let permitted = permits.iter().filter(|permit| is_about(permit.check, rule.check));
    let free: Vec<TargetMatcher<'_>> =
        exceptions.chain(permitted.map(|&permit| TargetMatcher::of(permit, fs))).collect();
    let mut hits =
        hits.filter(|&(operation, _)| !free.iter().any(|matcher| matcher.frees(operation)));
    let first = hits.next()?;
    let (operation, is_sure) =
        if first.1 { first } else { hits.find(|&(_, is_sure)| is_sure).unwrap_or(first) };
    Some(Violation {
        verdict: match rule.check.policy {
            _ if rule.check.is_guess || !is_sure => Verdict::Pause,
            Policy::Deny => Verdict::Deny,
            Policy::Ask | Policy::Permit | Policy::Trust => Verdict::Ask,
        },
        is_sure,
        operation: operation
            .describe(fs.root(), conditions::added_line(&rule.check.when, operation, call, fs)),
    })
}
