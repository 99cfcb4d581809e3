//! Turns the lines of a transcript into entries on all cores, and gives them out in order.

use std::fs::File;
use std::{io, vec};

use piton_core::history::{Entry, Role};
use piton_core::wire::Object;
use piton_hosts::transcript::{self, JsonLine, LineReader, RecordHeader};
use rayon::prelude::*;

/// About this many bytes, or this many lines, are parsed at a time.
const CHUNK_BYTES: usize = 1 << 20;
const CHUNK_LINES: usize = 4000;

/// What the archive needs of a record. Its entries are masked but not yet numbered.
pub(super) struct MaskedRecord {
    pub header: RecordHeader,
    pub entries: Vec<Entry>,
}

impl MaskedRecord {
    pub fn of(line: &Object<'_>) -> Self {
        let record = transcript::read_record(line);
        Self { entries: record.entries(), header: record.header }
    }
}

/// A [`JsonLine`] after masking.
pub(super) enum MaskedLine {
    Record(MaskedRecord),
    /// The line's text is its one entry.
    Damaged(MaskedRecord),
    Blank,
    TooLong,
    Unfinished,
}

/// Gives each line with its length in bytes.
pub(super) struct MaskedLines {
    reader: LineReader,
    chunk: Vec<u8>,
    ready: vec::IntoIter<(u64, MaskedLine)>,
}

impl MaskedLines {
    pub fn new(file: File) -> Self {
        Self { reader: LineReader::new(file), chunk: Vec::new(), ready: vec::IntoIter::default() }
    }

    fn read_chunk(&mut self) -> io::Result<Vec<(u64, MaskedLine)>> {
        self.chunk.clear();
        let mut spans = Vec::new();
        while self.chunk.len() < CHUNK_BYTES
            && spans.len() < CHUNK_LINES
            && let Some(span) = self.reader.read_into(&mut self.chunk)?
        {
            spans.push(span);
        }
        Ok(spans.par_iter().map(|span| (span.length, mask(span.parse(&self.chunk)))).collect())
    }
}

impl Iterator for MaskedLines {
    type Item = io::Result<(u64, MaskedLine)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.len() == 0 {
            match self.read_chunk() {
                Ok(lines) => self.ready = lines.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
        self.ready.next().map(Ok)
    }
}

fn mask(line: JsonLine<'_>) -> MaskedLine {
    match line {
        JsonLine::Object(line) => MaskedLine::Record(MaskedRecord::of(&line)),
        JsonLine::Damaged(bytes) => {
            let entry = Entry::new(Role::Record, String::from_utf8_lossy(bytes).into_owned());
            MaskedLine::Damaged(MaskedRecord {
                header: RecordHeader::default(),
                entries: vec![entry],
            })
        }
        JsonLine::Blank => MaskedLine::Blank,
        JsonLine::TooLong => MaskedLine::TooLong,
        JsonLine::Unfinished => MaskedLine::Unfinished,
    }
}
