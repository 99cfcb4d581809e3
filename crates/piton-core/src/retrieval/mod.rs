//! Finds the rules that a prompt or a tool call needs, when a brief cannot hold them all.
//!
//! A prompt seldom shares a word with the rule that it needs, so three kinds of evidence are added
//! up as log odds: shared words, shared topics from a thesaurus, and, with a model, meaning. The
//! phrases that were written for a rule add to all three.

mod index;
mod meaning;
mod names;
mod query;
mod terms;
pub mod topics;

pub use index::{Index, IndexedRule};
pub use meaning::{Vector, similarities};
pub use names::{names_in, names_of_command, names_of_path, paths_in};
use query::Asked;
pub use query::RuleQuery;
pub use terms::{Terms, Wording, digest};

/// Raised whenever the same rule would get other terms or names, so that stored ones are redone.
pub const REVISION: u32 = 3 + piton_text::words::REVISION;

/// The weights for `log odds = w0 * words + w1 * topics + w2 * meaning + w3`. With no phrases and no
/// model, word evidence of 0.1 and topic evidence of 0.05 give 1.4 + 1.1 - 6.2 = -3.7.
///
/// They are fitted on `benches/probes/dev.jsonl`. Its prompts avoid their rules' words, so it cannot
/// give `w0` for a rule without phrases. Those for a rule with phrases must also hold when only one
/// phrase is left, since phrases often miss the situation at hand and topics then find the rule.
/// `w3` is set so that [`PLAUSIBLE`] turns away hardly any needed rule that a prompt has room for.
const fn weights(has_phrases: bool, has_meaning: bool) -> [f64; 4] {
    match (has_phrases, has_meaning) {
        (false, false) => [14.0, 22.0, 0.0, -6.2],
        (false, true) => [10.0, 16.0, 11.0, -6.7],
        (true, false) => [7.0, 12.0, 0.0, -6.6],
        (true, true) => [5.0, 8.0, 8.0, -6.8],
    }
}

/// Smoothing: rarity is computed as if the rulebook had this many more rules, so that a word in one
/// rule of three does not count as common.
const UNSEEN_RULES: f64 = 200.0;

/// The minimum log odds for sending a rule that is in force.
pub const PLAUSIBLE: f64 = -5.6;
/// The minimum log odds for sending a rule with a call that does not name it. An agent makes dozens
/// of calls for each prompt, and most need nothing.
pub const LIKELY: f64 = 1.0;
/// The minimum log odds for sending words from chat that are no rule.
pub const CLEAR: f64 = -1.0;

/// What a rule has in common with a query.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    words: f32,
    topics: f32,
    /// The place of the first of the query's names that the rule has.
    pub name: Option<u16>,
}

impl Evidence {
    /// The log odds that the rule is needed. `similarity` is how close its meaning is to the
    /// query's, if both are known.
    pub fn odds(self, rule: &IndexedRule, similarity: Option<f64>) -> f64 {
        let evidence = [self.words.into(), self.topics.into(), similarity.unwrap_or(0.0), 1.0];
        let weights = weights(rule.phrases != 0, similarity.is_some());
        evidence.iter().zip(weights).map(|(value, weight)| value * weight).sum()
    }
}

impl IndexedRule {
    /// The logarithm of the harm that sending the rule averts, per character of its length.
    pub fn worth(&self, odds: f64) -> f64 {
        odds + self.score - (self.length as f64).ln()
    }
}

/// The evidence for every rule of the indexes, in order.
pub fn weigh(query: &RuleQuery, indexes: &[Index]) -> Vec<Evidence> {
    let mut holders = vec![0; query.asked.len()];
    let mut shared = Vec::new();
    let mut count = 0;
    for index in indexes {
        for (key, rule, weight) in index.postings().filter(|it| it.1 < index.rule_count()) {
            if let Some(at) = query.place_of(key) {
                holders[at] += 1;
                shared.push((at as u16, (count + rule) as u32, weight));
            }
        }
        count += index.rule_count();
    }
    let worths = worths(query, &holders, count);
    let mut evidence = vec![Evidence::default(); count];
    for (at, rule, weight) in shared {
        let (found, weight) = (&mut evidence[rule as usize], f64::from(weight) * terms::STEP);
        match worths[usize::from(at)] {
            Asked::Word(worth) => found.words += (worth * weight) as f32,
            Asked::Topic(worth) => found.topics += (worth * weight) as f32,
            Asked::Name(place) => {
                found.name = Some(found.name.unwrap_or(u16::MAX).min(place as u16))
            }
        }
    }
    evidence
}

/// What each key of the query is worth, given how many of `count` rules have it. Rarity counts once
/// for the query and once for the rule, as in a cosine of tf-idf vectors.
fn worths(query: &RuleQuery, holders: &[u32], count: usize) -> Vec<Asked> {
    let rarity =
        |holders: u32| (1.0 + (count as f64 + UNSEEN_RULES) / f64::from(holders + 1)).ln() / 3.0;
    let keys = || query.asked.iter().zip(holders).map(|(&(_, asked), &it)| (asked, rarity(it)));
    let (mut word_squares, mut topic_squares) = (0.0, 0.0);
    for (asked, rarity) in keys() {
        match asked {
            Asked::Word(weight) => word_squares += (weight * rarity).powi(2),
            Asked::Topic(weight) => topic_squares += (weight * rarity).powi(2),
            Asked::Name(_) => {}
        }
    }
    let worth = |(asked, rarity): (Asked, f64)| match asked {
        Asked::Word(weight) => Asked::Word(weight * rarity * rarity / softened(word_squares)),
        Asked::Topic(weight) => Asked::Topic(weight * rarity * rarity / softened(topic_squares)),
        Asked::Name(_) => asked,
    };
    keys().map(worth).collect()
}

/// The length of a vector, raised so that one faint match does not count as a perfect one.
fn softened(sum_of_squares: f64) -> f64 {
    sum_of_squares.sqrt() + 0.5
}
