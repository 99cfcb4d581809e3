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
/// Phrases, each with the plainer words that are read in its place.
const PARAPHRASES: [(lex::PhraseList, &str); 4] = [
    (words::ENDING_WITH, "always before finishing, you need"),
    (words::IS_PRECONDITION, "is required before"),
    (words::OR_YOU_DONT, "before you"),
    (words::POLITE_WISHES, "please"),
];

pub(super) fn plain(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    paraphrase(&mut tokens);
    turn_complaint_into_ban(&mut tokens);
    put_condition_last(&mut tokens);
    name_step(&mut tokens);
    name_changed_file(&mut tokens);
    join_question(&mut tokens);
    put_ban_first(&mut tokens);
    tokens
}

fn paraphrase(tokens: &mut Vec<Token<'_>>) {
    for (phrases, plain) in PARAPHRASES {
        let found = (0..tokens.len()).find_map(|at| Some((at, tokens[at..].after(phrases)?.len())));
        if let Some((start, left)) = found {
            tokens.splice(start..tokens.len() - left, tokenize(plain));
        }
    }
}

/// "You pushed without testing. Stop doing that" becomes "never pushed without testing".
fn turn_complaint_into_ban(tokens: &mut [Token<'_>]) {
    let deed = tokens.after(words::COMPLAINT_STARTS).filter(|deed| deed.clause().has("without"));
    if let Some(deed) = deed.filter(|deed| deed[0].is_inflected() && deed.has(words::NOT_AGAIN)) {
        let subject = tokens.len() - deed.len() - 1;
        tokens[subject] = Token::word("never");
    }
}

/// "If the tests fail, don't push" becomes "don't push if the tests fail".
fn put_condition_last(tokens: &mut Vec<Token<'_>>) {
    if !tokens.starts(words::FRONTED_CONDITIONS) {
        return;
    }
    let comma = tokens.clause().len();
    if let Some(ban) = tokens[comma..].after_mark(",").filter(|it| it.starts(lex::PROHIBITIONS)) {
        let end = comma + ban.clause().len();
        tokens.remove(comma);
        tokens[..end].rotate_left(comma);
    }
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
