//! Streams files into batches that are ready to be written.
//!
//! A batch carries the bookmarks up to which it is complete, so an import that is killed goes on
//! from its last batch.

use std::collections::hash_map::{self, HashMap};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use piton_core::Address;
use piton_core::display::counted;
use piton_core::history::{self, Entry, Numbering, Role};
use piton_core::wire::{Request, UserTurns};
use piton_hosts::Host;
use piton_hosts::transcript::RecordSequence;
use piton_store::{Archive, ArchiveWindow, Bookmark, Ledger, Micros, NewEntry, Packed};
use rayon::prelude::*;

use super::document::Document;
use super::lines::{MaskedLine, MaskedLines, MaskedRecord};
use super::{Imported, SourceFile, document};
use crate::Environment;
use crate::project::{self, Project};

const LEDGER_TIMEOUT: Duration = Duration::from_secs(1);
const BATCH_BYTES: u64 = 16 << 20;
const BATCH_ENTRIES: usize = 16_000;
/// This many bytes before a bookmark tell whether the file is still the same.
const TAIL_BYTES: u64 = 1024;
/// A file that shows no message in this many bytes, apart from one long line, is not a transcript.
const MAX_PRELUDE_LEN: u64 = 8 << 20;

/// What the archive writes in one transaction.
#[derive(Default)]
pub(super) struct Batch {
    pub runs: Vec<(ArchiveWindow, Vec<NewEntry>)>,
    pub bookmarks: Vec<Bookmark>,
    /// How many bytes of the files it covers, for the progress bar.
    pub bytes: u64,
    entries: usize,
}

/// Reads files and sends their entries to the thread that writes.
pub(super) struct BatchMaker<'a> {
    archive: Archive,
    /// Knows where projects have been. `None` if it cannot be opened.
    ledger: Option<Ledger>,
    env: &'a Environment,
    project: &'a Project,
    sender: SyncSender<Batch>,
    batch: Batch,
    report: Imported,
}

/// What is known so far about the file that is being read.
struct FileProgress {
    path: String,
    /// The session and subagent of the file. `None` until its first message.
    window: Option<ArchiveWindow>,
    /// The records before the first message, with their offsets.
    prelude: Vec<(u64, MaskedRecord)>,
    numberings: HashMap<ArchiveWindow, Numbering>,
    /// The offset at which an earlier import stopped, or 0.
    resumed_at: u64,
    /// The time of the last line, which never goes back.
    clock: Micros,
    /// True if any line so far had a time.
    has_times: bool,
    /// When the file was last changed, which dates its lines if they have no times.
    changed_at: Micros,
}

impl<'a> BatchMaker<'a> {
    pub fn new(
        archive: Archive,
        env: &'a Environment,
        project: &'a Project,
        sender: SyncSender<Batch>,
    ) -> Self {
        let ledger = Ledger::open(&env.data_dir, LEDGER_TIMEOUT).ok();
        Self {
            archive,
            ledger,
            env,
            project,
            sender,
            batch: Batch::default(),
            report: Imported::default(),
        }
    }

    pub fn read_all(mut self, sources: &[SourceFile]) -> Imported {
        for SourceFile { path, is_named } in sources {
            match self.read(path) {
                Ok(true) => {}
                Ok(false) if !is_named => {}
                Ok(false) => {
                    let hosts = piton_hosts::names(<dyn Host>::has_transcripts, "or");
                    self.report.errors.push(format!(
                        "{}: it is not a transcript of {hosts}, the output of `{}`, or a list of messages in JSON",
                        path.display(),
                        piton_hosts::export::COMMAND
                    ));
                }
                Err(error) => self.report.errors.push(format!("{}: {error:#}", path.display())),
            }
            if self.is_full() && self.send().is_err() {
                break;
            }
        }
        // If the writer has failed, it reports that.
        _ = self.send();
        self.report
    }

