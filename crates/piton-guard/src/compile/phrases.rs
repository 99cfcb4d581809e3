//! Matches phrases against tokens.

use super::inflection::is_same_word;
use super::lexicon::{self as lex, PhraseList};
use super::phrase_index::PhraseIndex;
use super::tokens::{Token, TokenKind};

/// Matches a [`PhraseList`], or a single phrase, against tokens.
pub trait Phrases {
    /// The tokens after the longest of the phrases that they start with.
    fn after(&self, phrases: PhraseList) -> Option<&Self>;

    /// Like `after`, but in any inflection and with words such as "any" and "the" in between.
    fn after_loosely(&self, phrases: PhraseList) -> Option<&Self>;

    /// True if the tokens start with one of the phrases.
    fn starts(&self, phrases: PhraseList) -> bool {
        self.after(phrases).is_some()
    }

    /// Skips any number of the phrases, or none.
    fn past(&self, phrases: PhraseList) -> &Self {
        let mut rest = self;
        while let Some(after) = rest.after(phrases) {
            rest = after;
        }
        rest
    }

    /// True if one of the phrases is anywhere in the tokens.
    fn has(&self, phrases: PhraseList) -> bool;

    /// What follows a punctuation mark that is one of `marks`.
    fn after_mark(&self, marks: &str) -> Option<&Self>;

    /// Skips one of `marks`, if the tokens start with one.
    fn past_mark(&self, marks: &str) -> &Self {
        self.after_mark(marks).unwrap_or(self)
    }

    /// The tokens up to the next punctuation or conjunction.
    fn clause(&self) -> &Self;

    /// What follows the clause.
    fn past_clause(&self) -> &Self;

    /// The tokens before `rest`, which must be a suffix of them.
    fn before(&self, rest: &Self) -> &Self;
}

impl Phrases for [Token<'_>] {
    fn after(&self, phrases: PhraseList) -> Option<&Self> {
        let (word, index) = (&self.first()?.word, PhraseIndex::of(phrases));
        if index.may_have(word) { after_longest(self, index) } else { None }
    }

    fn after_loosely(&self, phrases: PhraseList) -> Option<&Self> {
        let first = self.first().filter(|first| first.kind == TokenKind::Word)?;
        let index = PhraseIndex::of(phrases);
        let openings = index.starting_with(first.common_start());
        let rests = openings.filter_map(|opening| after_phrase(self, opening.phrase, true));
        rests.min_by_key(|rest| rest.len())
    }

    fn has(&self, phrases: PhraseList) -> bool {
        let index = PhraseIndex::of(phrases);
        let mut places = (0..self.len()).filter(|&at| index.may_have(&self[at].word));
        places.any(|at| after_longest(&self[at..], index).is_some())
    }

    fn clause(&self) -> &Self {
        self.split(|token| token.is_break() || token.is(lex::CONJUNCTIONS)).next().unwrap_or(self)
    }

    fn past_clause(&self) -> &Self {
        &self[self.clause().len()..]
    }

    fn after_mark(&self, marks: &str) -> Option<&Self> {
        let (first, rest) = self.split_first()?;
        if first.is_break() && marks.contains(first.text) { Some(rest) } else { None }
    }

    fn before(&self, rest: &Self) -> &Self {
        &self[..self.len().saturating_sub(rest.len())]
    }
}

#[inline(never)]
fn after_longest<'t, 'a>(tokens: &'t [Token<'a>], index: &PhraseIndex) -> Option<&'t [Token<'a>]> {
    let openings = index.equal_to(&tokens.first()?.word);
    let rests = openings.filter_map(|opening| after_phrase(tokens, opening.phrase, false));
    rests.min_by_key(|rest| rest.len())
}

fn after_phrase<'t, 'a>(
    tokens: &'t [Token<'a>],
    phrase: &str,
    is_loose: bool,
) -> Option<&'t [Token<'a>]> {
    let fits = |choices: &str, token: &Token<'_>| {
        choices.split('|').any(|choice| {
            if is_loose { is_same_word(choice, &token.word) } else { choice == token.word }
        })
    };
    let mut rest = tokens;
    for word in phrase.split_ascii_whitespace() {
        let choices = word.strip_suffix('?').unwrap_or(word);
        let noise = rest.iter().take_while(|token| {
            is_loose && rest.len() < tokens.len() && !fits(choices, token) && token.is(lex::NOISE)
        });
        match &rest[noise.count()..] {
            [token, following @ ..] if fits(choices, token) => rest = following,
            _ if choices.len() < word.len() => {}
            _ => return None,
        }
    }
    if rest.len() < tokens.len() { Some(rest) } else { None }
}
