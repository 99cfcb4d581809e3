//! Reads and replaces the user's text files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use piton_core::Masked;

use crate::project;

pub(crate) const MAX_BYTES: u64 = 8 * 1024 * 1024;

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
    let (text, flaw) = read_unmasked(source)?;
    Ok(TextFile { text: Masked::new(&text), flaw })
}

/// Like [`read`], for text that is only compared, and never stored or shown as it is.
pub(crate) fn read_unmasked(source: impl Read) -> Result<(String, Option<&'static str>)> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is over the limit of 8 MB for a rule file; split it"
    );
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!text.contains('\0'), "it has NUL bytes, so it is not text; save it as UTF-8");
    let flaw = if is_malformed {
        Some("some of its characters are not valid UTF-8; save it as UTF-8")
    } else {
        None
    };
    Ok((text.into_owned(), flaw))
}

/// Replaces a file all at once, with the permissions it had. A new one is its owner's alone.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    // A device or a pipe must stay what it is.
    if path.exists() && !path.is_file() {
        return fs::write(path, content);
    }
    // Through a link, as dotfile managers make them, and not over it.
    let target = project::resolve(path);
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    if let Ok(metadata) = fs::metadata(&target) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