    /// Reads what is new in a file. Returns false if the file is not a transcript.
    fn read(&mut self, path: &Path) -> Result<bool> {
        let mut file = File::open(path)?;
        let (metadata, name) =
            (file.metadata()?, project::text_of(&project::resolve(&std::path::absolute(path)?)));
        ensure!(metadata.is_file(), "it is not a regular file");
        let changed_at = jiff::Timestamp::try_from(metadata.modified()?)?.as_microsecond();
        let bookmark = self
            .archive
            .bookmark(&name)?
            .filter(|mark| tail_of(&mut file, mark.offset).ok() == Some(mark.tail));
        let (mut offset, clock, window) =
            bookmark.map_or((0, 0, None), |mark| (mark.offset, mark.clock, Some(mark.window)));
        self.batch.bytes += offset;
        self.note_project(window.as_ref());
        file.seek(SeekFrom::Start(offset))?;
        let mut reading = FileProgress {
            path: name,
            window,
            prelude: Vec::new(),
            numberings: HashMap::new(),
            resumed_at: offset,
            clock,
            has_times: clock > 0,
            changed_at,
        };
        let (mut sequence, mut damaged) = (RecordSequence::new(path), 0);
        for next in MaskedLines::new(file) {
            let (length, line) = next?;
            let is_first = reading.window.is_none() && reading.prelude.is_empty();
            let may_be_document = match &line {
                MaskedLine::Record(record) => !record.header.is_message,
                MaskedLine::Blank => false,
                MaskedLine::Damaged(_) | MaskedLine::TooLong | MaskedLine::Unfinished => true,
            };
            if is_first
                && may_be_document
                && let Some(found) = document::read(path, matches!(line, MaskedLine::Record(_)))?
            {
                match found {
                    Document::Request(request) => self.add_document(&request, changed_at),
                    // An export is written anew each time, so it gets no bookmark.
                    Document::Export(records) => {
                        for (place, record) in (0..).zip(records) {
                            self.add_record(&mut reading, place, record)?;
                        }
                    }
                }
                self.batch.bytes += metadata.len();
                return Ok(true);
            }
            match line {
                MaskedLine::Record(mut record) => {
                    sequence.complete(&mut record.header);
                    self.add_record(&mut reading, offset, record)?;
                }
                MaskedLine::Damaged(record) => {
                    damaged += 1;
                    self.add_record(&mut reading, offset, record)?;
                }
                MaskedLine::TooLong => self.report.warnings.push(format!(
                    "{}: skipped a line that is over the limit of 64 MB",
                    path.display()
                )),
                MaskedLine::Blank => {}
                MaskedLine::Unfinished => break,
            }
            if reading.window.is_none() && offset > MAX_PRELUDE_LEN {
                return Ok(false);
            }
            offset += length;
            self.batch.bytes += length;
            if self.is_full() {
                self.add_bookmark(offset, &reading)?;
                self.send()?;
            }
        }
        if offset > reading.resumed_at {
            self.add_bookmark(offset, &reading)?;
        }
        if damaged > 0 && reading.window.is_some() {
            self.report.warnings.push(format!(
                "{}: kept {} of invalid JSON as text",
                path.display(),
                counted(damaged, "line")
            ));
        }
        Ok(reading.window.is_some() || metadata.len() == 0)
    }

    fn add_document(&mut self, request: &Request<Vec<u8>>, at: Micros) {
        let window = ArchiveWindow {
            session: history::name_of(request, None),
            agent: String::new(),
            project: self.project.id.clone(),
        };
        self.note_project(Some(&window));
        for entry in history::of_request(request, 0, UserTurns::Auto) {
            if entry.role.is_history() {
                self.push(&window, entry, at, None);
            }
        }
    }

