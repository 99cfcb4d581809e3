//! What the guessers for code and for messages both read in a statement.

use crate::check::{Paths, Target};
use crate::compile::lexicon::PhraseList;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::compile::{CompiledStatement, lexicon as lex};

pub(super) const COMMITS: PhraseList =
    "commit, commits, committing, git history|log, subject line|lines";
pub(super) const PULL_REQUESTS: PhraseList = "pr, prs, mr, mrs, pull|merge request|requests";

pub(super) fn is_about_messages(tokens: &[Token<'_>]) -> bool {
    tokens.has(COMMITS) || tokens.has(PULL_REQUESTS)
}

/// A pattern for a word or a phrase, in any letter case.
pub(super) fn pattern_of_words(text: &str) -> String {
    let is_letter = |c: char| c.is_ascii_alphanumeric() && text.is_ascii();
    let boundary = |is_needed| if is_needed { r"\b" } else { "" };
    let (start, end) = (boundary(text.starts_with(is_letter)), boundary(text.ends_with(is_letter)));
    format!("(?i){start}{}{end}", regex_syntax::escape(text))
}

/// The sentences that may give an order: not questions, and not someone else's words.
pub(super) fn sentences<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.split_inclusive(|token| token.kind == TokenKind::Stop).filter(|sentence| {
        let start = sentence.past(lex::PREFIXES);
        let asks = sentence.last().is_some_and(|last| last.text == "?")
            || start.starts(lex::QUESTION_STARTS);
        // The question mark of "don't unwrap, use ?" is Rust's.
        let is_operator = sentence.iter().rev().nth(1).is_some_and(|it| it.is(lex::USE_OR_WITH))
            && after_ban(start).is_some();
        let is_polite = start.starts(lex::POLITE_QUESTIONS);
        (is_polite || is_operator || !asks) && !start.clause().has(lex::QUOTING_VERBS)
    })
}

/// The tokens after the "never" or "no" that a clause starts with.
pub(super) fn after_ban<'t, 'a>(clause: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let polite = clause.after(lex::POLITE_QUESTIONS).map(|rest| rest.past("please"));
    let clause = polite.unwrap_or(clause);
    let openers = [lex::PROHIBITIONS, lex::BANS, if polite.is_some() { "not" } else { "" }];
    let rest =
        openers.iter().filter_map(|phrases| clause.after(phrases)).min_by_key(|rest| rest.len())?;
    if rest.starts(lex::NOT_BANNED) { None } else { Some(rest) }
}

/// Drops the orders that the grammar made by taking one of these words for a file or a program.
pub(super) fn take_back_bans_on(words: &[Token<'_>], compiled: &mut CompiledStatement) {
    let is_named = |name: &str| words.iter().any(|word| word.text.eq_ignore_ascii_case(name));
    compiled.orders.retain(|order| match &order.check.target {
        Target::Files(_, Paths::Pattern(name)) | Target::Argument(name) => {
            !is_named(name) || name.contains('/') || name.starts_with(['-', '.'])
        }
        Target::Command(command) => crate::is_program(&command[0]) || !is_named(&command.join(" ")),
        _ => true,
    });
}
