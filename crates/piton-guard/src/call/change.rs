//! The text of a file before and after a call.

use std::sync::Arc;

use super::{FileUse, TextChange};
use crate::file_system::FileSystem;
use crate::path::UNKNOWN;
use crate::text::Revision;

/// Each replacement copies the file. Past this many bytes, only the replaced parts are compared.
const MAX_BYTES_COPIED: usize = 64 << 20;

/// How much of a file the checks on text see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// The call changes the file more than once, so its last state is not known.
    Interim,
    /// The call changes so many files that this one is not opened.
    Shown,
}

impl FileUse {
    /// The text before and after the change, where that can be told. Without the file, these are
    /// only the parts that the call shows.
    pub(crate) fn texts(&self, fs: &dyn FileSystem) -> Option<(String, String)> {
        let (old, new, _) = self.change.as_ref()?.apply(self.path(), fs.text_of(self.path()));
        Some((old, new))
    }

    /// The same for checks on text, which share one reading of the file.
    pub(crate) fn revision(&self, fs: &dyn FileSystem) -> Option<&Arc<Revision>> {
        let read = || {
            let (change, path) = (self.change.as_ref()?, self.path());
            let current = if self.extent == Extent::Shown { None } else { fs.text_of(path) };
            let is_unread = current.is_none() && fs.exists(path);
            if is_unread && matches!(change, TextChange::Whole(_)) {
                return None;
            }
            let (old, new, is_whole) = change.apply(path, current);
            let is_whole =
                is_whole && !is_unread && self.extent == Extent::Whole && !new.contains(UNKNOWN);
            Some(Arc::new(Revision::of_file(path, old, new, is_whole)))
        };
        self.revision.get_or_init(read).as_ref()
    }
}

impl TextChange {
    /// The old text, the new one, and whether that is all of the file.
    fn apply(&self, path: &str, current: Option<String>) -> (String, String, bool) {
        let exists = current.is_some();
        let old = current.unwrap_or_default().replace("\r\n", "\n");
        match self {
            Self::Whole(new) => (old, new.clone(), true),
            // What an unknown command appends is given as empty.
            Self::Append(more) => (old.clone(), old + more, !more.is_empty()),
            Self::Replace(pairs) => match replace_each(&old, pairs) {
                Some(new) => (old, new, exists),
                None => {
                    let (from, to): (String, String) = pairs
                        .iter()
                        .map(|(from, to)| (from.clone() + "\n", to.clone() + "\n"))
                        .collect();
                    let is_cell = path.ends_with(".ipynb") && from.trim().is_empty();
                    (if is_cell { lines_in_notebook(&to, &old) } else { from }, to, false)
                }
            },
        }
    }
}

fn replace_each(text: &str, pairs: &[(String, String)]) -> Option<String> {
    let mut copied = 0;
    pairs.iter().try_fold(text.to_owned(), |text, (from, to)| {
        copied += text.len();
        let is_found = copied <= MAX_BYTES_COPIED && !from.is_empty() && text.contains(from);
        is_found.then(|| text.replacen(from, to, 1))
    })
}

/// The lines of a cell that the notebook already has. An edit does not show the cell's old text.
fn lines_in_notebook(cell: &str, notebook: &str) -> String {
    let notebook: serde_json::Value = serde_json::from_str(notebook).unwrap_or_default();
    let sources = notebook["cells"].as_array().into_iter().flatten().map(|cell| &cell["source"]);
    let known: std::collections::HashSet<&str> = sources
        .flat_map(|source| source.as_array().map_or(std::slice::from_ref(source), Vec::as_slice))
        .flat_map(|text| text.as_str().unwrap_or_default().lines())
        .collect();
    cell.lines().filter(|line| known.contains(line)).flat_map(|line| [line, "\n"]).collect()
}
