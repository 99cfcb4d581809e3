//! Matches one target against the operations of a call.

use fast_glob::glob_match;

use super::commands::CommandMatcher;
use super::files::{self, FileSet};
use super::operation::Operation;
use super::{AnchoredCheck, actions, keys, manifest, mention, naming};
use crate::call::FileEffect;
use crate::check::Target;
use crate::file_system::FileSystem;
use crate::path::UNKNOWN;

/// A target, prepared for matching against the operations of a call.
pub(super) struct TargetMatcher<'a> {
    target: &'a Target,
    naming: &'a [String],
    file_sets: Vec<FileSet>,
    pattern: CommandMatcher<'a>,
    fs: &'a dyn FileSystem,
}

impl<'a> TargetMatcher<'a> {
    pub(super) fn of(placed: AnchoredCheck<'a>, fs: &'a dyn FileSystem) -> Self {
        Self::new(&placed.check.target, &placed.check.naming, placed.folder, fs)
    }

    pub(super) fn new(
        target: &'a Target,
        naming: &'a [String],
        folder: &str,
        fs: &'a dyn FileSystem,
    ) -> Self {
        let file_sets = match target {
            Target::Files(_, paths) => FileSet::all_of(paths, folder, fs),
            Target::Command(_)
            | Target::Argument(_)
            | Target::Action(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Mention(_)
            | Target::Finish => Vec::new(),
        };
        Self { target, naming, file_sets, pattern: CommandMatcher::new(target), fs }
    }

    /// Returns `None` if the operation does not match, `Some(true)` if it surely does, and
    /// `Some(false)` if it may.
    pub(super) fn matches(&self, operation: Operation<'_>) -> Option<bool> {
        match (operation, self.target) {
            (Operation::Finish, Target::Finish) => Some(true),
            (_, Target::Mention(names)) => {
                if mention::touches(operation, names, self.fs) {
                    Some(true)
                } else {
                    None
                }
            }
            (Operation::File(file), Target::Files(access, paths)) => {
                if !files::is_access(file, *access, paths, self.fs) {
                    return None;
                }
                self.file_sets.iter().filter_map(|it| it.is_reached_by(file, self.fs)).max()
            }
            (Operation::File(file), Target::Action(_))
                if matches!(file.effect, FileEffect::Edit | FileEffect::Put) =>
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
                if manifest::added(file.path(), &old, &new).iter().any(is_named) {
                    Some(true)
                } else {
                    None
                }
            }
            (Operation::Command(command), _) if self.pattern.matches_command(command) => {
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
                if keys::tool_names(tool).any(|part| part == name) { Some(true) } else { None }
            }
            (Operation::Tool(tool), _) => {
                let mut globs = self.pattern.action.values("tools");
                if globs.any(|glob| glob_match(glob, tool)) {
                    Some(self.naming.is_empty())
                } else {
                    None
                }
            }
            (Operation::File(_) | Operation::Command(_) | Operation::Finish, _) => None,
        }
    }

    /// True if the operation is wholly within the target, or is run by a command that is.
    pub(super) fn frees(&self, operation: Operation<'_>) -> bool {
        match (operation, self.target) {
            (Operation::File(file), Target::Files(access, paths)) => {
                let holds = |spelling: &String| {
                    self.file_sets.iter().any(|file_set| file_set.holds(spelling))
                };
                // `mkdir src`, on the way to `src/api`.
                let leads_there = || {
                    file.effect == FileEffect::Put
                        && self.file_sets.iter().any(|file_set| file_set.is_below(file.path()))
                };
                files::is_access(file, *access, paths, self.fs)
                    && (file.spellings.iter().any(holds) || leads_there())
            }
            (Operation::Command(command), _) => {
                let is_outer = |outer| self.pattern.matches(outer);
                self.matches(operation).is_some()
                    || (self.naming.is_empty() && command.via.iter().any(is_outer))
            }
            (Operation::File(_) | Operation::Tool(_) | Operation::Finish, _) => {
                self.matches(operation).is_some()
            }
        }
    }
}
