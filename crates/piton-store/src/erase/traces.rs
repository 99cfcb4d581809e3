//! Decides whether the files need scrubbing. Deleted text stays in their unused space and their logs
//! until they are rewritten.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Stores;
use crate::connection::wal_path;
use crate::{Result, part_queue, private_options};

const MARK_NAME: &str = "scrub-due";
const CHUNK_SIZE: u64 = 1 << 20;
/// Chunks overlap by the largest page, so that a text within a page is whole in one of them.
const OVERLAP: usize = 8192;

/// A file that exists from just before anything is erased until the scrub has finished, so that a
/// later run finishes one that was killed or had no room.
///
/// Its length counts the erasing commits. It has no content, and so needs no free disk.
pub(crate) struct ScrubMark(PathBuf);

impl ScrubMark {
    pub fn in_folder(folder: &Path) -> Self {
        Self(folder.join(MARK_NAME))
    }

    /// `None` if no scrub is due.
    pub fn level(&self) -> io::Result<Option<u64>> {
        Ok(if_exists(self.0.metadata())?.map(|metadata| metadata.len()))
    }

    pub fn raise(&self) -> io::Result<()> {
        let file = private_options().write(true).create(true).truncate(false).open(&self.0)?;
        let level = file.metadata()?.len();
        file.set_len(level + 1)?;
        if level == 0 { file.sync_all() } else { Ok(()) }
    }

    /// Leaves the mark if another process has erased more since it was at `level`.
    pub fn clear(&self, level: u64) -> io::Result<()> {
        if self.level()? == Some(level) {
            if_exists(fs::remove_file(&self.0))?;
        }
        Ok(())
    }
}

impl Stores {
    /// Raises the mark if `is_in` finds something in the bytes of a file from which text is deleted
    /// in the ordinary course. That leaves out the archive, but not its log.
    pub(super) fn mark_traces(&self, is_in: &dyn Fn(&str) -> bool) -> Result<()> {
        let mark = ScrubMark::in_folder(&self.folder);
        if mark.level()?.is_none() && self.has_traces(is_in)? {
            mark.raise()?;
        }
        Ok(())
    }

    fn has_traces(&self, is_in: &dyn Fn(&str) -> bool) -> io::Result<bool> {
        let mut paths = Vec::new();
        for path in self.databases().filter_map(|database| database.path()) {
            paths.push(wal_path(path));
            if Some(path) != self.archive.database().path() {
                let file = File::open(path)?;
                let is_found = scan(&file, is_in);
                // Closing it would release the POSIX locks that SQLite has on the file.
                std::mem::forget(file);
                if is_found? {
                    return Ok(true);
                }
            }
        }
        let parts = if_exists(fs::read_dir(self.folder.join(part_queue::FOLDER)))?;
        paths.extend(parts.into_iter().flatten().flatten().map(|part| part.path()));
        for path in paths {
            if let Some(file) = if_exists(File::open(path))?
                && scan(&file, is_in)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn scan(file: &File, is_in: &dyn Fn(&str) -> bool) -> io::Result<bool> {
    let mut chunk = Vec::new();
    while file.take(CHUNK_SIZE).read_to_end(&mut chunk)? > 0 {
        if is_in(&String::from_utf8_lossy(&chunk)) {
            return Ok(true);
        }
        chunk.drain(..chunk.len().saturating_sub(OVERLAP));
    }
    Ok(false)
}

fn if_exists<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
