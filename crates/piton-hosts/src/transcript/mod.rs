//! Reads the files in which hosts log their sessions, one JSON object a line.
//!
//! [`LineReader`] streams the lines, and the host's [`TranscriptFormat`] turns each into a
//! [`TranscriptRecord`], which is the same for all hosts. Everything else works on records: the
//! archive stores their entries, [`TranscriptScan`] collects what a brief needs, and [`Timeline`]
//! finds the calls, their results and the compactions for an audit.

mod author;
mod dialogue;
mod lines;
mod outcome;
mod plain;
mod record;
mod scan;
mod sequence;
mod timeline;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

pub(crate) use author::{Author, UserTexts};
pub use lines::{JsonLine, LineReader, LineSpan};
use memchr::memmem::Finder;
pub use outcome::{CallOutcome, FileBefore, is_interruption, refusal_in};
use piton_core::wire::Object;
pub(crate) use record::{
    ContextChange, RecordPart, RecordedResult, TypedPrompt, id_hash, text_of, texts_of,
};
pub use record::{RecordHeader, RecordedCall, TranscriptRecord};
pub use scan::{TranscriptScan, Utterance};
pub(crate) use sequence::Copying;
pub use sequence::RecordSequence;
pub use timeline::{HostCompaction, Timeline, TimelineEvent};

use crate::{HOSTS, Host, UserEnvironment};

/// How one host writes its transcripts.
pub struct TranscriptFormat {
    /// Reads a line, or returns `None` if this host did not write it. Lines are read in parallel
    /// and from any offset, so the result cannot depend on earlier lines.
    pub(crate) read: for<'a> fn(&'a Object<'a>) -> Option<TranscriptRecord<'a>>,
    /// The folders in which the host keeps its transcripts. They need not exist.
    pub(crate) folders: fn(&UserEnvironment) -> Vec<PathBuf>,
    /// Every line that tells of a compaction contains one of these strings.
    pub(crate) compaction_marks: &'static [&'static str],
    /// Every line that tells of a refused call, or of words of the user that no hook reports,
    /// contains one of these strings.
    pub(crate) refusal_marks: &'static [&'static str],
}

/// The default host's comes last, since it takes any line that names a session.
fn formats() -> impl Iterator<Item = (&'static dyn Host, &'static TranscriptFormat)> {
    HOSTS[1..]
        .iter()
        .chain(&HOSTS[..1])
        .filter_map(|&host| Some((host, host.profile().transcripts?)))
}

/// Reads a line of any host, or a plain message. Any other object becomes one `record` entry.
pub fn read_record<'a>(line: &'a Object<'a>) -> TranscriptRecord<'a> {
    for (host, format) in formats() {
        if let Some(record) = (format.read)(line) {
            return TranscriptRecord { host: Some(host), ..record };
        }
    }
    plain::read(line)
}

/// The folders on this machine in which hosts keep transcripts.
pub fn folders(env: &UserEnvironment) -> Vec<PathBuf> {
    let folders = formats().flat_map(|(_, format)| (format.folders)(env));
    folders.filter(|folder| folder.is_dir()).collect()
}

/// The header of a transcript's first message, which says whose it is and where it ran.
pub fn first_message(path: &Path) -> io::Result<Option<RecordHeader>> {
    let (mut lines, mut buffer) = (LineReader::new(File::open(path)?), Vec::new());
    while let Some(span) = lines.read_into(&mut buffer)? {
        if let JsonLine::Object(line) = span.parse(&buffer)
            && let mut header = read_record(&line).header
            && header.is_message
        {
            RecordSequence::new(path).complete(&mut header);
            return Ok(Some(header));
        }
        buffer.clear();
    }
    Ok(None)
}

/// False if a transcript surely has no compaction past a byte offset. This is much faster than
/// reading its records.
pub fn may_be_compacted(path: &Path, offset: u64) -> io::Result<bool> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let marks = formats().flat_map(|(_, format)| format.compaction_marks);
    let finders = Vec::from_iter(marks.map(Finder::new));
    let (mut lines, mut buffer) = (LineReader::new(file), Vec::new());
    while lines.read_into(&mut buffer)?.is_some() {
        if finders.iter().any(|finder| finder.find(&buffer).is_some()) {
            return Ok(true);
        }
        buffer.clear();
    }
    Ok(false)
}

/// True if the end of a host's transcript, past a byte offset, may tell of a refused call. It is
/// quick enough to ask before every call, which spares a hook after each.
pub fn may_end_with_refusal(host: &dyn Host, path: &Path, offset: u64) -> io::Result<bool> {
    /// Room for what the agent writes between a refusal and its next call.
    const MAX_BYTES: u64 = 64 << 10;
    let marks = host.profile().transcripts.map_or(&[][..], |format| format.refusal_marks);
    if marks.is_empty() {
        return Ok(false);
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset.max(file.metadata()?.len().saturating_sub(MAX_BYTES))))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    Ok(marks.iter().any(|mark| Finder::new(mark).find(&end).is_some()))
}
