//! Bans in loose words: "git commands that write should be avoided".
//!
//! `clauses` finds the words that say what is forbidden. `things`, `files` and `branches` spot what
//! those name, and `doubts` drops the guesses at which a pause would more often be wrong than right.

mod blocks;
mod branches;
mod clauses;
mod doubts;
mod files;
mod hints;
mod lexicon;
mod things;
mod values;

pub(super) use self::clauses::tidied;
pub(in crate::compile) use self::doubts::is_rare;
pub(super) use self::doubts::{actions_of, is_about_code};
pub(super) use self::hints::ends_phrase;
use self::lexicon as own;
pub(super) use self::values::name_service;
use super::RuleText;
use crate::check::{Check, Paths, Policy, Suite, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::{CompiledStatement, Lifespan};
use crate::invocation::Invocation;
use crate::judge::is_about;
use crate::tables::Action;

pub(super) const FRAME: &str = "loose ban";

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    for order in compiled.orders.iter_mut().filter(|order| order.check.stops()) {
        temper(&mut order.check, &rule.tokens);
    }
    for block in rule.text.split("```").skip(1).step_by(2) {
        for check in blocks::marked_wrong(block) {
            compiled.add_guess(FRAME, check, Lifespan::Lasting);
        }
    }
    // An erased name may have been a condition or an exception.
    if rule.tokens.iter().any(Token::is_erased) {
        return;
    }
    let Some(label) = clauses::Label::of(rule) else { return };
    let tokens = clauses::tidied(&rule.tokens);
    let explained = Vec::from_iter(compiled.orders.iter().map(|order| order.check.clone()));
    let mut add = |checks: Vec<Check>, words: &[Token<'_>]| {
        let is_for_turn = words.has(lex::FOR_THIS_TURN) || words.has(own::PASSING);
        let span = if is_for_turn { Lifespan::Turn } else { Lifespan::Lasting };
        for check in checks {
            if !explained.iter().any(|known| explains(known, &check)) {
                compiled.add_guess(FRAME, check, span);
            }
        }
    };
    for sentence in clauses::sentences(&tokens) {
        for ban in clauses::bans(&tokens, sentence.clone(), &label) {
            if !doubts::is_about_code(ban.sentence) && !ban.sentence.has(own::LOOK_BUT_DONT) {
                add(forbidden_by(&ban), &ban.words);
            }
        }
        let words = &tokens[sentence];
        for read in [
            branches::workflow,
            branches::prefixes,
            branches::base,
            files::home,
            files::not_at_root,
            values::rejected,
        ] {
            add(read(words), words);
        }
    }
}

/// The systems that a statement says may only be read.
pub(super) fn read_only_systems(tokens: &[Token<'_>]) -> Vec<Check> {
    let sentences = clauses::sentences(tokens).into_iter();
    sentences.flat_map(|sentence| things::read_only(&tokens[sentence])).collect()
}

fn forbidden_by(ban: &clauses::Ban<'_, '_>) -> Vec<Check> {
    let readers = [branches::banned, files::in_place, things::banned];
    readers.into_iter().map(|read| read(ban)).find(|checks| !checks.is_empty()).unwrap_or_default()
}

/// Narrows a ban of the grammar's to what the rule's other words show it to mean.
fn temper(check: &mut Check, tokens: &[Token<'_>]) {
    if check.target == Target::Action(Action::UseDatabase) && tokens.has(lex::READ_ONLY) {
        check.target = Target::Action(Action::WriteDatabase);
    }
    if check.target.words() == ["git", "config"] {
        check.target = Target::Action(Action::ConfigureGit);
    }
    // "Never run pytest on the host" leaves it free in a container.
    let is_program = check.target.words().first().is_some_and(|program| program != "docker");
    if (is_program || matches!(check.target, Target::Tests(_)))
        && tokens.has(own::HOST_OR_CONTAINER)
    {
        check.except.push(Target::Command(vec!["docker".to_owned()]));
    }
    if check.instead.is_none() {
        narrow_bare_runner(&mut check.target, tokens);
    }
    check.is_guess |= is_vague(check);
}

/// "Never run bare `pytest`" forbids only running all tests.
fn narrow_bare_runner(target: &mut Target, tokens: &[Token<'_>]) {
    if tokens.has(own::WITH_NO_ARGUMENTS) && Invocation::parse(target.words()).is("tests") {
        *target = Target::Tests(Suite::Whole);
    }
}

fn deny(target: Target) -> Check {
    Check::new(Policy::Deny, target)
}

pub(super) fn is_vague(check: &Check) -> bool {
    matches!(check.target, Target::Action(action) if action.is_vague())
}

/// True if `known`, from the grammar or another guesser, is a closer reading of the words that gave
/// `guess`. "Never commit without testing" is a duty, and no ban on committing.
fn explains(known: &Check, guess: &Check) -> bool {
    let is_elsewhere = !guess.when.branch.is_empty() && known.when.branch.is_empty();
    let is_on_whole_project = |check: &Check| {
        matches!(check.target, Target::Files(_, Paths::All)) && check.except.is_empty()
    };
    if is_elsewhere || (is_on_whole_project(known) && !is_on_whole_project(guess)) {
        return false;
    }
    let [wide, narrow] = [known, guess].map(|check| deny(check.target.clone()));
    let is_text = !known.when.text.is_empty()
        && (guess.target.words().len() == 1 || matches!(guess.target, Target::Argument(_)));
    // A family stays, even if the rule also names one of its commands.
    is_text
        || known.target == guess.target
        || (known.stops() && known.when.is_empty() && is_about(guess, known))
        || (known.stops() && !is_vague(guess) && is_about(&wide, &narrow))
}
