//! Reads a file that is one JSON value with a list of messages, and not a record on each line.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use piton_core::history;
use piton_core::wire::Request;

const MAX_DOCUMENT_BYTES: u64 = 256 << 20;
/// This much of a file's start decides whether all of it is read into memory.
const PREVIEW_BYTES: u64 = 64 << 10;
const LIST_FIELDS: [&str; 3] = ["\"messages\"", "\"history\"", "\"input\""];

/// The history in a file, or `None` if the file is not such a document. If its first line is a
/// whole JSON object, as `starts_with_record` says, that line must name a list of messages.
pub(super) fn read(path: &Path, starts_with_record: bool) -> Result<Option<Request<Vec<u8>>>> {
    let mut preview = Vec::new();
    File::open(path)?.take(PREVIEW_BYTES).read_to_end(&mut preview)?;
    let (preview, encoding, _) = encoding_rs::UTF_8.decode(&preview);
    let first_line = preview.lines().next().unwrap_or_default();
    let may_be_document = preview.trim_start().starts_with(['[', '{'])
        && (!starts_with_record || LIST_FIELDS.iter().any(|field| first_line.contains(field)));
    let is_too_large = path.metadata()?.len() > MAX_DOCUMENT_BYTES;
    if may_be_document && !is_too_large {
        let bytes = fs::read(path)?;
        if let Some(request) = history::request_in(encoding_rs::UTF_8.decode(&bytes).0.as_bytes()) {
            return Ok(Some(request));
        }
    }
    ensure!(encoding == encoding_rs::UTF_8, "it is UTF-16; save it as UTF-8");
    ensure!(
        !(is_too_large && preview.trim_start().starts_with('[')),
        "it is over the limit of 256 MB for one JSON value; write a message on each line"
    );
    Ok(None)
}
