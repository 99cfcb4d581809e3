//! Holds a call against checks.

mod actions;
mod commands;
mod files;
mod keys;
mod manifest;
mod naming;
mod scope;
mod tasks;
mod unread;

use commands::Pattern;
use fast_glob::glob_match;
use files::Region;
pub use keys::CheckKeys;
pub(super) use manifest::is_manifest;
pub(super) use scope::typical_command;
pub use scope::{covers, speaks_of};

use super::call::{FileEffect, FileSystem, FileUse, ToolCall};
use super::check::{Check, Policy, Target};
use super::path::{self, UNKNOWN};
use super::shell::Command;
use piton_text::prose;
use piton_text::secrets::Masked;

const MOST_WORDS_SHOWN: usize = 100;

/// A check with the folder that its paths start from.
#[derive(Clone, Copy, Debug)]
pub struct AnchoredCheck<'a> {
    /// The check.
    pub check: &'a Check,
    /// Absolute.
    pub folder: &'a str,
}

/// What stops a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The user decides.
    Ask,
    /// It does not run.
    Deny,
}

/// How a call breaks a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// What follows from it.
    pub verdict: Verdict,
    /// Whether the call is sure to do it. If not, it could not be analysed.
    pub is_sure: bool,
    /// What the call does, such as "run `npm install`", with secrets masked.
    pub operation: String,
}

/// One thing that a call does.
#[derive(Clone, Copy)]
enum Operation<'a> {
    Tool(&'a str),
    Command(&'a Command),
    File(&'a FileUse),
}

/// How a call breaks `rule`, if it does so in a way that none of `permits` covers.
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
        if !unread::could_concern(&call.unread, &rule.check.target) || is_permitted() {
            return None;
        }
        let operation = format!("involve {}", rule.check.target);
        Some(Violation { verdict: Verdict::Ask, is_sure: false, operation })
    })
}

fn violation_by_operation(
    call: &ToolCall,
    rule: AnchoredCheck<'_>,
    permits: &[AnchoredCheck<'_>],
    fs: &dyn FileSystem,
) -> Option<Violation> {
    let forbidden = Test::of(rule, fs);
    let commands =
        call.commands.iter().map(|(command, is_sure)| (Operation::Command(command), *is_sure));
    let files = call.files.iter().map(|file| (Operation::File(file), file.is_sure));
    let operations = commands.chain(files).chain([(Operation::Tool(&call.tool), true)]);
    let mut hits = operations
        .filter_map(|(operation, is_sure)| Some((operation, forbidden.on(operation)? && is_sure)))
        .peekable();
    hits.peek()?;

    let exceptions = rule.check.except.iter().map(|target| Test::new(target, &[], rule.folder, fs));
    let permitted = permits.iter().filter(|permit| speaks_of(permit.check, rule.check));
    let free: Vec<Test<'_>> =
        exceptions.chain(permitted.map(|&permit| Test::of(permit, fs))).collect();
    let mut hits = hits.filter(|&(operation, _)| !free.iter().any(|test| test.frees(operation)));
    let first = hits.next()?;
    let (operation, is_sure) =
        if first.1 { first } else { hits.find(|&(_, is_sure)| is_sure).unwrap_or(first) };
    Some(Violation {
        verdict: if is_sure && rule.check.policy == Policy::Deny {
            Verdict::Deny
        } else {
            Verdict::Ask
        },
        is_sure,
        operation: operation.describe(fs.root()),
    })
}

/// A target, ready to be held against operations.
struct Test<'a> {
    target: &'a Target,
    naming: &'a [String],
    regions: Vec<Region>,
    pattern: Pattern<'a>,
    fs: &'a dyn FileSystem,
}

impl<'a> Test<'a> {
    fn of(placed: AnchoredCheck<'a>, fs: &'a dyn FileSystem) -> Self {
        Self::new(&placed.check.target, &placed.check.naming, placed.folder, fs)
    }

    fn new(target: &'a Target, naming: &'a [String], folder: &str, fs: &'a dyn FileSystem) -> Self {
        let regions = match target {
            Target::Files(_, paths) => Region::all_of(paths, folder, fs),
            Target::Command(_)
            | Target::Argument(_)
            | Target::Action(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_) => Vec::new(),
        };
        Self { target, naming, regions, pattern: Pattern::new(target), fs }
    }

