//! Keeps pages of description out of a brief. Rule files often describe the project at length, and
//! the agent can read that for itself or be sent it when a prompt is about it.

use std::collections::HashSet;

use crate::Id;
use crate::brief::{self, Group, GroupSource};
use crate::item::{Item, Kind};

/// The most description that one brief takes from the files that may be abridged.
const DESCRIPTION_BUDGET: usize = 1500;

/// Words that are common in English and in no other language.
const ENGLISH_WORDS: [&str; 10] =
    ["the", "and", "of", "with", "from", "this", "that", "when", "are", "not"];
/// In English, even a terse file has one of [`ENGLISH_WORDS`] in this many words.
const WORDS_PER_ENGLISH_WORD: usize = 50;

/// Takes description out of some files' groups, but for what is `needed` and, within the budget,
/// what scores best.
pub fn abridge(mut files: Vec<&mut Group>, needed: &HashSet<Id>) {
    // In other languages the classifier misses too many rules to call the rest description.
    files.retain(|group| is_english(group));
    let items = files.iter().flat_map(|group| &group.entries).map(|entry| &entry.item);
    let mut description =
        Vec::from_iter(items.filter(|item| is_description(item) && !needed.contains(&item.id)));
    description.sort_by(|a, b| b.triage.score.total_cmp(&a.triage.score));
    let mut room = DESCRIPTION_BUDGET;
    let mut left_out = HashSet::new();
    for item in description {
        match room.checked_sub(brief::length(&item.full_text())) {
            Some(rest) => room = rest,
            None => _ = left_out.insert(item.id),
        }
    }
    for Group { source, entries } in files {
        let count = entries.len();
        entries.retain(|entry| !left_out.contains(&entry.item.id));
        if let GroupSource::File { is_abridged, .. } = source {
            *is_abridged = entries.len() < count;
        }
    }
}

fn is_description(item: &Item) -> bool {
    !item.triage.pinned && item.triage.kind != Kind::Preference
}

fn is_english(group: &Group) -> bool {
    let words = || group.entries.iter().flat_map(|entry| entry.item.text.split_whitespace());
    let is_english = |word: &&str| ENGLISH_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word));
    words().filter(is_english).count() * WORDS_PER_ENGLISH_WORD >= words().count()
}
