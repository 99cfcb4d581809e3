//! Streams a host's transcript for what the user said in it.
//!
//! Hosts append to these files while they are read, so a last line without its end is left for later.

mod claude;
mod codex;
pub mod timeline;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use piton_core::display::counted;
use serde::de::IgnoredAny;

use crate::Micros;

pub const MAX_LINE_LEN: u64 = 64 * 1024 * 1024;

/// Something that a person typed.
pub struct Utterance {
    pub text: String,
    pub at: Micros,
    /// The host's id for the turn.
    pub turn: Option<String>,
}

/// What a stretch of transcript holds.
#[derive(Default)]
pub struct Transcript {
    pub utterances: Vec<Utterance>,
    /// Files that tools were called on, and when.
    pub touches: Vec<(PathBuf, Micros)>,
    pub session: Option<String>,
    /// The session that this one was forked from.
    pub parent: Option<String>,
    pub launch_dir: Option<PathBuf>,
    /// When the agent last finished a turn.
    pub answered_at: Option<Micros>,
    /// Whether any record was a message of a known host.
    pub has_messages: bool,
    /// Where to go on reading.
    pub end: u64,
    /// Lines that are not JSON or are too long.
    skipped_lines: usize,
    /// The time of the last record.
    pub clock: Micros,
}

impl Transcript {
    /// Reads from a byte offset, or from the start if the file has since become shorter.
    pub fn read(path: &Path, offset: u64) -> io::Result<Self> {
        Self::follow(path, offset, |_, _| {})
    }

    /// Also shows `visit` each line, just after it is taken in.
    pub fn follow(
        path: &Path,
        offset: u64,
        mut visit: impl FnMut(&mut Self, &str),
    ) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut transcript = Self::default();
        if offset > 0 && offset <= file.metadata()?.len() {
            transcript.end = file.seek(SeekFrom::Start(offset))?;
        }
        let mut reader = BufReader::with_capacity(64 * 1024, file);
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = (&mut reader).take(MAX_LINE_LEN + 1).read_until(b'\n', &mut line)? as u64;
            if length > MAX_LINE_LEN && !line.ends_with(b"\n") {
                transcript.skipped_lines += 1;
                transcript.end += length + reader.skip_until(b'\n')? as u64;
                continue;
            }
            let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(&line);
            let is_known =
                claude::read(&text, &mut transcript) || codex::read(&text, &mut transcript);
            visit(&mut transcript, &text);
            if !line.ends_with(b"\n") {
                return Ok(transcript);
            }
            transcript.end += length;
            if !is_known
                && !text.trim().is_empty()
                && serde_json::from_str::<IgnoredAny>(&text).is_err()
            {
                transcript.skipped_lines += 1;
            }
        }
    }

    pub fn warning(&self) -> Option<String> {
        let lines = counted(self.skipped_lines, "line");
        (self.skipped_lines > 0).then(|| {
            format!("skipped {lines} of the transcript: not JSON, or over the limit of 64 MB")
        })
    }

    /// A record's time. It always advances, so that records keep their order without timestamps too.
    fn time(&mut self, timestamp: Option<&str>) -> Micros {
        let written = timestamp.and_then(|text| text.parse::<jiff::Timestamp>().ok());
        self.clock = written.map_or(0, |at| at.as_microsecond()).max(self.clock + 1);
        self.clock
    }
}
