//! Finds actions and kinds of files by a few of their words: "drop table" in "drop or rename a table".

use super::own;
use crate::check::{Access, Paths, Target};
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::tables::{ACTIONS, Action, FileKind};

/// At most this many other words stand between two words of a hint.
const MAX_GAP: usize = 5;
/// A pronoun refers at most this many words back.
const MAX_REACH: usize = 16;

const FILE_HINTS: [(&str, Access, FileKind); 6] = [
    (own::READING_SECRETS, Access::Read, FileKind::Secrets),
    (own::COMMITTING_SECRETS, Access::Stage, FileKind::Secrets),
    (own::CREATING_DOCUMENTS, Access::Create, FileKind::Markdown),
    (own::EDITING_GENERATED_FILES, Access::EditByHand, FileKind::Generated),
    (own::EDITING_OLD_MIGRATIONS, Access::Alter, FileKind::Migrations),
    (own::DELETING_TESTS, Access::Delete, FileKind::Tests),
];

/// What is hinted at by the start of `words`. `earlier` is what a pronoun may refer to.
pub(super) fn at(words: &[Token<'_>], earlier: &[Token<'_>]) -> Vec<Aim> {
    let mut actions = actions_at(words);
    if actions.is_empty() {
        actions = by_pronoun(words, earlier);
    }
    if actions.is_empty() {
        actions = actions_at(words.past(own::BEFORE_FAMILY));
    }
    // "destructive git commands" are not all destructive commands.
    if actions.len() > 1 {
        actions.retain(|&action| action != Action::Destructive);
    }
    let is_said = |phrases: &'static str| {
        let starts = [words, words.past(lex::NOUN_MODIFIERS)];
        let ends = |start| phrases.split(',').filter_map(move |phrase| after_spread(start, phrase));
        starts.into_iter().flat_map(ends).any(ends_phrase)
    };
    let files = FILE_HINTS.into_iter().filter(|(phrases, ..)| is_said(phrases));
    let files = files.map(|(_, access, kind)| Aim::loose(Target::Files(access, Paths::Kind(kind))));
    actions.into_iter().map(Aim::action).chain(files).collect()
}

/// "Redis is shared, so don't flush it."
fn by_pronoun(words: &[Token<'_>], earlier: &[Token<'_>]) -> Vec<Action> {
    let Some((verb, object)) = words.split_first() else { return Vec::new() };
    if !object.after(own::STANDING_IN).is_some_and(ends_phrase) {
        return Vec::new();
    }
    // Only the last word of a name can be what is meant: not "database" in "the database module".
    let is_head = |at: &usize| {
        let rest = &earlier[at + 1..];
        ends_phrase(rest) || rest.starts(lex::VERBS_AFTER_SUBJECT)
    };
    let nouns = (earlier.len().saturating_sub(MAX_REACH)..earlier.len()).rev().filter(is_head);
    let mut found = nouns.map(|at| actions_at(&[verb.clone(), earlier[at].clone()]));
    found.find(|actions| !actions.is_empty()).unwrap_or_default()
}

fn actions_at(words: &[Token<'_>]) -> Vec<Action> {
    let Some(first) = words.first() else { return Vec::new() };
    let entries = ACTIONS.holding(first.common_start()).filter(|entry| {
        let mut ends = entry.values("hinted").filter_map(|phrase| after_spread(words, phrase));
        // "the database module" is no database.
        ends.any(|rest| {
            ends_phrase(rest) || (entry.has("is", "vague") && words.has(own::KINDS_OF_CALL))
        })
    });
    entries.filter_map(|entry| Action::named(entry.name())).collect()
}

/// True if no further noun follows, or only one that changes nothing.
pub(in crate::compile::guess) fn ends_phrase(rest: &[Token<'_>]) -> bool {
    let rest = rest.past(own::EMPTY_NOUNS);
    rest.clause().is_empty() || rest.starts(own::PHRASE_ENDS) || rest.starts(lex::HARMLESS_ENDS)
}

/// What follows the words of `phrase`, if `tokens` starts with the first and has the others in order.
fn after_spread<'t, 'a>(tokens: &'t [Token<'a>], phrase: &'static str) -> Option<&'t [Token<'a>]> {
    let mut words = phrase.split_ascii_whitespace();
    let mut rest = tokens.after_loosely(words.next()?)?;
    for word in words {
        let is_in_gap =
            |token: &&Token<'_>| token.is(own::RELATIVES) || !token.is(own::PHRASE_ENDS);
        let gap = rest.iter().take(MAX_GAP).take_while(is_in_gap).count();
        rest = (0..=gap).find_map(|skipped| rest[skipped..].after_loosely(word))?;
    }
    Some(rest)
}
