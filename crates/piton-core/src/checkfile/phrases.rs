//! Phrases that say when a rule matters. They are searched, and never shown to an agent.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::quotation::normalise;
use crate::{Item, prose};

/// A shorter quotation stands only for a rule that it gives whole. In normalised bytes.
const MIN_PART_LEN: usize = 12;
/// A rule of fewer bytes is quoted with its heading, and one of more only in part.
const SHORT_RULE_LEN: usize = 30;
const LONG_RULE_LEN: usize = 240;

/// One `[[phrases]]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhraseEntry {
    /// The words of the rule that they are for.
    pub quotation: String,
    /// One phrase a line.
    pub phrases: String,
}

impl PhraseEntry {
    /// How a new entry quotes a rule.
    pub fn quotation_of(item: &Item) -> String {
        let words = if item.text.len() < SHORT_RULE_LEN { item.gist() } else { item.text.clone() };
        let words = Vec::from_iter(words.split_whitespace()).join(" ");
        let start = &words[..prose::floor_boundary(&words, LONG_RULE_LEN)];
        match start.rsplit_once(' ') {
            Some((whole_words, _)) if start != words && whole_words.len() > SHORT_RULE_LEN => {
                whole_words.to_owned()
            }
            _ => start.to_owned(),
        }
    }

    /// The entry as the file has it.
    pub fn to_toml(&self) -> String {
        let rule = toml_edit::Value::from(&self.quotation);
        let when = toml_edit::Array::from_iter(self.phrases.lines());
        format!("[[phrases]]\nrule = {rule}\nwhen = {when}\n")
    }
}

/// Finds the phrases of many rules, in time that does not grow with the number of entries.
#[derive(Default)]
pub struct Phrasebook {
    /// The phrases by their normalised quotation.
    phrases: HashMap<String, String>,
    /// The lengths of the quotations that start with these bytes.
    lengths: HashMap<[u8; MIN_PART_LEN], Vec<usize>>,
}

impl Phrasebook {
    pub fn new(entries: &[PhraseEntry]) -> Self {
        let mut book = Self::default();
        for PhraseEntry { quotation, phrases } in entries {
            let key = key_of(quotation);
            if let Some(&start) = key.as_bytes().first_chunk() {
                let lengths = book.lengths.entry(start).or_default();
                if !lengths.contains(&key.len()) {
                    lengths.push(key.len());
                }
            }
            let known = book.phrases.entry(key).or_default();
            known.push_str(phrases);
            known.push('\n');
        }
        book
    }

    /// A rule's phrases, one a line: those of the entries that quote it whole, or else in part.
    pub fn of(&self, item: &Item) -> String {
        let whole = self.quoting_whole(item);
        let keys = if whole.is_empty() { self.quoting_part(item) } else { whole };
        keys.into_iter().map(|key| self.phrases[key].as_str()).collect()
    }

    /// The items without phrases of their own. A rule may contain the whole of a shorter one, whose
    /// phrases do not count for it here.
    pub fn lacking<'a>(&self, items: &[&'a Item]) -> Vec<&'a Item> {
        let taken: HashSet<&str> = items.iter().flat_map(|it| self.quoting_whole(it)).collect();
        let lacks = |item: &&Item| {
            self.quoting_whole(item).is_empty()
                && self.quoting_part(item).iter().all(|key| taken.contains(key))
        };
        items.iter().copied().filter(lacks).collect()
    }

    /// The entries that quote none of the items.
    pub fn lapsed<'e>(&self, entries: &'e [PhraseEntry], items: &[&Item]) -> Vec<&'e PhraseEntry> {
        let quoting = |item: &&Item| [self.quoting_whole(item), self.quoting_part(item)].concat();
        let used: HashSet<&str> = items.iter().flat_map(quoting).collect();
        entries.iter().filter(|entry| !used.contains(&*key_of(&entry.quotation))).collect()
    }

    fn quoting_whole(&self, item: &Item) -> Vec<&str> {
        if self.phrases.is_empty() {
            return Vec::new();
        }
        let with_heading = (!item.context.is_empty()).then(|| item.gist());
        let texts = [&item.text].into_iter().chain(&with_heading);
        texts.filter_map(|text| self.known(&key_of(text))).collect()
    }

    /// A quotation may start in the headings above an item, but must reach its own words.
    fn quoting_part(&self, item: &Item) -> Vec<&str> {
        if self.lengths.is_empty() {
            return Vec::new();
        }
        let context = normalise(&item.context);
        let words = context.clone() + &normalise(&item.text);
        let mut keys = Vec::new();
        for (start, window) in words.as_bytes().windows(MIN_PART_LEN).enumerate() {
            let ends = self.lengths.get(window).into_iter().flatten().map(|length| start + length);
            let parts = ends.filter(|&end| end > context.len()).map(|end| words.get(start..end));
            keys.extend(parts.filter_map(|part| self.known(part?)));
        }
        keys.dedup();
        keys
    }

    fn known(&self, key: &str) -> Option<&str> {
        self.phrases.get_key_value(key).map(|(key, _)| key.as_str())
    }
}

/// A final full stop does not count.
fn key_of(quotation: &str) -> String {
    let mut key = normalise(quotation);
    key.truncate(key.trim_end_matches('.').len());
    key
}
