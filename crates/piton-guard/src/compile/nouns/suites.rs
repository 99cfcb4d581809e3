//! The ways in which people name tests: "the e2e tests", "integration or load tests", "the whole
//! suite".

use super::{Aim, ParsedAims, files};
use crate::check::{Suite, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::path;

const MAX_WORDS: usize = 6;

pub(super) fn at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let start = tokens.past(lex::BEFORE_SUITE);
    let whole = start.after(lex::WHOLE_SUITE);
    let (mut names, mut rest) = names(whole.unwrap_or(start))?;
    // "the tests in tests/live"
    if let Some([folder, after @ ..]) = rest.after(lex::IN_OR_UNDER)
        && let Some(folder) = files::path_in(folder)
    {
        (names, rest) = (vec![path::file_name(folder).to_owned()], after);
    }
    let mut suites: Vec<Suite> = names
        .iter()
        .flat_map(|names| names.split('/'))
        .map(|name| Suite::Named(name.to_owned()))
        .collect();
    if suites.is_empty() {
        suites.push(if whole.is_some() { Suite::Whole } else { Suite::Any });
    }
    Some((suites.into_iter().map(|suite| Aim::loose(Target::Tests(suite))).collect(), rest))
}

/// The names before "tests". Of "slow integration tests", only the last word is one.
fn names<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let (mut names, mut rest, mut adjectives) = (Vec::new(), tokens, 0);
    while tokens.len() - rest.len() <= MAX_WORDS && adjectives <= 1 {
        if let Some(after) = rest.after(lex::TESTS) {
            return Some((names, after));
        }
        let (name, after) = rest
            .after("end to end")
            .map(|after| ("e2e".to_owned(), after))
            .or_else(|| name(rest))?;
        let joined = after.after(lex::OR_AND).or(after.after_mark(","));
        let has_noun =
            after.starts(lex::TESTS) || joined.is_some_and(|more| more.clause().has(lex::TESTS));
        if rest.starts(lex::SUITES_WITHOUT_NOUN) && !has_noun {
            names.push(name.replace("e2es", "e2e"));
            return Some((names, after));
        }
        if has_noun {
            names.push(name);
            rest = joined.unwrap_or(after);
        } else {
            adjectives += 1;
            rest = after;
        }
    }
    None
}

fn name<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(String, &'t [Token<'a>])> {
    let (name, after) = tokens.split_first()?;
    // `cargo test` is a command, but "the playwright tests" are a suite.
    let is_program =
        (name.is(lex::PROGRAMS) || name.is(lex::AMBIGUOUS_PROGRAMS) || name.text.contains('.'))
            && !(after.starts(lex::SUITE_NOUNS) && name.is(lex::PROGRAMS_THAT_NAME_SUITES));
    let is_word = !name.ends_clause() && !name.is(lex::FUNCTION_WORDS) && !name.text.contains(' ');
    if is_word && !is_program { Some((name.text.to_lowercase(), after)) } else { None }
}
