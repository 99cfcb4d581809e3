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

use anyhow::{Context, Result, anyhow, bail, ensure};
use piton_core::Address;
use piton_core::display::counted;
use piton_core::history::{self, Entry, Line, Numbering};
use piton_core::wire::UserTurns;
use piton_store::{Archive, ArchiveWindow, Bookmark, Ledger, Micros, NewEntry, Packed};
use rayon::prelude::*;

use super::lines::{Content, Lines};
use super::{Imported, Source};
use crate::Environment;
use crate::project::{self, Project};

const LEDGER_TIMEOUT: Duration = Duration::from_secs(1);
const BATCH_BYTES: u64 = 16 << 20;
const BATCH_ENTRIES: usize = 16_000;
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;
/// So many bytes before a bookmark tell whether the file is still the same.
const TAIL: u64 = 1024;
/// A file that shows no message in this many bytes, but for one long line, is no transcript.
const MAX_PRELUDE_LEN: u64 = 8 << 20;
const NO_TRANSCRIPT: &str =
    "it is no transcript of Claude Code or Codex, and no list of messages in JSON";

#[derive(Default)]
pub(super) struct Batch {
    pub runs: Vec<(ArchiveWindow, Vec<NewEntry>)>,
    pub bookmarks: Vec<Bookmark>,
    pub bytes: u64,
    entries: usize,
}

pub(super) struct Reader<'a> {
    archive: Archive,
    /// Knows where projects have been. `None` if it cannot be opened.
    ledger: Option<Ledger>,
    env: &'a Environment,
    project: &'a Project,
    sender: SyncSender<Batch>,
    batch: Batch,
    report: Imported,
}

/// The state of one file of lines.
struct Reading {
    path: String,
    /// Known from the first message on.
    window: Option<ArchiveWindow>,
    /// The lines before that, with their offsets.
    prelude: Vec<(u64, Line)>,
    numberings: HashMap<ArchiveWindow, Numbering>,
    resumed_at: u64,
    /// The time of the last line, which never goes back.
    clock: Micros,
    /// Whether any line so far had a time.
    has_times: bool,
    /// For a file whose lines have none.
    changed_at: Micros,
}

impl<'a> Reader<'a> {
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

