//! Reads from the archive what a digest says of a context window's work, back to its very start.

use std::collections::{HashMap, HashSet};

use piton_core::Masked;
use piton_core::cut::{Focus, Original, PastCall, PastWork};
use piton_core::history::Role;
use piton_guard::{FileSystem, ToolCall};
use piton_hosts::transcript::RecordedCall;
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
    pub fn read(&self, focus: Option<&str>) -> Result<PastWork> {
        let mut entries =
            self.archive.entries(&self.filter(&[Role::Call, Role::Result, Role::Index]))?;
        entries.retain(|entry| entry.agent == self.window.agent);
        let with_role = |role| entries.iter().filter(move |entry| entry.role == role);
        let results = HashMap::<_, _>::from_iter(with_role(Role::Result).map(|it| (it.call, it)));
        let latest = Vec::from_iter(with_role(Role::Call).rev().take(MAX_CALLS));
        let calls =
            latest.iter().rev().map(|call| self.call(call, results.get(&call.call).copied()));
        Ok(PastWork {
            root: self.disk.root().to_owned(),
            calls: calls.collect::<Result<_>>()?,
            indexes: with_role(Role::Index).map(|index| index.address.reference()).collect(),
            focus: focus.map(|request| self.focus(request)).transpose()?,
            skills: Vec::new(),
        })
    }

    fn filter(&self, roles: &[Role]) -> Filter {
        let session = Some(Masked::exactly(&self.window.session));
        Filter { session, roles: roles.to_vec(), ..Filter::default() }
    }

    fn call(&self, call: &ArchivedEntry, result: Option<&ArchivedEntry>) -> Result<PastCall> {
        let (tool, arguments) = (&call.tool.name, self.archive.text(call)?);
        let input = RecordedCall::archived(tool, arguments.clone()).input();
        let (text, is_command) = match input.script() {
            Some(script) => (script.trim().to_owned(), true),
            None => (format!("{tool} {arguments}"), false),
        };
        let effects = ToolCall::read(tool, input, self.disk.root(), &self.disk);
        let folders = HashSet::<String>::from_iter(effects.folders());
        let changed = effects.worked_on();
        let changed = changed.iter().map(String::as_str).filter(|path| !folders.contains(*path));
        let failure = result.filter(|result| result.is_error);
        Ok(PastCall {
            id: call.call,
            changed: self.files(changed, is_command),
            read: self.files(effects.paths(), is_command),
            text,
            is_command,
            result: result.map(|result| result.address.reference()),
            running: None,
            error: failure.map(|result| self.archive.text(result)).transpose()?,
        })
    }

    /// The names of the files among some paths. The folder in which a command ran is not known, so
    /// its paths count only if they exist.
    fn files<'p>(&self, paths: impl Iterator<Item = &'p str>, is_command: bool) -> Vec<String> {
        let is_file = |path: &&str| {
            let is_known = !is_command || self.disk.exists(path) && !path.starts_with("/dev/");
            is_known && !self.disk.is_folder(path)
        };
        let names =
            paths.take(MAX_PATHS).filter(is_file).map(|it| self.disk.name_of(it).unwrap_or(it));
        let mut names = Vec::from_iter(names.map(str::to_owned));
        names.sort();
        names.dedup();
        names
    }

    fn focus(&self, request: &str) -> Result<Focus> {
        // The brief has the user's own words.
        let filter = self.filter(&[Role::Assistant, Role::Call, Role::Result]);
        let mut originals = Vec::new();
        for hit in self.archive.search(&Focus::subject_of(request), &filter, MAX_MATCHES)? {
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