    fn add_record(
        &mut self,
        reading: &mut FileProgress,
        offset: u64,
        record: MaskedRecord,
    ) -> Result<()> {
        let Some(file_window) = &mut reading.window else {
            return self.add_to_prelude(reading, offset, record);
        };
        let MaskedRecord { header, entries } = record;
        if let Some(session) = &header.session {
            file_window.session.clone_from(session);
        }
        let agent = header.subagent_or(Some(&file_window.agent)).unwrap_or_default().to_owned();
        let window = ArchiveWindow { agent, ..file_window.clone() };
        match header.time {
            Some(time) => (reading.clock, reading.has_times) = (reading.clock.max(time), true),
            None if reading.clock == 0 => reading.clock = reading.changed_at,
            None => {}
        }
        let numbering = match reading.numberings.entry(window.clone()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                new.insert(self.archive.numbering(&window, reading.resumed_at)?)
            }
        };
        if entries.is_empty() || header.is_copy {
            return Ok(());
        }
        let is_new_line = numbering.is_new(header.id);
        for mut entry in entries {
            let is_new = match entry.role {
                Role::Call | Role::Result if header.repeats_calls => !numbering.has_counted(&entry),
                _ => is_new_line,
            };
            if !is_new {
                continue;
            }
            // A subagent's prompts come from the main agent. Both roles give the same key.
            if entry.role == Role::User && !window.agent.is_empty() {
                entry.role = Role::System;
            }
            numbering.number(&mut entry);
            self.push(&window, entry, reading.clock, Some((offset, header.id)));
        }
        Ok(())
    }

    /// Holds records back until the first message tells which session they belong to.
    fn add_to_prelude(
        &mut self,
        reading: &mut FileProgress,
        offset: u64,
        record: MaskedRecord,
    ) -> Result<()> {
        let is_message = record.header.is_message;
        reading.prelude.push((offset, record));
        if !is_message {
            return Ok(());
        }
        let prelude = std::mem::take(&mut reading.prelude);
        reading.window = Some(self.first_window(&prelude, &reading.path));
        self.note_project(reading.window.as_ref());
        let first_time = prelude.iter().find_map(|(_, record)| record.header.time);
        reading.clock = first_time.unwrap_or(reading.changed_at);
        for (offset, record) in prelude {
            self.add_record(reading, offset, record)?;
        }
        Ok(())
    }

    /// The window of a file's first message, which is the last of `records`. Plain messages name
    /// no session, so theirs is named after the file.
    fn first_window(&self, records: &[(u64, MaskedRecord)], path: &str) -> ArchiveWindow {
        let headers = || records.iter().map(|(_, record)| &record.header).rev();
        let folder = headers().find_map(|header| header.folder.as_deref()).map(Path::new);
        let session = headers().find_map(|header| header.session.clone());
        let time = headers().find_map(|header| header.time);
        let project = match folder {
            Some(folder) => self.project_in(folder, session.as_deref(), time),
            None => self.project.id.clone(),
        };
        let unnamed =
            || format!("chat-{}", Address::derived("piton lines", &[path.as_bytes()]).reference());
        ArchiveWindow {
            session: session.unwrap_or_else(unnamed),
            agent: headers().next().and_then(|header| header.subagent.clone()).unwrap_or_default(),
            project,
        }
    }

    /// The project that was in a folder when a session ran there.
    fn project_in(&self, folder: &Path, session: Option<&str>, at: Option<Micros>) -> String {
        if let Some(ledger) = &self.ledger
            && let Ok(id) =
                ledger.change(|| project::id_in_the_past(ledger, self.env, folder, session, at))
        {
            return id;
        }
        if !folder.is_dir() {
            return project::text_of(folder);
        }
        let around = Project::around(folder, self.env);
        if around.folder == self.project.folder { self.project.id.clone() } else { around.id }
    }

    fn push(
        &mut self,
        window: &ArchiveWindow,
        entry: Entry,
        at: Micros,
        line: Option<(u64, Option<u64>)>,
    ) {
        let new_entry = NewEntry { entry, at, line, packed: None };
        match self.batch.runs.last_mut().filter(|(last, _)| last == window) {
            Some((_, run)) => run.push(new_entry),
            None => self.batch.runs.push((window.clone(), vec![new_entry])),
        }
        self.batch.entries += 1;
        self.report.read += 1;
    }

    fn add_bookmark(&mut self, offset: u64, reading: &FileProgress) -> Result<()> {
        if let Some(window) = reading.window.clone() {
            let tail = tail_of(&mut File::open(&reading.path)?, offset)
                .context("it was cut short while it was read")?;
            self.batch.bookmarks.push(Bookmark {
                path: reading.path.clone(),
                offset,
                tail,
                clock: if reading.has_times { reading.clock } else { 0 },
                window,
            });
        }
        Ok(())
    }

    fn note_project(&mut self, window: Option<&ArchiveWindow>) {
        if let Some(window) = window
            && !self.report.projects.contains(&window.project)
        {
            self.report.projects.push(window.project.clone());
        }
    }

    fn is_full(&self) -> bool {
        self.batch.bytes >= BATCH_BYTES || self.batch.entries >= BATCH_ENTRIES
    }

    fn send(&mut self) -> Result<()> {
        // The writer tries again, and reports it, if a text cannot be packed.
        self.batch.runs.par_iter_mut().flat_map(|(_, run)| run).for_each(|new_entry| {
            new_entry.packed =
                Packed::of(&new_entry.entry.text, new_entry.entry.role.is_history()).ok();
        });
        self.sender
            .send(std::mem::take(&mut self.batch))
            .map_err(|_| anyhow!("the import was stopped"))
    }
}

/// A hash of the bytes just before `offset`.
fn tail_of(file: &mut File, offset: u64) -> std::io::Result<u64> {
    let mut tail = vec![0; offset.min(TAIL_BYTES) as usize];
    file.seek(SeekFrom::Start(offset.saturating_sub(TAIL_BYTES)))?;
    file.read_exact(&mut tail)?;
    Ok(i64::from(Address::derived("piton tail", &[&tail]).reference()).cast_unsigned())
}
