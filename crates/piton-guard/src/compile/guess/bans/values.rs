//! The values that a rule gives for commands: a wrong port or host, an environment, a free folder.

use super::clauses::Ban;
use super::{deny, own};
use crate::check::{Check, Target};
use crate::compile::lexicon as lex;
use crate::compile::nouns::files::path_in;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::tables::Action;
use crate::text::{TextCondition, TextScope, TextTest};

/// A value is at most this many words from the noun or the word that introduces it.
const NEAR: usize = 5;

/// "The database is on port 6544, not 5432", "never use port 3000".
pub(super) fn rejected(sentence: &[Token<'_>]) -> Vec<Check> {
    if !sentence.has(own::SETTINGS) || sentence.has(own::REPORTS_OF_FAULTS) {
        return Vec::new();
    }
    let is_near_noun = |at: usize| {
        sentence[at.saturating_sub(NEAR)..sentence.len().min(at + 2)].has(own::SETTINGS)
    };
    let mut checks = Vec::new();
    for at in 0..sentence.len() {
        let Some(rest) = sentence[at..].after(own::BEFORE_WRONG_VALUE) else { continue };
        let rest = rest.past(own::BEFORE_VALUE);
        let Some(wrong) = rest.first().and_then(value_in) else { continue };
        let wrong_at = sentence.len() - rest.len();
        let is_like = |other: &&str| *other != wrong && shape(other) == shape(wrong);
        let right = (0..sentence.len())
            .filter_map(|at| Some((at, value_in(&sentence[at]).filter(is_like)?)))
            .min_by_key(|(at, _)| at.abs_diff(wrong_at));
        let is_setting = match right {
            Some((right_at, _)) => is_near_noun(right_at) || is_near_noun(wrong_at),
            None => is_port(wrong) && sentence[wrong_at - 1].is("port"),
        };
        if is_setting && (!is_port(wrong) || sentence.has(own::PORTS)) {
            // `-p 6544:5432` names both.
            let except = Vec::from_iter(right.map(|(_, right)| Target::Argument(right.to_owned())));
            checks.push(Check { except, ..deny(Target::Argument(wrong.to_owned())) });
        }
    }
    checks
}

/// A port, a host or a name such as `eu-west-1`. Of `localhost:3000` it is the port.
fn value_in<'a>(token: &Token<'a>) -> Option<&'a str> {
    let value = token.text.trim_end_matches('/').rsplit([':', '/']).next()?;
    let is_name = value.starts_with(|c: char| c.is_ascii_alphanumeric())
        && value.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c))
        && (value.contains(['-', '_', '.'])
            || token.word.is_empty()
            || token.is(own::PLAIN_VALUES))
        && (!token.text.contains('/') || token.text.contains("://"));
    (is_port(value) || is_name).then_some(value)
}

/// Two values can stand for each other if both are ports, or both are or are not plain words.
fn shape(value: &str) -> (bool, bool) {
    (is_port(value), value == "localhost" || value.contains(['-', '_', '.']))
}

fn is_port(value: &str) -> bool {
    value.parse::<u16>().is_ok_and(|port| port > 20)
}

/// The environments that the words name.
pub(super) fn environments(words: &[Token<'_>]) -> Vec<String> {
    let named = words.iter().filter(|word| word.is(lex::ENVIRONMENTS));
    named.map(|word| word.word.clone()).collect()
}

/// Limits a ban on a command to the environment that the rule names, and frees the folder that it
/// excepts: "only under /tmp".
pub(super) fn narrow(check: &mut Check, ban: &Ban<'_, '_>) {
    let is_git = match &check.target {
        Target::Action(action) => action.takes_branch(),
        Target::Command(words) => words[0] == "git",
        _ => return,
    };
    if !is_git && check.naming.is_empty() && !ban.words.has(own::BEFORE_FREE_PLACE) {
        check.naming = environments(&ban.words);
    }
    let words = ban.sentence;
    let after_exception = (0..words.len()).find_map(|at| words[at..].after(own::BEFORE_FREE_PLACE));
    let near = after_exception.unwrap_or_default().iter().take(NEAR + 1);
    let folders = near.take_while(|word| !word.is_break()).filter_map(path_in);
    let folders = Vec::from_iter(folders.map(|folder| folder.trim_end_matches(['/', '*'])));
    if !folders.is_empty() {
        // The command may name the folder, or work in it.
        let escaped = Vec::from_iter(folders.iter().map(|folder| regex_syntax::escape(folder)));
        let pattern = format!("[ /]({})", escaped.join("|"));
        let inside = folders.iter().filter(|folder| !folder.starts_with(['/', '~']));
        check.when.under = inside.map(|folder| format!("!{folder}/**")).collect();
        check.when.text.extend(TextCondition::new(TextTest::Lacks, &pattern, TextScope::All));
    }
}

/// Limits a ban on restarting or scaling to the one thing that the rule names: "the billing pods".
pub(in crate::compile::guess) fn name_service(check: &mut Check, words: &[Token<'_>]) {
    if matches!(check.target, Target::Action(Action::RestartService | Action::Scale)) {
        let named = words.windows(3).filter(|it| {
            it[0].is("the") && it[2].is(own::WORKLOADS) && !it[1].is(own::NOT_WORKLOAD_NAMES)
        });
        check.naming.extend(named.map(|it| it[1].text.to_lowercase()));
    }
}
