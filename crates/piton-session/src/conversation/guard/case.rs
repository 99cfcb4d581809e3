//! Gathers what is needed to judge a call: its paths, the rules for them, and the session's steps.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::mem;

use piton_guard::{FileSystem, History, ToolCall};
use piton_store::{Result, StepsWanted, StoredCheck};

use super::AnnouncedCall;
use crate::conversation::Conversation;
use crate::disk::{self, Disk};
use crate::rulebook::written::Quotable;
use crate::rulebook::{Rulebook, Source};

pub(super) struct Case<'a> {
    pub call: ToolCall,
    pub disk: Disk<'a>,
    /// The paths and folders that it works on, from the top of the project.
    pub names: Vec<String>,
    /// If it hands the session's work over, as a commit does, the files that the session changed.
    changed: Vec<String>,
    pub rulebook: Rulebook,
    pub steps_wanted: StepsWanted,
    history: OnceCell<History>,
    /// The rules that written checks can quote, for each reach of the search.
    pub quotable: [OnceCell<Quotable>; 3],
}

impl Conversation<'_> {
    pub(super) fn disk(&self) -> Disk<'_> {
        Disk::new(&self.project, self.env).as_of(self.past)
    }

    pub(super) fn case_of_call(&self, call: AnnouncedCall<'_>) -> Result<Case<'_>> {
        let disk = self.disk();
        let folder = disk::slashed(call.cwd);
        self.case(ToolCall::read(call.tool, call.input.clone(), &folder, &disk), disk)
    }

    pub(super) fn case<'a>(&self, call: ToolCall, disk: Disk<'a>) -> Result<Case<'a>> {
        let folders: BTreeSet<String> = call.folders().collect();
        let name_of = |path: &str| {
            let name = disk.name_of(path)?;
            let is_folder = folders.contains(path) || disk.is_folder(path);
            Some(if is_folder { format!("{name}/") } else { name.to_owned() })
        };
        let mut seen = HashSet::new();
        let paths = call.paths().chain(folders.iter().map(String::as_str));
        let names: Vec<String> =
            paths.filter(|&path| seen.insert(path)).filter_map(name_of).collect();
        let possible = call.possible_paths().filter(|&path| seen.insert(path)).filter_map(name_of);
        let mut searched: Vec<String> = names.iter().cloned().chain(possible).collect();

        let mut case = Case {
            rulebook: self.rulebook(&searched)?,
            // Only now, since the rulebook may just have read a file with a duty.
            steps_wanted: self.steps_wanted()?,
            changed: Vec::new(),
            history: OnceCell::new(),
            quotable: Default::default(),
            call,
            disk,
            names,
        };
        if case.steps_wanted != StepsWanted::None && case.call.hands_work_over() {
            case.changed = self.history(&case)?.changed_paths().map(str::to_owned).collect();
            if case.changed.iter().any(|path| path.contains('/')) {
                searched.extend_from_slice(&case.changed);
                let first = mem::replace(&mut case.rulebook, self.rulebook(&searched)?);
                // A warning is new only to the search that read its file.
                case.rulebook
                    .warnings
                    .retain(|it| first.warnings.iter().all(|old| old.text != it.text));
                case.rulebook.warnings.extend(first.warnings);
            }
        }
        Ok(case)
    }

    pub(super) fn steps_wanted(&self) -> Result<StepsWanted> {
        let of_turn = self.session.turn.bans().flat_map(|(_, check)| check.keys());
        let lasting = self.ledger.steps_wanted(&self.project.id)?;
        Ok(of_turn.map(|key| StepsWanted::by_key(&key)).fold(lasting, Ord::max))
    }

    pub(super) fn history<'c>(&self, case: &'c Case<'_>) -> Result<&'c History> {
        if let Some(history) = case.history.get() {
            return Ok(history);
        }
        let steps = self.ledger.steps(self.session.id)?;
        Ok(case.history.get_or_init(|| History::new(steps, &case.disk)))
    }

    /// Where the paths in a book's rules start from.
    pub(super) fn folder_of(&self, source: &Source, case: &Case<'_>) -> String {
        if source.is_chat() {
            self.launch_folder(case)
        } else {
            format!("{}/{}", case.disk.root(), source.scope.folder)
        }
    }

    pub(super) fn launch_folder(&self, case: &Case<'_>) -> String {
        format!("{}/{}", case.disk.root(), self.session.location.launch_dir)
    }
}

impl Case<'_> {
    /// The book of a check, if its scope takes in this call. A rule that names a path says itself
    /// where it applies.
    pub fn source_for(&self, filed: &StoredCheck) -> Option<&Source> {
        let is_in_scope = |Source { scope, .. }: &Source| {
            scope.is_standing()
                || scope.covers_any(&self.names)
                || (filed.check.names_path() && scope.is_delivered())
                || (filed.check.when.is_duty() && scope.covers_any(&self.changed))
        };
        let mut sources = self.rulebook.sources.iter();
        sources.find(|source| source.book.id == filed.book && is_in_scope(source))
    }
}