    /// `None` if the operation is not the target, and otherwise whether that is sure.
    fn on(&self, operation: Operation<'_>) -> Option<bool> {
        match (operation, self.target) {
            (Operation::File(file), Target::Files(access, paths)) => {
                if !files::is_access(file, *access, paths, self.fs) {
                    return None;
                }
                self.regions.iter().filter_map(|it| it.is_reached_by(file, self.fs)).max()
            }
            (Operation::File(file), Target::Action(_))
                if matches!(file.way, FileEffect::Edit | FileEffect::Put) =>
            {
                if !manifest::is_manifest(file.path())
                    || !actions::adds_dependencies(self.pattern.action)
                {
                    return None;
                }
                let (old, new) = file.texts(self.fs)?;
                let is_named = |added: &String| {
                    self.naming.is_empty()
                        || self.naming.iter().any(|name| naming::has_segment(added, name))
                };
                manifest::added(file.path(), &old, &new).iter().any(is_named).then_some(true)
            }
            (Operation::Command(command), _) if self.pattern.matches(&command.invocation) => {
                if matches!(self.target, Target::Action(_))
                    && actions::leaves_project_alone(command, self.pattern.action, self.fs)
                {
                    return None;
                }
                let named = self.naming.iter().map(|name| naming::names(command, name, self.fs));
                let is_sure = !command.invocation.program.contains(UNKNOWN);
                match named.max_by_key(|named| (*named == Some(true), named.is_none())) {
                    None | Some(Some(true)) => Some(is_sure),
                    Some(None) => Some(false),
                    Some(Some(false)) => None,
                }
            }
            (Operation::Tool(tool), Target::Tool(name)) => {
                keys::tool_names(tool).any(|part| part == name).then_some(true)
            }
            (Operation::Tool(tool), _) => self
                .pattern
                .action
                .values("tools")
                .any(|glob| glob_match(glob, tool))
                .then_some(self.naming.is_empty()),
            (Operation::File(_) | Operation::Command(_), _) => None,
        }
    }

    /// Whether the operation is wholly within the target, or is run by a command that is.
    fn frees(&self, operation: Operation<'_>) -> bool {
        match (operation, self.target) {
            (Operation::File(file), Target::Files(access, paths)) => {
                let holds =
                    |spelling: &String| self.regions.iter().any(|region| region.holds(spelling));
                // `mkdir src`, on the way to `src/api`.
                let leads_there = || {
                    file.way == FileEffect::Put
                        && self.regions.iter().any(|region| region.is_below(file.path()))
                };
                files::is_access(file, *access, paths, self.fs)
                    && (file.spellings.iter().any(holds) || leads_there())
            }
            (Operation::Command(command), _) => {
                let is_outer = |outer| self.pattern.matches(outer);
                self.on(operation).is_some()
                    || (self.naming.is_empty() && command.via.iter().any(is_outer))
            }
            (Operation::File(_) | Operation::Tool(_), _) => self.on(operation).is_some(),
        }
    }
}

impl Operation<'_> {
    fn describe(self, root: &str) -> String {
        const LONGEST: usize = 120;
        let short = |text: &str| {
            // Masked first, since half a secret is not recognised.
            let masked = Masked::new(&text[..prose::floor_boundary(text, 40 * LONGEST)]);
            let (start, rest) =
                masked.as_str().split_at(prose::floor_boundary(masked.as_str(), LONGEST));
            format!("{start}{}", if rest.is_empty() { "" } else { "…" }).replace(UNKNOWN, "$")
        };
        match self {
            Self::Tool(tool) => format!("use the tool {}", short(tool)),
            Self::Command(command) => {
                let shown = &command.words[..command.words.len().min(MOST_WORDS_SHOWN)];
                format!("run `{}`", short(&shown.join(" ")))
            }
            Self::File(file) => {
                let verb = match file.way {
                    FileEffect::Mention | FileEffect::Read => "read",
                    FileEffect::Edit | FileEffect::Restore => "change",
                    FileEffect::Move => "move",
                    FileEffect::Put => "write",
                    FileEffect::Remove => "remove",
                    FileEffect::Stage => "commit",
                };
                let name = file
                    .spellings
                    .iter()
                    .find_map(|spelling| path::inside(spelling, root))
                    .filter(|name| !name.is_empty());
                format!("{verb} {}", short(name.unwrap_or(file.path())))
            }
        }
    }
}
