//! Matches phrases against tokens.

use super::inflection::is_same_word;
use super::lexicon as lex;
use super::tokens::{Token, TokenKind};

/// Matches a [`PhraseList`](lex::PhraseList), or a single phrase, against tokens.
pub trait Phrases {
    /// The tokens after the longest of the phrases that they start with.
    fn after(&self, phrases: &str) -> Option<&Self>;

    /// Like `after`, but in any inflection and with words such as "any" and "the" in between.
    fn after_loosely(&self, phrases: &str) -> Option<&Self>;

    /// True if the tokens start with one of the phrases.
    fn starts(&self, phrases: &str) -> bool {
        self.after(phrases).is_some()
    }

    /// Skips any number of the phrases, or none.
    fn past(&self, phrases: &str) -> &Self {
        let mut rest = self;
        while let Some(after) = rest.after(phrases) {
            rest = after;
        }
        rest
    }

    /// True if one of the phrases is anywhere in the tokens.
    fn has(&self, phrases: &str) -> bool;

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
    fn after(&self, phrases: &str) -> Option<&Self> {
        let first = self.first().filter(|first| !first.word.is_empty())?;
        if phrases.contains(&first.word) { longest(self, phrases, false) } else { None }
    }

    fn after_loosely(&self, phrases: &str) -> Option<&Self> {
        let first = self.first().filter(|first| first.kind == TokenKind::Word)?;
        if phrases.contains(first.common_start()) { longest(self, phrases, true) } else { None }
    }

    fn has(&self, phrases: &str) -> bool {
        (0..self.len()).any(|at| self[at..].starts(phrases))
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

fn longest<'t, 'a>(
    tokens: &'t [Token<'a>],
    phrases: &str,
    is_loose: bool,
) -> Option<&'t [Token<'a>]> {
    let fits = |choices: &str, token: &Token<'_>| {
        choices.split('|').any(|choice| {
            if is_loose { is_same_word(choice, &token.word) } else { choice == token.word }
        })
    };
    let after_phrase = |phrase: &str| {
        let mut rest = tokens;
        for word in phrase.split_ascii_whitespace() {
            let choices = word.strip_suffix('?').unwrap_or(word);
            let noise = rest.iter().take_while(|token| {
                is_loose
                    && rest.len() < tokens.len()
                    && !fits(choices, token)
                    && token.is(lex::NOISE)
            });
            match &rest[noise.count()..] {
                [token, following @ ..] if fits(choices, token) => rest = following,
                _ if choices.len() < word.len() => {}
                _ => return None,
            }
        }
        if rest.len() < tokens.len() { Some(rest) } else { None }
    };
    // Only a phrase that holds the first word can match, and finding those is quick.
    let first = if is_loose { tokens[0].common_start() } else { &tokens[0].word };
    let around = |at: usize| {
        let start = phrases[..at].rfind(',').map_or(0, |comma| comma + 1);
        phrases[start..].split(',').next()
    };
    let starts_word = |&at: &usize| !phrases[..at].ends_with(char::is_alphanumeric);
    let candidates =
        memchr::memmem::find_iter(phrases.as_bytes(), first).filter(starts_word).filter_map(around);
    candidates.filter_map(after_phrase).min_by_key(|rest| rest.len())
}
