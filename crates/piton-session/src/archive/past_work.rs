//! Reads from the archive what a digest says of a context window's work, back to its very start.

use std::collections::{HashMap, HashSet};

use piton_core::cut::{self, Focus, Original, PastCall, PastWork};
use piton_core::history::Role;
use piton_core::{Id, Masked};
use piton_guard::{FileSystem, ToolCall, ToolInput};
use piton_hosts::compaction::HostHistory;
use piton_hosts::dialogue;
use piton_hosts::hook::CallEnd;
use piton_hosts::transcript::{RecordedCall, refusal_in};
use piton_store::{Archive, ArchiveWindow, ArchivedEntry, Filter, Result};

use crate::Environment;
use crate::disk::Disk;
use crate::project::Project;

/// The lists are made from this many of the latest calls.
const MAX_CALLS: usize = 5000;
/// A call that names more files than this works on a folder, and not on each of them.
const MAX_PATHS: usize = 32;
/// A focus chooses among this many of the best matches.
const MAX_MATCHES: usize = 40;

pub struct PastWorkReader<'a> {
    archive: &'a Archive,
    window: &'a ArchiveWindow,
    disk: Disk<'a>,
}

impl<'a> PastWorkReader<'a> {
    pub fn new(
        archive: &'a Archive,
        window: &'a ArchiveWindow,
        project: &'a Project,
        env: &'a Environment,
    ) -> Self {
        Self { archive, window, disk: Disk::new(project, env) }
    }

    /// `focus` is what the compaction was asked to keep, masked.
    pub fn read(&self, history: &HostHistory, focus: Option<&str>) -> Result<PastWork> {
        let mut indexes = self.indexes_before(history.last_index)?;
        let mut entries = Vec::new();
        // A fork goes on from the last index that it has of each session before it.
        for same_session in indexes.chunk_by(|a, b| a.session == b.session) {
            let last = same_session.last().filter(|last| last.session != self.window.session);
            if let Some(ArchivedEntry { session, at, .. }) = last {
                entries.extend(self.entries(session)?.into_iter().filter(|entry| entry.at <= *at));
            }
        }
        entries.extend(self.entries(&self.window.session)?);
        let with_role = |role| entries.iter().filter(move |entry| entry.role == role);
        indexes.extend(with_role(Role::Index).cloned());
        indexes.sort_by_key(|index| (index.at, index.address.0));
        indexes.dedup_by_key(|index| index.address);

        let results = HashMap::<_, _>::from_iter(with_role(Role::Result).map(|it| (it.call, it)));
        let mut seen = HashSet::new();
        let all = Vec::from_iter(with_role(Role::Call).filter(|call| seen.insert(call.call)));
        let (mut calls, mut folder) = (Vec::new(), self.disk.root().to_owned());
        for call in &all[all.len().saturating_sub(MAX_CALLS)..] {
            for call in self.calls_in(call, results.get(&call.call).copied(), &folder)? {
                if history.keeps_shell_folder && call.is_command && call.error.is_none() {
                    folder = self.folder_after(&call.text, folder);
                }
                calls.push(call);
            }
        }
        Ok(PastWork {
            root: self.disk.root().to_owned(),
            calls,
            indexes: indexes.iter().map(|index| index.address.reference()).collect(),
            focus: focus.map(|request| self.focus(request)).transpose()?,
            skills: Vec::new(),
        })
    }

    /// The latest calls among a session's entries, oldest first, those of subagents included. Those
    /// that became part of the dialogue, such as a to-do list, are left out.
    pub fn calls_among(&self, entries: &[ArchivedEntry]) -> Result<Vec<PastCall>> {
        // Some providers give every call the same id, so a result answers the last call with its id.
        let (mut pairs, mut open) = (Vec::new(), HashMap::new());
        for entry in entries {
            if entry.role == Role::Call {
                open.insert(entry.call, pairs.len());
                pairs.push((entry, None));
            } else if entry.role == Role::Result
                && let Some(place) = open.remove(&entry.call)
            {
                pairs[place].1 = Some(entry);
            }
        }
        pairs.sort_by_key(|(call, result)| result.unwrap_or(call).at);
        pairs.retain(|(call, result)| {
            !dialogue::reads_archived(&call.tool.name) || result.is_none_or(|it| it.is_error)
        });
        let mut calls = Vec::new();
        for &(call, result) in &pairs[pairs.len().saturating_sub(MAX_CALLS)..] {
            calls.extend(self.calls_in(call, result, self.disk.root())?);
        }
        Ok(calls)
    }