    pub fn read_all(mut self, sources: &[Source]) -> Imported {
        for Source { path, is_named } in sources {
            match self.read(path) {
                Ok(true) => {}
                Ok(false) if !is_named => {}
                Ok(false) => {
                    self.report.errors.push(format!("{}: {NO_TRANSCRIPT}", path.display()))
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

    /// Returns whether it is a transcript.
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
        let mut reading = Reading {
            path: name,
            window,
            prelude: Vec::new(),
            numberings: HashMap::new(),
            resumed_at: offset,
            clock,
            has_times: clock > 0,
            changed_at,
        };
        let mut damaged = 0;
        for next in Lines::new(file) {
            let (length, content) = next?;
            let is_first = reading.window.is_none() && reading.prelude.is_empty();
            let may_be_document = match &content {
                Content::Record(line) => !line.is_message,
                Content::Blank => false,
                Content::Damaged(_) | Content::TooLong | Content::Unfinished => true,
            };
            let is_record = matches!(content, Content::Record(_));
            if is_first && may_be_document && self.read_document(path, changed_at, !is_record)? {
                self.batch.bytes += metadata.len();
                return Ok(true);
            }
            match content {
                Content::Record(line) => self.take(&mut reading, offset, line)?,
                Content::Damaged(line) => {
                    damaged += 1;
                    self.take(&mut reading, offset, line)?;
                }
                Content::TooLong => self.report.warnings.push(format!(
                    "{}: skipped a line that is over the limit of 64 MB",
                    path.display()
                )),
                Content::Blank => {}
                Content::Unfinished => break,
            }
            if reading.window.is_none() && offset > MAX_PRELUDE_LEN {
                return Ok(false);
            }
            offset += length;
            self.batch.bytes += length;
            if self.is_full() {
                self.mark(offset, &reading)?;
                self.send()?;
            }
        }
        if offset > reading.resumed_at {
            self.mark(offset, &reading)?;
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

    /// Reads a file that is one JSON value, if it is. `is_likely` if its first line is none.
    fn read_document(&mut self, path: &Path, at: Micros, is_likely: bool) -> Result<bool> {
        let mut start = Vec::new();
        File::open(path)?.take(64 << 10).read_to_end(&mut start)?;
        let (start, encoding, _) = encoding_rs::UTF_8.decode(&start);
        let is_wide = encoding != encoding_rs::UTF_8;
        let may_be = start.trim_start().starts_with(['[', '{'])
            && (is_likely
                || ["\"messages\"", "\"history\"", "\"input\""]
                    .iter()
                    .any(|key| start.lines().next().is_some_and(|line| line.contains(key))));
        let request = if may_be && path.metadata()?.len() <= MAX_DOCUMENT_BYTES {
            history::request_in(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.as_bytes())
        } else {
            None
        };
        let Some(request) = request else {
            ensure!(!is_wide, "it is UTF-16; save it as UTF-8");
            if start.trim_start().starts_with('[') && path.metadata()?.len() > MAX_DOCUMENT_BYTES {
                bail!(
                    "it is over the limit of 256 MB for one JSON value; write a message on each line"
                );
            }
            return Ok(false);
        };
        let window = ArchiveWindow {
            session: history::name_of(&request),
            agent: String::new(),
            project: self.project.id.clone(),
        };
        self.note_project(Some(&window));
        for entry in history::of_request(&request, 0, UserTurns::Auto)
            .filter(|entry| entry.role.is_history())
        {
            self.push(&window, entry, at, None);
        }
        Ok(true)
    }

    fn take(&mut self, reading: &mut Reading, offset: u64, line: Line) -> Result<()> {
        let Some(main) = &mut reading.window else {
            let is_message = line.is_message;
            reading.prelude.push((offset, line));
            if is_message {
                reading.window = Some(self.first_window(&reading.prelude, &reading.path));
                self.note_project(reading.window.as_ref());
                let prelude = std::mem::take(&mut reading.prelude);
                reading.clock = prelude
                    .iter()
                    .find_map(|(_, line)| time_of(line))
                    .unwrap_or(reading.changed_at);
                prelude
                    .into_iter()
                    .try_for_each(|(offset, line)| self.take(reading, offset, line))?;
            }
            return Ok(());
        };
        if let Some(session) = line.session.as_ref().filter(|&session| *session != main.session) {
            main.session.clone_from(session);
        }
        // Claude Code names the agent on each of its lines, and Codex once.
        let agent = line.agent.clone().or(line.session.as_ref().map(|_| String::new()));
        let window =
            ArchiveWindow { agent: agent.unwrap_or_else(|| main.agent.clone()), ..main.clone() };
        reading.has_times |= line.time.is_some();
        let written = time_of(&line).or((reading.clock == 0).then_some(reading.changed_at));
        reading.clock = reading.clock.max(written.unwrap_or(0));
        let numbering = match reading.numberings.entry(window.clone()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(new) => {
                new.insert(self.archive.numbering(&window, reading.resumed_at)?)
            }
        };
        if numbering.is_new(line.id.filter(|_| !line.entries.is_empty())) {
            for mut entry in line.entries {
                numbering.number(&mut entry);
                self.push(&window, entry, reading.clock, Some((offset, line.id)));
            }
        }
        Ok(())
    }

    /// The last of the lines is the first message. Plain messages name no session, so their file does.
    fn first_window(&self, lines: &[(u64, Line)], path: &str) -> ArchiveWindow {
        let lines = || lines.iter().map(|(_, line)| line).rev();
        let folder = lines().find_map(|line| line.folder.as_deref()).map(Path::new);
        let session = lines().find_map(|line| line.session.clone());
        let project = match folder {
            Some(folder) => self.project_in(folder, session.as_deref(), lines().find_map(time_of)),
            None => self.project.id.clone(),
        };
        let unnamed =
            || format!("chat-{}", Address::derived("piton lines", &[path.as_bytes()]).reference());
        ArchiveWindow {
            session: session.unwrap_or_else(unnamed),
            agent: lines().next().and_then(|line| line.agent.clone()).unwrap_or_default(),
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
        let deposit = NewEntry { entry, at, line, packed: None };
        match self.batch.runs.last_mut().filter(|(last, _)| last == window) {
            Some((_, deposits)) => deposits.push(deposit),
            None => self.batch.runs.push((window.clone(), vec![deposit])),
        }
        self.batch.entries += 1;
        self.report.read += 1;
    }

    fn mark(&mut self, offset: u64, reading: &Reading) -> Result<()> {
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
        let new = window.filter(|window| !self.report.projects.contains(&window.project));
        self.report.projects.extend(new.map(|window| window.project.clone()));
    }

    fn is_full(&self) -> bool {
        self.batch.bytes >= BATCH_BYTES || self.batch.entries >= BATCH_ENTRIES
    }

    fn send(&mut self) -> Result<()> {
        // The writer tries again, and reports it, if a text cannot be packed.
        self.batch.runs.par_iter_mut().flat_map(|(_, deposits)| deposits).for_each(|deposit| {
            deposit.packed = Packed::of(&deposit.entry.text, deposit.entry.role.is_history()).ok();
        });
        self.sender
            .send(std::mem::take(&mut self.batch))
            .map_err(|_| anyhow!("the import was stopped"))
    }
}

fn time_of(line: &Line) -> Option<Micros> {
    Some(line.time.as_ref()?.parse::<jiff::Timestamp>().ok()?.as_microsecond())
}

fn tail_of(file: &mut File, offset: u64) -> std::io::Result<u64> {
    let mut tail = vec![0; offset.min(TAIL) as usize];
    file.seek(SeekFrom::Start(offset.saturating_sub(TAIL)))?;
    file.read_exact(&mut tail)?;
    Ok(i64::from(Address::derived("piton tail", &[&tail]).reference()).cast_unsigned())
}
