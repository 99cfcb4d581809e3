//! What `init` found in each file, as far as taking Piton out of it does not give that back.
//!
//! A wired file does not show whether it existed before, or had an empty `"hooks"`. The record has
//! only such differences and no copy, since settings hold secrets.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use piton_core::Address;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::is_wired;
use crate::settings::SettingsPlan;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Original {
    /// `init` created the file or folder.
    Absent,
    /// `edits` turn the text whose hash is `unwired` into the original.
    Present { unwired: String, edits: Vec<(Range<usize>, Vec<u8>)> },
}

/// Without a record, `uninstall` still takes Piton out, and leaves the files in place.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Originals {
    by_path: BTreeMap<String, Original>,
}

impl Originals {
    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty()
    }

    /// Records the files that `plan` has just added Piton to, given what `uninstall` would have
    /// done before and would do now.
    pub fn remember_entered(
        &mut self,
        plan: &SettingsPlan,
        before: &SettingsPlan,
        after: &SettingsPlan,
    ) {
        for unwired in after.changed() {
            let path = &unwired.path;
            let entered = plan.changed().find(|file| file.path == *path);
            let Some(original) = entered.and_then(|file| file.original.as_deref()) else {
                continue;
            };
            // One file may have an entry for each project. The first one's record holds for all.
            let is_known = is_wired(original) && self.was_created(path).is_some();
            if !is_known && !before.changed().any(|file| file.path == *path) {
                self.remember(path, Some(original), &unwired.text);
            }
        }
    }

    /// `unwired` is what taking Piton out of the file would leave.
    pub fn remember(&mut self, path: &Path, original: Option<&str>, unwired: &str) {
        let record = match original {
            None => Original::Absent,
            Some(original) => {
                Original::Present { unwired: hash(unwired), edits: edits(unwired, original) }
            }
        };
        self.by_path.insert(path.to_string_lossy().into(), record);
    }

    pub fn forget(&mut self, path: &Path) {
        self.by_path.remove(&*path.to_string_lossy());
    }

    /// Whether `init` created a file or folder, if there is a record of it.
    pub fn was_created(&self, path: &Path) -> Option<bool> {
        Some(matches!(self.by_path.get(&*path.to_string_lossy())?, Original::Absent))
    }

    /// The file as `init` found it, unless it has been edited since.
    pub fn restore(&self, path: &Path, text: &str) -> Option<String> {
        let Original::Present { unwired, edits } = self.by_path.get(&*path.to_string_lossy())?
        else {
            return None;
        };
        if hash(text) != *unwired {
            return None;
        }
        let (mut original, mut done) = (Vec::new(), 0);
        for (range, bytes) in edits {
            original.extend(text.as_bytes().get(done..range.start)?);
            original.extend(bytes);
            done = range.end;
        }
        original.extend(text.as_bytes().get(done..)?);
        String::from_utf8(original).ok()
    }
}

fn edits(from: &str, to: &str) -> Vec<(Range<usize>, Vec<u8>)> {
    let (mut edits, mut at) = (Vec::new(), 0);
    for change in capture_diff_slices(Algorithm::Myers, from.as_bytes(), to.as_bytes()) {
        let range = at..at + change.old_range().len();
        at = range.end;
        if change.tag() != DiffTag::Equal {
            edits.push((range, to.as_bytes()[change.new_range()].to_vec()));
        }
    }
    edits
}

fn hash(text: &str) -> String {
    Address::of(text).reference().to_string()
}
