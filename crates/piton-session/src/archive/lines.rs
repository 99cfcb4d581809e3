//! The lines of a transcript, parsed and masked on all cores and given out in order.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::vec;

use piton_core::history::Line;
use piton_hosts::transcript::MAX_LINE_LEN;
use rayon::prelude::*;

/// About this many bytes, or this many lines, are parsed at a time.
const CHUNK_BYTES: usize = 1 << 20;
const CHUNK_LINES: usize = 4000;

pub(super) enum Content {
    Record(Line),
    /// It is no JSON object, and is kept as text.
    Damaged(Line),
    Blank,
    /// It is over [`MAX_LINE_LEN`].
    TooLong,
    /// The host is still writing it.
    Unfinished,
}

/// Gives each line with its length in bytes.
pub(super) struct Lines {
    reader: BufReader<File>,
    chunk: Vec<u8>,
    parsed: vec::IntoIter<(u64, Content)>,
}

impl Lines {
    pub fn new(file: File) -> Self {
        let reader = BufReader::with_capacity(256 << 10, file);
        Self { reader, chunk: Vec::new(), parsed: vec::IntoIter::default() }
    }

    fn read_chunk(&mut self) -> io::Result<Vec<(u64, Content)>> {
        self.chunk.clear();
        // Each line's length, and its place in the chunk unless it is too long.
        let mut lines: Vec<(u64, Option<Range<usize>>)> = Vec::new();
        while self.chunk.len() < CHUNK_BYTES && lines.len() < CHUNK_LINES {
            let start = self.chunk.len();
            let mut limited = (&mut self.reader).take(MAX_LINE_LEN + 1);
            let length = limited.read_until(b'\n', &mut self.chunk)? as u64;
            let is_ended = self.chunk.ends_with(b"\n");
            if length > MAX_LINE_LEN && !is_ended {
                lines.push((length + self.reader.skip_until(b'\n')? as u64, None));
            } else if length > 0 {
                lines.push((length, Some(start..self.chunk.len())));
            }
            if length == 0 || !is_ended {
                break;
            }
        }
        let content = |place: Option<Range<usize>>| {
            place.map_or(Content::TooLong, |it| parse(&self.chunk[it]))
        };
        Ok(lines.into_par_iter().map(|(length, place)| (length, content(place))).collect())
    }
}

impl Iterator for Lines {
    type Item = io::Result<(u64, Content)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.parsed.len() == 0 {
            match self.read_chunk() {
                Ok(parsed) => self.parsed = parsed.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
        self.parsed.next().map(Ok)
    }
}

fn parse(bytes: &[u8]) -> Content {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
    match Line::read(text) {
        Some(line) => Content::Record(line),
        None if !bytes.ends_with(b"\n") => Content::Unfinished,
        None if text.is_empty() => Content::Blank,
        None => Content::Damaged(Line::damaged(text)),
    }
}
