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
