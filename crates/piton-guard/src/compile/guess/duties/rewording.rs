//! Rewrites an entry's words into the plain shapes that `sentence` reads.

use super::lexicon as words;
use super::{changes, steps};
use crate::compile::lexicon as lex;
use crate::compile::nouns::files;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};

/// How far before a pronoun its noun may be.
const MAX_WORDS_BACK: usize = 30;
const MAX_QUESTION_WORDS: usize = 8;

pub(super) fn plain(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    name_step(&mut tokens);
    name_changed_file(&mut tokens);
    join_question(&mut tokens);
    put_ban_first(&mut tokens);
    tokens
}

/// "`make ci` does it all. Run it before you push": puts the step in the place of "it".
fn name_step(tokens: &mut Vec<Token<'_>>) {
    let Some(verb) = (0..tokens.len()).find(|&at| tokens[at..].starts(words::RUNNING_IT)) else {
        return;
    };
    let named = (0..verb).rev().take(MAX_WORDS_BACK).find_map(|at| {
        let rest = &tokens[at..verb];
        let is_code = rest[0].kind == TokenKind::Code;
        let noun = || rest.after(lex::DETERMINERS).or(rest.after(lex::USE_OR_WITH))?.get(..1);
        let name = if is_code { &rest[..1] } else { noun()? };
        (!steps::read(name, true).is_empty()).then(|| name.to_vec())
    });
    if let Some(name) = named {
        tokens.splice(verb + 1..verb + 2, name);
    }
}

/// "Back up a.db before you change it": puts the file in the place of "it".
fn name_changed_file(tokens: &mut [Token<'_>]) {
    let Some(link) = tokens.iter().position(|token| token.is("before")) else { return };
    let occasion = tokens[link..].clause();
    let Some(pronoun) = occasion.iter().position(|token| token.is("it")) else { return };
    let is_file = |token: &&Token<'_>| files::path_in(token).is_some_and(|it| !it.contains(' '));
    let verb = tokens[..link].iter().position(|token| token.is(lex::BACKUP_WORDS));
    let file = verb.and_then(|at| tokens[at..link].iter().find(is_file));
    if let Some(file) = file.filter(|_| changes::is_mentioned(occasion)) {
        tokens[link + pronoun] = file.clone();
    }
}

/// "Pushing untested code is forbidden" becomes "no pushing untested code".
fn put_ban_first(tokens: &mut Vec<Token<'_>>) {
    let Some(verb) = (0..tokens.len()).find(|&at| tokens[at..].starts(words::FORBIDDEN_UNTIL_DONE))
    else {
        return;
    };
    let start = tokens[..verb].iter().rposition(Token::is_break).map_or(0, |at| at + 1);
    let end = verb + tokens[verb..].clause().len();
    tokens.drain(verb..end);
    tokens.insert(start, Token::word("no"));
}

/// "Deploying? Run the tests first" becomes "before deploying, run the tests first", and "Touched
/// api/? Run `make docs`" starts with "after".
fn join_question(tokens: &mut Vec<Token<'_>>) {
    let end = tokens.iter().take(MAX_QUESTION_WORDS + 1).position(|it| it.kind == TokenKind::Stop);
    let Some(end) = end.filter(|&at| at > 0 && tokens[at].text == "?") else { return };
    let (question, answer) = tokens.split_at(end);
    let is_planned = question[0].is_gerund() || question.starts(words::ABOUT_TO);
    let link = if is_planned && answer.has(words::BEFOREHAND) {
        "before"
    } else if is_planned {
        "when"
    } else if question[0].word.ends_with("ed") || question.starts(lex::DONE_OR_NEW) {
        "after"
    } else {
        return;
    };
    tokens.splice(end..=end, tokenize(","));
    tokens.insert(0, Token::word(link));
}