    /// An index and the earlier ones that it names, oldest first.
    fn indexes_before(&self, last: Option<Id>) -> Result<Vec<ArchivedEntry>> {
        let find =
            |id: Id| Result::Ok(self.archive.find(&(id..=id), Some(&self.window.project))?.pop());
        let Some(last) = last.map(find).transpose()?.flatten() else { return Ok(Vec::new()) };
        let mut indexes = Vec::new();
        for reference in cut::indexes_in(&self.archive.text(&last)?) {
            indexes.extend(find(reference)?);
        }
        indexes.push(last);
        Ok(indexes)
    }

    fn entries(&self, session: &str) -> Result<Vec<ArchivedEntry>> {
        let mut entries =
            self.archive.entries(&filter(session, &[Role::Call, Role::Result, Role::Index]))?;
        entries.retain(|entry| entry.agent == self.window.agent);
        Ok(entries)
    }

    /// The call in an entry, or those that it made if it is a script.
    fn calls_in(
        &self,
        entry: &ArchivedEntry,
        result: Option<&ArchivedEntry>,
        folder: &str,
    ) -> Result<Vec<PastCall>> {
        let (tool, arguments) = (&entry.tool.name, self.archive.text(entry)?);
        let mut recorded = RecordedCall::in_archived_script(tool, &arguments);
        if recorded.is_empty() {
            recorded.push(RecordedCall::archived(tool, arguments.clone()));
        }
        let failure = result.filter(|result| result.is_error);
        // A script counts as failed by the start of its output, which is that of its first call.
        let mut error = failure.map(|result| self.archive.text(result)).transpose()?;
        let call = |call: &RecordedCall<'_>| PastCall {
            id: entry.call,
            result: result.map(|result| result.address.reference()),
            ..self.call(call, &arguments, error.take(), call.folder.as_deref().unwrap_or(folder))
        };
        Ok(recorded.iter().map(call).collect())
    }

    fn call(
        &self,
        call: &RecordedCall<'_>,
        arguments: &str,
        error: Option<String>,
        folder: &str,
    ) -> PastCall {
        let (tool, input) = (&call.tool, call.input());
        let (text, is_command) = match input.script() {
            Some(script) => (script.trim().to_owned(), true),
            None => (format!("{tool} {arguments}"), false),
        };
        let effects = ToolCall::read(tool, input, folder, &self.disk);
        let folders = HashSet::<String>::from_iter(effects.folders());
        let changed = effects.worked_on();
        let changed = changed.iter().map(String::as_str).filter(|path| !folders.contains(*path));
        // A command's words may only look like paths. What it changed in the project may be gone.
        let is_there =
            |path: &&str| !is_command || self.disk.exists(path) && !path.starts_with("/dev/");
        let was_there = |path: &&str| is_there(path) || self.disk.name_of(path).is_some();
        PastCall {
            changed: self.files(changed.filter(was_there)),
            read: self.files(effects.paths().filter(is_there)),
            text,
            is_command,
            has_run: error
                .as_deref()
                .is_none_or(|it| CallEnd::of_result(it) == Some(CallEnd::Failed) && is_command),
            refusal: error.as_deref().and_then(refusal_in).map(str::to_owned),
            error,
            ..PastCall::default()
        }
    }

    /// Where the shell is after a script. The host takes it back if it has left the project.
    fn folder_after(&self, script: &str, folder: String) -> String {
        if !script.contains("cd") {
            return folder;
        }
        let input = ToolInput::Shell(format!("{script}\ntrue"));
        let last = ToolCall::read("bash", input, &folder, &self.disk).folders().last();
        let inside = last.filter(|it| self.disk.name_of(it).is_some() && self.disk.is_folder(it));
        inside.unwrap_or_else(|| self.disk.root().to_owned())
    }

    /// The names of the files among some paths.
    fn files<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Vec<String> {
        let files = paths.take(MAX_PATHS).filter(|path| !self.disk.is_folder(path));
        let mut names =
            Vec::from_iter(files.map(|it| self.disk.name_of(it).unwrap_or(it).to_owned()));
        names.sort();
        names.dedup();
        names
    }

    fn focus(&self, request: &str) -> Result<Focus> {
        // The brief has the user's own words.
        let filter = filter(&self.window.session, &[Role::Assistant, Role::Call, Role::Result]);
        let mut originals = Vec::new();
        for hit in self.archive.best_entries(&Focus::subject_of(request), &filter, MAX_MATCHES)? {
            let label = format!("{} {}", hit.entry.role.name(), hit.entry.tool.name);
            originals.push(Original {
                label: label.trim_end().to_owned(),
                reference: hit.entry.address.reference(),
                text: self.archive.text(&hit.entry)?,
            });
        }
        Ok(Focus { request: request.to_owned(), originals })
    }
}

fn filter(session: &str, roles: &[Role]) -> Filter {
    Filter { session: Some(Masked::exactly(session)), roles: roles.to_vec(), ..Filter::default() }
}
