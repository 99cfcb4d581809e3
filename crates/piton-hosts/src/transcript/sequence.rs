//! Adds to a record's header what its own line cannot tell.

use std::path::{Path, PathBuf};

use super::RecordHeader;

/// Marks the two ends of a run of lines in which a compaction writes the kept messages again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Copying {
    /// The lines after this one are copies.
    Starts,
    /// This line is no copy, nor are those after it.
    Ends,
}

/// Takes the headers of one file in order.
#[derive(Default)]
pub struct RecordSequence {
    path: PathBuf,
    is_copying: bool,
}

impl RecordSequence {
    pub fn new(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self { path, is_copying: false }
    }

    pub fn complete(&mut self, header: &mut RecordHeader) {
        if let Some(complete) = header.complete_from_path {
            complete(header, &self.path);
        }
        header.is_copy |= self.is_copying && header.copying != Some(Copying::Ends);
        if let Some(copying) = header.copying {
            self.is_copying = copying == Copying::Starts;
        }
    }
}
