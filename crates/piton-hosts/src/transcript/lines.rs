//! Streams the lines of a file that a host may still be appending to.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use piton_core::wire::Object;

const MAX_LINE_LEN: u64 = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Finds where lines end. Parsing is a separate step, so that it can be done on other threads.
pub struct LineReader {
    file: BufReader<File>,
    /// True after a line without a line end. Whatever the host appends next is the rest of that
    /// line, and must not be read as a new one.
    is_done: bool,
}

/// A line that was read into a buffer.
pub struct LineSpan {
    /// How many bytes of the file the line takes, with its line end.
    pub length: u64,
    /// Its place in the buffer, or `None` if it was too long to keep.
    range: Option<Range<usize>>,
}

/// What a line holds, without its byte order mark and the white space around it.
pub enum JsonLine<'a> {
    Object(Object<'a>),
    /// A whole line that is not one JSON object.
    Damaged(&'a [u8]),
    Blank,
    /// A line over the limit of 64 MB.
    TooLong,
    /// The last line, which the host is still writing. The next read must start at this line.
    Unfinished,
}

impl LineReader {
    /// Reads from the file's current position.
    pub fn new(file: File) -> Self {
        Self { file: BufReader::with_capacity(128 << 10, file), is_done: false }
    }

    /// Appends the next line to `buffer`. Returns `None` at the end of the file.
    pub fn read_into(&mut self, buffer: &mut Vec<u8>) -> io::Result<Option<LineSpan>> {
        if self.is_done {
            return Ok(None);
        }
        let start = buffer.len();
        let length = (&mut self.file).take(MAX_LINE_LEN + 1).read_until(b'\n', buffer)? as u64;
        let has_line_end = buffer[start..].ends_with(b"\n");
        if length > MAX_LINE_LEN && !has_line_end {
            buffer.truncate(start);
            let rest = self.file.skip_until(b'\n')? as u64;
            return Ok(Some(LineSpan { length: length + rest, range: None }));
        }
        self.is_done = !has_line_end;
        if length == 0 {
            return Ok(None);
        }
        Ok(Some(LineSpan { length, range: Some(start..buffer.len()) }))
    }
}

impl LineSpan {
    /// Parses the line. `buffer` is the one that it was read into.
    pub fn parse<'a>(&self, buffer: &'a [u8]) -> JsonLine<'a> {
        let Some(range) = self.range.clone() else { return JsonLine::TooLong };
        let bytes = &buffer[range];
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii();
        match Object::parse_nested(text) {
            Some(object) if object.whole.bytes.len() == text.len() => JsonLine::Object(object),
            _ if !bytes.ends_with(b"\n") => JsonLine::Unfinished,
            _ if text.is_empty() => JsonLine::Blank,
            _ => JsonLine::Damaged(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// The kind and the length of the next line.
    fn next(reader: &mut LineReader) -> Option<(&'static str, u64)> {
        let mut buffer = Vec::new();
        let span = reader.read_into(&mut buffer).unwrap()?;
        let kind = match span.parse(&buffer) {
            JsonLine::Object(_) => "object",
            JsonLine::Damaged(_) => "damaged",
            JsonLine::Blank => "blank",
            JsonLine::TooLong => "too long",
            JsonLine::Unfinished => "unfinished",
        };
        Some((kind, span.length))
    }

    fn file_with(bytes: &[u8]) -> (tempfile::NamedTempFile, LineReader) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        let reader = LineReader::new(file.reopen().unwrap());
        (file, reader)
    }

    #[test]
    fn every_byte_belongs_to_one_line() {
        let (_file, mut reader) = file_with("\u{feff}{}\r\n\r\n[1]\n{} {}\n{\"a\":{}}".as_bytes());
        assert_eq!(
            Vec::from_iter(std::iter::from_fn(|| next(&mut reader))),
            [("object", 7), ("blank", 2), ("damaged", 4), ("damaged", 6), ("object", 8)]
        );
    }

    #[test]
    fn the_rest_of_an_unfinished_line_is_not_read_as_a_line() {
        let (mut file, mut reader) = file_with(b"{\"a\":");
        assert_eq!(next(&mut reader), Some(("unfinished", 5)));
        file.write_all(b"{}}\n").unwrap();
        assert_eq!(next(&mut reader), None);
    }

    #[test]
    fn a_line_over_the_limit_is_skipped() {
        let long = vec![b'x'; MAX_LINE_LEN as usize + 1];
        let (_file, mut reader) = file_with(&[&long, &b"\n{}\n"[..]].concat());
        assert_eq!(next(&mut reader), Some(("too long", MAX_LINE_LEN + 2)));
        assert_eq!(next(&mut reader), Some(("object", 3)));
    }
}
