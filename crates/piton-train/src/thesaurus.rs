//! Compiles the lists in `topics/` into the table that `piton-core` searches.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use piton_core::retrieval::topics;

/// Each line is `name: word two_words …`.
pub fn compile(lists: &str) -> Result<Vec<u8>> {
    let mut entries = BTreeSet::new();
    for (topic, line) in (0..).zip(lists.lines()) {
        ensure!(usize::from(topic) < topics::MAX_TOPICS, "there are too many topics");
        let (_, words) = line.split_once(':').with_context(|| format!("no name: {line}"))?;
        let keys = words.split_whitespace().map(|word| topics::key(&topics::stems(word)));
        entries.extend(keys.map(|key| topics::entry(key, topic)));
    }
    Ok(entries.into_iter().flatten().collect())
}
