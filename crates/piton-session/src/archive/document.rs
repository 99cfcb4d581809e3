//! Reads a file that is one JSON value with a list of messages, and not a record on each line.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use piton_core::history;
use piton_core::wire::{Object, Request};
use piton_hosts::export;
use rayon::prelude::*;

use super::lines::MaskedRecord;

const MAX_DOCUMENT_BYTES: u64 = 256 << 20;
/// This much of a file's start decides whether all of it is read into memory.
const PREVIEW_BYTES: u64 = 64 << 10;
const LIST_FIELDS: [&str; 3] = ["\"messages\"", "\"history\"", "\"input\""];

pub(super) enum Document {
    /// Messages in an API's form, which name no session and have no times.
    Request(Box<Request<Vec<u8>>>),
    /// A session that a host exported, as the records of a transcript.
    Export(Vec<MaskedRecord>),
}

/// The history in a file, or `None` if the file is not such a document. If its first line is a
/// whole JSON object, as `starts_with_record` says, that line must name a list of messages.
pub(super) fn read(path: &Path, starts_with_record: bool) -> Result<Option<Document>> {
    let mut preview = Vec::new();
    File::open(path)?.take(PREVIEW_BYTES).read_to_end(&mut preview)?;
    let (preview, encoding, _) = encoding_rs::UTF_8.decode(&preview);
    let first_line = preview.lines().next().unwrap_or_default();
    let may_be_document = preview.trim_start().starts_with(['[', '{'])
        && (!starts_with_record || LIST_FIELDS.iter().any(|field| first_line.contains(field)));
    let is_too_large = path.metadata()?.len() > MAX_DOCUMENT_BYTES;
    if may_be_document && !is_too_large {
        let bytes = fs::read(path)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        if let Some(transcript) = export::transcript(&text)? {
            let lines = transcript.par_lines().filter_map(|it| Object::parse_nested(it.as_bytes()));
            return Ok(Some(Document::Export(lines.map(|it| MaskedRecord::of(&it)).collect())));
        }
        if let Some(request) = history::request_in(text.as_bytes()) {
            return Ok(Some(Document::Request(Box::new(request))));
        }
    }
    ensure!(encoding == encoding_rs::UTF_8, "it is UTF-16; save it as UTF-8");
    ensure!(
        !(is_too_large && preview.trim_start().starts_with('[')),
        "it is over the limit of 256 MB for one JSON value; write a message on each line"
    );
    Ok(None)
}
