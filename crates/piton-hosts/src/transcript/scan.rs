//! Collects from a transcript what hooks would have reported: the dialogue and the touched files.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use piton_core::display::counted;

use super::dialogue::DialogueReader;
use super::{
    ContextChange, JsonLine, LineReader, RecordHeader, RecordSequence, TranscriptRecord,
    read_record,
};
use crate::dialogue::DialogueEvent;
use crate::{Host, Micros};

/// An event of the dialogue, and its time.
pub struct Utterance {
    pub event: DialogueEvent,
    pub at: Micros,
}

/// What the main agent's records hold, in the part of a transcript that was read.
#[derive(Default)]
pub struct TranscriptScan {
    pub utterances: Vec<Utterance>,
    /// Files that tools were called on, and when.
    pub touches: Vec<(PathBuf, Micros)>,
    /// The ids of the calls that have a result.
    pub finished_calls: HashSet<String>,
    /// The ids of those that were not allowed to run.
    pub refused_calls: Vec<String>,
    /// The time of the last result.
    pub last_result_at: Option<Micros>,
    /// The time of the last compaction, for a host that is briefed late.
    pub compacted_at: Option<Micros>,
    /// The host that wrote the records, if it is known.
    pub host: Option<&'static dyn Host>,
    /// The session of the last message.
    pub session: Option<String>,
    /// The session that this one was forked from.
    pub parent: Option<String>,
    /// The first working directory that a record names.
    pub launch_dir: Option<PathBuf>,
    /// True if any record was a message or a prompt.
    pub has_messages: bool,
    /// The byte offset at which the next read starts.
    pub end: u64,
    /// The time of the last record. It advances with every record, which keeps those without a
    /// time in order.
    pub clock: Micros,
    dialogue: DialogueReader,
    /// The subagent that the file's first message names.
    file_subagent: Option<String>,
    /// True if the read did not start at the start of the file.
    is_resumed: bool,
    /// How many lines were not JSON objects or were too long.
    skipped_lines: usize,
}

impl TranscriptScan {
    /// Reads from a byte offset, or from the start if the file has since become shorter.
    pub fn read(path: &Path, offset: u64) -> io::Result<Self> {
        Self::follow(path, offset, |_, _| {})
    }

    /// Like [`TranscriptScan::read`], and calls `visit` after each record is added.
    pub fn follow(
        path: &Path,
        offset: u64,
        mut visit: impl FnMut(&mut Self, &TranscriptRecord<'_>),
    ) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let (mut scan, mut sequence) = (Self::default(), RecordSequence::new(path));
        if offset > 0 && offset <= file.metadata()?.len() {
            if let Some(mut header) = first_header(file.try_clone()?)? {
                sequence.complete(&mut header);
                scan.file_subagent = header.subagent;
                scan.launch_dir = header.folder.map(PathBuf::from);
            }
            scan.end = file.seek(SeekFrom::Start(offset))?;
            scan.is_resumed = true;
        }
        let (mut lines, mut buffer) = (LineReader::new(file), Vec::new());
        while let Some(span) = lines.read_into(&mut buffer)? {
            match span.parse(&buffer) {
                JsonLine::Object(line) => {
                    let mut record = read_record(&line);
                    sequence.complete(&mut record.header);
                    if !record.header.is_copy {
                        scan.add(&record);
                    }
                    visit(&mut scan, &record);
                }
                JsonLine::Damaged(_) | JsonLine::TooLong => scan.skipped_lines += 1,
                JsonLine::Blank => {}
                JsonLine::Unfinished => break,
            }
            scan.end += span.length;
            buffer.clear();
        }
        scan.end = scan.dialogue.first_open_offset().unwrap_or(scan.end);
        Ok(scan)
    }

    /// What the main agent has written since its last call or prompt.
    pub fn last_message(&self) -> &str {
        &self.dialogue.last_message
    }

    /// True if this is a subagent's own transcript, which has nothing of the main agent.
    pub fn is_subagents(&self) -> bool {
        self.file_subagent.is_some() && self.session.is_none()
    }

    /// Tells the user about skipped lines, if there were any.
    pub fn warning(&self) -> Option<String> {
        if self.skipped_lines == 0 {
            return None;
        }
        let lines = counted(self.skipped_lines, "line");
        Some(format!("skipped {lines} of the transcript: not JSON, or over the limit of 64 MB"))
    }

    /// The subagent that a record of this transcript belongs to.
    pub fn subagent_of<'a>(&'a self, header: &'a RecordHeader) -> Option<&'a str> {
        header.subagent_or(self.file_subagent.as_deref())
    }

    fn add(&mut self, record: &TranscriptRecord<'_>) {
        let header = &record.header;
        self.host = self.host.or(record.host);
        self.clock = header.time.unwrap_or(0).max(self.clock + 1);
        if !self.has_messages && (header.is_message || record.prompt.is_some()) {
            self.has_messages = true;
            if !self.is_resumed {
                self.file_subagent.clone_from(&header.subagent);
            }
        }
        if self.launch_dir.is_none() {
            self.launch_dir = header.folder.as_ref().map(PathBuf::from);
        }
        if self.subagent_of(header).is_some() {
            return;
        }
        if header.is_message {
            self.note_lineage(header);
        }
        if record.host.is_some_and(|host| host.capabilities().is_briefed_late)
            && matches!(
                record.context_change(),
                Some(
                    ContextChange::Began
                        | ContextChange::Boundary { .. }
                        | ContextChange::Compacted { .. }
                )
            )
        {
            self.compacted_at = Some(self.clock);
        }
        if record.follows_summary {
            self.utterances.pop_if(|last| matches!(last.event, DialogueEvent::Prompt(_)));
        }
        let calls = record.calls();
        for call in &calls {
            for path in call.paths() {
                let folder = self.launch_dir.clone().unwrap_or_default();
                let folder = folder.join(call.folder.as_deref().unwrap_or_default());
                self.touches.push((folder.join(path), self.clock));
            }
        }
        self.finished_calls.extend(record.results.iter().map(|result| result.call.clone()));
        if !record.results.is_empty() {
            self.last_result_at = Some(self.clock);
        }
        let refused = record.results.iter().filter(|result| result.is_refused);
        self.refused_calls.extend(refused.map(|result| result.call.clone()));
        for (index, event) in self.dialogue.add(record, &calls, self.end).into_iter().enumerate() {
            self.clock += Micros::from(index > 0);
            self.utterances.push(Utterance { event, at: self.clock });
        }
    }

    fn note_lineage(&mut self, header: &RecordHeader) {
        if header.session.is_some() && header.session != self.session {
            let earlier = std::mem::replace(&mut self.session, header.session.clone());
            self.parent = earlier.or(self.parent.take());
        }
        if header.parent.is_some() && header.parent != self.session {
            self.parent.clone_from(&header.parent);
        }
    }
}

/// The header of a file's first line. Some hosts name the subagent and the folder only there.
fn first_header(file: File) -> io::Result<Option<RecordHeader>> {
    let mut buffer = Vec::new();
    let Some(span) = LineReader::new(file).read_into(&mut buffer)? else { return Ok(None) };
    let JsonLine::Object(line) = span.parse(&buffer) else { return Ok(None) };
    Ok(Some(read_record(&line).header))
}
