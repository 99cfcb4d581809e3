//! Finds the things that a clause names, whatever else it says.

use crate::compile::nouns::Aim;
use crate::compile::tokens::Token;
use crate::compile::topic::TopicReader;

/// No topic takes more words than this.
const MAX_WORDS: usize = 12;

/// What the longest readable start of `tokens` names, and the tokens after it. "push to main on
/// Fridays" gives pushing to main, and "on Fridays". `earlier` is what a pronoun may refer to.
pub(super) fn topic_at<'t, 'a>(
    tokens: &'t [Token<'a>],
    earlier: &[Token<'a>],
) -> Option<(Vec<Aim>, &'t [Token<'a>])> {
    let reader = TopicReader { earlier, is_lenient: false };
    (1..=tokens.len().min(MAX_WORDS)).rev().find_map(|length| {
        let (words, rest) = tokens.split_at(length);
        Some((reader.verbs(words).or_else(|| reader.noun(words))?.whole()?, rest))
    })
}
