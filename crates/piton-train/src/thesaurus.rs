//! Compiles the lists in `topics/` into the table that `piton-core` searches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};
use piton_core::retrieval::topics;

use crate::corpus::Example;

/// A word counts as rare in the corpus if fewer lines than this have it.
const RARE_LINES: f64 = 20.0;
/// How fast a word's weight falls with the number of its topics and of its lines.
const FALL: f64 = 0.3;

/// Each line is `name: word two_words …`. A word says little about a topic if it is in many
/// others, or if many of the `examples` have it, as they have "add" and "file".
pub fn compile(lists: &str, examples: &[Example]) -> Result<Vec<u8>> {
    let mut topics_of: BTreeMap<u32, BTreeSet<u16>> = BTreeMap::new();
    for (topic, line) in (0..).zip(lists.lines()) {
        ensure!(usize::from(topic) < topics::MAX_TOPICS, "there are too many topics");
        let (_, words) = line.split_once(':').with_context(|| format!("no name: {line}"))?;
        for word in words.split_whitespace() {
            topics_of.entry(topics::key(&topics::stems(word))).or_default().insert(topic);
        }
    }
    let mut lines_with: HashMap<u32, f64> = HashMap::new();
    for key in examples.iter().flat_map(|it| topics::keys(&topics::stems(&it.text))) {
        *lines_with.entry(key).or_default() += 1.0;
    }
    let mut table = Vec::new();
    for (key, own) in topics_of {
        let commonness = 1.0 + lines_with.get(&key).unwrap_or(&0.0) / RARE_LINES;
        let weight = (own.len() as f64 * commonness).powf(-FALL);
        table.extend(own.into_iter().flat_map(|topic| topics::entry(key, topic, weight)));
    }
    Ok(table)
}
