//! Reads a rule file's text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use piton_core::Masked;

const LARGEST: u64 = 8 * 1024 * 1024;

pub struct TextFile {
    pub text: Masked,
    /// Says why some characters are missing, if they are.
    pub flaw: Option<&'static str>,
}

/// Opens a file that the user named; `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read(source: impl Read) -> Result<TextFile> {
    let mut bytes = Vec::new();
    source.take(LARGEST + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= LARGEST,
        "it is over the limit of 8 MB for a rule file; split it"
    );
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!text.contains('\0'), "it has NUL bytes, so it is not text; save it as UTF-8");
    let flaw =
        is_malformed.then_some("some of its characters are not valid UTF-8; save it as UTF-8");
    Ok(TextFile { text: Masked::new(&text), flaw })
}
