//! Reads a list of things: "`a`, magic numbers or `b`".

use super::things::Thing;
use super::words;
use crate::compile::guess::wording::after_ban;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};

const MAX_ENTRIES: usize = 12;
const MAX_WORDS_OF_UNKNOWN_ENTRY: usize = 3;

/// The things in a list, and the tokens after it. Entries that are not known are passed over.
pub(super) fn read<'t, 'a>(
    tokens: &'t [Token<'a>],
    verb: &[Token<'_>],
) -> Option<(Vec<Thing<'a>>, &'t [Token<'a>])> {
    let (mut things, mut entry, mut end) = (Vec::new(), tokens, tokens);
    for _ in 0..MAX_ENTRIES {
        let follows_or = tokens.before(entry).last().is_some_and(|it| it.is(lex::LIST_JOINERS));
        let rest = if let Some((thing, rest)) = Thing::at(entry, verb) {
            // "Don't use `a`, `b` is better"
            if !things.is_empty() && !follows_or && rest.starts(lex::FINITE_VERBS) {
                break;
            }
            things.push(thing);
            end = past_aside(rest);
            end
        } else if let Some(rest) = past_unknown_entry(entry) {
            // The limits of the last entry are those of all: "no `a` or magic numbers in tests".
            if follows_or && rest.starts(words::IN_PLACE) {
                end = rest;
            }
            rest
        } else {
            break;
        };
        entry = rest.past_mark(",").past(lex::LIST_JOINERS);
        if entry.len() == rest.len() {
            break;
        }
    }
    if things.is_empty() { None } else { Some((things, end)) }
}

/// `None` if the tokens start a new clause.
fn past_unknown_entry<'t, 'a>(entry: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let starts_clause = entry.starts(words::CLAUSE_STARTS)
        || after_ban(entry).is_some()
        || entry.after_loosely(words::WRITING).is_some()
        || entry.after_loosely(words::EDITING).is_some();
    let words = 0..entry.clause().len();
    let length = words.take_while(|&at| !entry[at..].starts(words::IN_PLACE)).count();
    if starts_clause || length > MAX_WORDS_OF_UNKNOWN_ENTRY { None } else { entry.get(length..) }
}

/// Passes over examples in brackets: "wildcard imports (`use a::*`) except in tests".
fn past_aside<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let Some(inner) = tokens.after_mark("(") else { return tokens };
    // In "),", the tokenizer keeps only the comma.
    let examples = inner.iter().take_while(|it| it.kind == TokenKind::Code || it.text == ",");
    let closed = inner.iter().position(|token| token.text == ")").map(|at| at + 1);
    let (aside, rest) = inner.split_at(closed.unwrap_or(examples.count()));
    let is_limit = aside.has(words::EXEMPTING) || aside.has(words::UNSEEN_EXCEPTIONS);
    match aside.last() {
        Some(last) if !is_limit && last.text == ")" => rest,
        Some(last) if !is_limit && last.text == "," => &inner[aside.len() - 1..],
        _ => tokens,
    }
}
