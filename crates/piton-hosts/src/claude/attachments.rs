//! What Claude Code has added after the messages of a history. It keeps that with a message, but does
//! not show it to a plugin, so it is read from the transcript.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;
use piton_core::cut::Attachment;
use piton_core::own_output::brief::HEADER_START;
use piton_core::wire::estimate;

use crate::transcript::{JsonLine, LineReader};

/// Reads from a byte offset. `places` has the index in the history of each message, by its id.
pub fn read(
    path: &Path,
    offset: u64,
    places: &HashMap<&str, usize>,
) -> io::Result<Vec<Attachment>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let (mut lines, mut buffer) = (LineReader::new(file), Vec::new());
    let (mut attachments, mut last_message) = (Vec::new(), None);
    while let Some(span) = lines.read_into(&mut buffer)? {
        if let JsonLine::Object(line) = span.parse(&buffer) {
            let text = match line.word("type") {
                "attachment" => line.get("rendered").bytes,
                "user" if line.is_true("isMeta") => line.get("message").bytes,
                "user" | "assistant" => {
                    last_message = places.get(line.word("uuid")).copied();
                    b""
                }
                _ => b"",
            };
            if let Some(message) = last_message.filter(|_| !text.is_empty()) {
                let is_brief = line.object("attachment").word("hookEvent") == "SessionStart"
                    && memmem::find(text, HEADER_START.as_bytes()).is_some();
                attachments.push(Attachment { message, tokens: estimate(text), is_brief });
            }
        }
        buffer.clear();
    }
    Ok(attachments)
}
