//! Finds the rules that a prompt or a tool call needs, when a brief cannot hold them all.
//!
//! A prompt seldom shares a word with the rule that it needs, so three kinds of evidence are added
//! up as log odds: shared words, shared topics from a thesaurus, and, with a model, meaning.

mod meaning;
mod names;
mod terms;
pub mod topics;

pub use meaning::{Vector, similarities};
pub use names::{names_in, names_of_command, names_of_path, paths_in};
pub use terms::{RuleQuery, Terms, Wording};

/// Raised whenever the same rule would get other terms or names, so that stored ones are redone.
pub const REVISION: u32 = 2 + piton_text::words::REVISION;

/// The weights for `log odds = w0 * words + w1 * topics + w2 * meaning + w3`, without a model. Word
/// evidence of 0.1 and topic evidence of 0.05 give 1.4 + 1.25 - 6.4 = -3.75.
///
/// All but the first are rounded from a logistic regression on `benches/probes/dev.jsonl`, whose
/// prompts avoid their rules' words.
const WEIGHTS_WITHOUT_MODEL: [f64; 4] = [14.0, 25.0, 0.0, -6.4];
/// The weights that replace [`WEIGHTS_WITHOUT_MODEL`] when a model gives a similarity.
const WEIGHTS_WITH_MODEL: [f64; 4] = [10.0, 17.0, 12.0, -6.9];
/// How much a shared word counts if it has already counted through its topics.
const THESAURUS_WORD_WEIGHT: f64 = 0.2;
/// Smoothing: rarity is computed as if the rulebook had this many more rules, so that a word in one
/// rule of three does not count as common.
const UNSEEN_RULES: f64 = 200.0;

/// The minimum log odds for sending a rule that is in force.
pub const PLAUSIBLE: f64 = -5.6;
/// The minimum log odds for sending words from chat that are no rule.
pub const CLEAR: f64 = -1.0;

/// A rule that could be sent.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// The rule's words and topics.
    pub terms: &'a Terms,
    /// How close its meaning is to the query's, if both are known.
    pub similarity: Option<f64>,
}

/// How well a candidate suits a query.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    /// Its place among the candidates.
    pub index: usize,
    /// The log odds that it is needed.
    pub odds: f64,
    /// The logarithm of the harm that sending the rule averts, per character of its length.
    pub worth: f64,
}

/// Judges every candidate, in order.
pub fn judge(query: &RuleQuery, candidates: &[Candidate<'_>]) -> Vec<Match> {
    let rarity = |holders: u32| {
        (1.0 + (candidates.len() as f64 + UNSEEN_RULES) / f64::from(holders + 1)).ln() / 3.0
    };
    let mut word_holders = vec![0; query.words.len()];
    let mut topic_holders = [0; topics::MAX_TOPICS];
    for Candidate { terms, .. } in candidates {
        for at in terms.words().filter_map(|word| query.place_of(word)) {
            word_holders[at] += 1;
        }
        for (topic, _) in terms.topics() {
            topic_holders[topic] += 1;
        }
    }
    let topic_rarity = topic_holders.map(rarity);
    let word_rarity: Vec<f64> = word_holders.into_iter().map(rarity).collect();
    let asked_words = unit(query.words.iter().zip(&word_rarity).map(|((_, own), rare)| own * rare));
    let word_worth: Vec<f64> = (query.words.iter().zip(asked_words).zip(word_rarity))
        .map(|((&(key, _), asked), rare)| {
            asked * rare * if topics::knows(key) { THESAURUS_WORD_WEIGHT } else { 1.0 }
        })
        .collect();
    let asked_topics = unit(query.topics.iter().zip(&topic_rarity).map(|(own, rare)| own * rare));
    let usual_rarity = rarity(candidates.len() as u32 / 100);

    let judge_one = |(index, Candidate { terms, similarity }): (usize, &Candidate<'_>)| {
        let shared = terms.words().filter_map(|word| query.place_of(word));
        let words = shared.map(|at| word_worth[at]).sum::<f64>()
            / softened(terms.words().len() as f64 * usual_rarity.powi(2));
        let (product, squares) =
            terms.topics().fold((0.0, 0.0), |(product, squares), (at, own)| {
                let weight = own * topic_rarity[at];
                (product + weight * asked_topics[at], squares + weight * weight)
            });
        let evidence = [words, product / softened(squares), similarity.unwrap_or(0.0), 1.0];
        let weights = if similarity.is_some() { WEIGHTS_WITH_MODEL } else { WEIGHTS_WITHOUT_MODEL };
        let odds = evidence.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>();
        Match { index, odds, worth: odds + terms.score() - (terms.length() as f64).ln() }
    };
    candidates.iter().enumerate().map(judge_one).collect()
}

/// The length of a vector, raised so that one faint match does not count as a perfect one.
fn softened(sum_of_squares: f64) -> f64 {
    sum_of_squares.sqrt() + 0.5
}

fn unit(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let weights: Vec<f64> = weights.collect();
    let length = softened(weights.iter().map(|weight| weight * weight).sum());
    weights.into_iter().map(|weight| weight / length).collect()
}
