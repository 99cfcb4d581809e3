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

/// Like [`content`], without the words that any correction may have, such as "this repo".
pub(super) fn subject<'t, 'a: 't>(tokens: impl IntoIterator<Item = &'t Token<'a>>) -> Stems {
    content(
        tokens
            .into_iter()
            .filter(|token| !token.is(lex::GENERAL_WORDS) && !token.is(lex::PREFIXES)),
    )
}

/// The first clause, with the "if …" or "when …" that follows it.
pub(super) fn with_condition<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match tokens.past_clause().past_mark(",").after(lex::ONLY_IN_SOME_CASE) {
        Some(condition) => tokens.before(condition.past_clause()),
        None => tokens.clause(),
    }
}

/// True if the words start as "oh wait, …" or "no, …" do.
pub(super) fn opens_with_correction(tokens: &[Token<'_>]) -> bool {
    let opening = tokens.before(past_correction(tokens));
    opening.has(lex::CORRECTION_OPENINGS) || opening.has("no")
}

/// What follows an opening such as "oh wait, my bad,".
pub(super) fn past_correction<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    loop {
        let rest = tokens.past(lex::INTERJECTIONS).past(lex::CORRECTION_OPENINGS);
        let rest = match rest {
            [mark, rest @ ..] if mark.is_break() => rest,
            // "no, it's npm" corrects, and "no npm" forbids.
            [no, rest @ ..]
                if no.is("no") && (rest.clause().is_empty() || rest.starts(lex::NEW_CLAUSES)) =>
            {
                rest
            }
            _ => rest,
        };
        if rest.len() == tokens.len() {
            return rest;
        }
        tokens = rest;
    }
}

/// True if a clause asks for a piece of work.
pub(super) fn has_task(tokens: &[Token<'_>]) -> bool {
    clause_starts(tokens).any(|clause| {
        (clause.starts(lex::EDITING_TASKS) || clause.starts(lex::OTHER_TASKS))
            && !clause.starts(lex::STARTS_OF_RULE)
    })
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
