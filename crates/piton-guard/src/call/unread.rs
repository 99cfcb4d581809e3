//! What is known of the part of a call that is past a limit: only the words and folders in it.

use std::collections::{BTreeSet, HashSet};

use super::FileSystem;
use crate::path;

#[derive(Debug, Default)]
pub(crate) struct Unread {
    /// Runs of letters and digits, in lower case.
    words: HashSet<String>,
    /// The folders of the paths in it, so that their rule files are found.
    pub(super) folders: BTreeSet<String>,
}

impl Unread {
    /// Adds a script or a path that starts from `folder`.
    pub(super) fn add(&mut self, text: &str, folder: &str, fs: &dyn FileSystem) {
        let place = path::inside(folder, fs.root()).unwrap_or_default();
        self.words.extend(words_of(text).chain(words_of(place)));
        let paths = text.split(|c: char| c.is_whitespace() || "\"'`;&|<>(){},=".contains(c));
        let parents: HashSet<&str> =
            paths.filter_map(|word| Some(word.rsplit_once('/')?.0)).collect();
        for parent in parents {
            let parent = path::normalise(&path::join(folder, parent));
            if !self.folders.contains(&parent) && fs.is_folder(&parent) {
                self.folders.insert(parent);
            }
        }
    }

    /// True if the whole call was read.
    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// True if the unread text has every word of `name`.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        // `python3` is a `python`.
        let has = |word: String| self.words.contains(&word) || self.words.contains(&(word + "3"));
        words_of(name).all(has)
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }
}

fn words_of(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}
