//! What a statement is about, for rules that compile to nothing.

use std::collections::BTreeSet;

use piton_guard::compile::inflection::{common_start, stem};
use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::Token;
use piton_text::words::Stem;

use super::lexicon as lex;

pub(super) type Stems = BTreeSet<Stem>;

/// The stems of the words that say what something is about.
pub(super) fn content<'t, 'a: 't>(tokens: impl IntoIterator<Item = &'t Token<'a>>) -> Stems {
    let words = tokens.into_iter().filter(|token| {
        !token.is_break() && !token.is(lex::EMPTY_WORDS) && !token.is(lex::FUNCTION_WORDS)
    });
    // A name such as `a.ts` stays whole, or it would be about every other `.ts` file too.
    let parts =
        words.flat_map(|token| token.text.split(['/', ' ', '-'])).filter(|part| !part.is_empty());
    parts.map(|part| stem(&part.to_lowercase())).collect()
}

/// A quick test that spares reading most of a large rulebook.
pub(super) fn may_share(stems: &Stems, text: &str) -> bool {
    let text = text.to_lowercase();
    stems.iter().any(|stem| text.contains(common_start(stem)))
}

/// The tokens from the start of each clause on.
pub(super) fn clause_starts<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let starts = (0..tokens.len()).filter(|&at| at == 0 || tokens[at - 1].ends_clause());
    starts.map(|at| tokens[at..].past(lex::CLAUSE_FILLERS))
}
