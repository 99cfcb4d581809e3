//! A run that changes nothing, before the real one: "always `--dry-run` first".

use super::occasion::Occasion;
use super::steps::Step;
use super::{commands, lexicon as words};
use crate::check::Target;
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;

pub(super) const DRY_RUN: &str = "--dry-run";

/// The flag of "do a dry run" or "run it with `--check`".
pub(super) fn flag_in<'a>(phrase: &[Token<'a>], is_due: bool) -> Option<&'a str> {
    let is_flag = |token: &&Token<'_>| token.text.starts_with("--") && !token.text.contains(' ');
    let rest = phrase.past(words::RUNNING_STEP).past(lex::BEFORE_TRIAL);
    if rest.starts(words::DRY_RUN) {
        return Some(rest.iter().find(is_flag).map_or(DRY_RUN, |flag| flag.text));
    }
    rest.first().filter(|it| is_flag(it) && (is_due || rest.has("first"))).map(|flag| flag.text)
}

/// "always dry run rsync first", where the occasion is the same command without the flag.
pub(super) fn of_same_command(tokens: &[Token<'_>]) -> Option<(Occasion, Vec<Step>)> {
    let is_dry = tokens.has(words::DRY_RUN) || tokens.iter().any(|it| it.text.contains(DRY_RUN));
    let is_order = is_dry
        && (tokens.has(words::BEFOREHAND) || tokens.has(lex::BEFORE_THE_REAL))
        && !tokens.has(words::NOT_ALLOWED)
        && !super::steps::describes(tokens);
    if !is_order {
        return None;
    }
    let (named, _) = (0..tokens.len()).find_map(|at| commands::at(&tokens[at..], false))?;
    let named = named.first()?.ways[0].words().iter().take_while(|word| !word.starts_with('-'));
    let command = Vec::from_iter(named.cloned());
    let program = command.first()?;
    let is_definite = command.len() > 1
        || program.contains(['.', '/'])
        || Token::word(program).is(words::SINGLE_PURPOSE_PROGRAMS);
    let deadlines = vec![Aim::exact(Target::Command(command))];
    let step = Step::new(Target::Argument(DRY_RUN.into()));
    is_definite.then(|| (Occasion { deadlines, changed: Vec::new() }, vec![step]))
}
