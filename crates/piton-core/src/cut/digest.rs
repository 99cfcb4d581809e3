//! Builds the digest, the message that replaces the removed turns. It is always built from the
//! original messages, never from an earlier digest.

use super::words::Delivery;
use crate::Id;
use crate::own_output::DIGEST;
use crate::own_output::digest::{EXCERPTS, KEPT, TAKEN_BACK};

/// Follows the reference of the index.
const LISTS: &str = "` lists them all, with the user's prompts.";

/// `sections` follow the brief. `index` refers to the list of everything removed. `lost_system` counts the system messages that
/// did not fit.
pub(super) fn digest(
    delivery: &Delivery,
    sections: &[String],
    excerpts: &[String],
    index: Id,
    lost_system: usize,
) -> String {
    let mut text = format!(
        "{DIGEST} earlier turns were taken out to save room, and nothing was rephrased. \
         `piton show REF` or Piton's `read` tool prints an original, and `piton search WORDS` finds one; `piton show {index}{LISTS}"
    );
    if lost_system > 0 {
        text +=
            &format!(" It also has the system messages that found no room here ({lost_system}).");
    }
    if let Some(brief) = &delivery.brief {
        text += "\n\n";
        text += &brief.text;
    }
    if !delivery.taken_back.is_empty() {
        text += &format!("\n\n{TAKEN_BACK}\n- {}", delivery.taken_back.join("\n- "));
    }
    for section in sections {
        text += "\n\n";
        text += section;
    }
    if !excerpts.is_empty() {
        text += &format!("\n\n{EXCERPTS}\n{}", excerpts.join("\n"));
    }
    text
}

pub(super) fn with_kept_turns(digest: &str, turns: usize) -> String {
    format!("{digest}\n\n{KEPT}{turns}.")
}

/// All that a compaction takes from the digest of the last one.
#[derive(Clone, Copy, Debug)]
pub struct EarlierDigest {
    pub index: Option<Id>,
    pub kept_turns: usize,
}

impl EarlierDigest {
    pub fn read(digest: &str) -> Self {
        let index = digest.split_once(LISTS).and_then(|(start, _)| start.rsplit(' ').next());
        let turns =
            digest.trim_end().rsplit_once(KEPT).and_then(|(_, rest)| rest.strip_suffix('.'));
        Self {
            index: index.and_then(Id::starting_with).map(|ids| *ids.start()),
            kept_turns: turns.and_then(|turns| turns.parse().ok()).unwrap_or(0),
        }
    }
}
