//! What a heading or a lead-in such as "Never:" makes of the entries under it.

use super::frames::Scanner;
use super::lexicon as lex;
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind, tokenize};

const MAX_OPENING_WORDS: usize = 6;

/// True if the label limits its entries to a case that no check can see, or quotes someone else.
pub(super) fn is_condition(label: &[Token<'_>]) -> bool {
    let start = label.past(lex::PREFIXES);
    (start.starts(lex::CONDITIONS) && !start.starts(lex::ALWAYS_TRUE_CONDITIONS))
        || (label.has(lex::REPORTING) && !label.has("i said"))
        || introduces_text(
            label.rsplit(|token| token.kind == TokenKind::Stop).next().unwrap_or(label),
        )
}

/// "add these to the docs:", "steps to reproduce:"
fn introduces_text(label: &[Token<'_>]) -> bool {
    let names_text =
        label.has(lex::TEXT_NOUNS) || label.iter().any(|word| word.word.ends_with(".md"));
    label.starts(lex::REPORT_LABELS)
        || (label.starts(lex::ASKS_FOR_TEXT) && names_text && !label.has(lex::LABELS_OWN_RULES))
}

/// True if a section of a rule file is about one part or phase of the work, where its commands
/// belong.
pub fn is_partial(context: &str) -> bool {
    context
        .lines()
        .filter(|line| line.starts_with("##"))
        .any(|heading| tokenize(heading).has(lex::PARTIAL_HEADINGS))
}

/// The words to put before each entry, if the label is an unfinished ban.
pub(super) fn opening_of<'a>(label: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let sentence = label
        .split(|token| token.kind == TokenKind::Stop)
        .rfind(|sentence| !sentence.is_empty())?;
    let sentence = sentence
        .split(|token| token.text == ":")
        .next()
        .filter(|words| !words.has(lex::DOS_AND_DONTS))?;
    let starts_order = |at: &usize| {
        [lex::PROHIBITIONS, lex::KEEP_OFF, lex::ASKING, lex::ONLY, "avoid"]
            .iter()
            .any(|words| sentence[*at..].starts(words))
    };
    let Some(start) = (0..sentence.len()).find(starts_order) else {
        return by_noun(sentence).map(tokenize);
    };

    let mut opening: Vec<Token<'a>> = sentence[start..]
        .iter()
        .filter(|token| !token.is(lex::LABEL_PLACEHOLDERS))
        .cloned()
        .collect();
    if opening.len() > 1 && opening.last()?.is(lex::DO_OR_DOING) {
        opening.pop();
    }
    if opening.has("without")
        || opening.after(lex::ASKING).is_some_and(|rest| rest.past("first").is_empty())
    {
        return Some(tokenize("ask before"));
    }
    let is_unfinished = opening.len() <= MAX_OPENING_WORDS
        && Scanner::read(&opening, true).compiled.orders.is_empty();
    if is_unfinished && (!opening.starts(lex::ASKING) || opening.has("before")) {
        Some(opening)
    } else {
        None
    }
}

/// "Forbidden commands", "Read-only files"
fn by_noun(label: &[Token<'_>]) -> Option<&'static str> {
    let is_frozen = label.has(lex::FROZEN_LABELS) && !label.has(lex::NOT_FILE_LABELS);
    let is_banned = label.has(lex::FORBIDDEN_LABELS);
    if label.len() >= 6 {
        None
    } else if is_frozen || (is_banned && label.has(lex::FILE_LABELS)) {
        Some("never touch")
    } else if is_banned {
        Some("never")
    } else {
        None
    }
}
