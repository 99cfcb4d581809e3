//! Words that let a step be skipped, once or for good: "commit without running the tests", "no need
//! to lint any more".

use super::lexicon as words;
use super::steps::{self, Step};
use crate::check::{Check, Policy};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::{CompiledStatement, Lifespan, lexicon as lex, retracted_topic};

const FRAME: &str = "waiver";
const MAX_WORDS: usize = 14;

/// A ban on a step sets aside the duties that ask for it. A waived step may still be taken, so
/// its ban excepts it, and stops nothing.
pub(super) fn guess(tokens: &[Token<'_>], compiled: &mut CompiledStatement) {
    let may_waive =
        [words::WAIVING, words::FOR_ONCE, words::NOT_NEEDED].iter().any(|it| tokens.has(it));
    for sentence in super::sentences(tokens) {
        if let Some(topic) = retracted_in(sentence) {
            waive(topic, Lifespan::Lasting, compiled);
        } else if may_waive {
            let span =
                if sentence.has(words::AS_A_HABIT) { Lifespan::Lasting } else { Lifespan::Turn };
            let clauses = sentence.split(|token| token.is_break() || token.is(lex::AND_OR_BUT));
            clauses.filter_map(waived_in).for_each(|named| waive(named, span, compiled));
        }
    }
}

/// The "linting" of "forget the rule about linting".
pub(super) fn retracted_in<'t, 'a>(sentence: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    retracted_topic(sentence.past(lex::PREFIXES).past_mark(",").past(lex::PREFIXES))
}

fn waive(named: &[Token<'_>], span: Lifespan, compiled: &mut CompiledStatement) {
    let ends = [words::DUE_BEFORE, words::DUE_AFTER, words::AS_A_HABIT];
    let length = (0..named.len()).find(|&at| ends.iter().any(|it| named[at..].starts(it)));
    let steps = steps::read(&named[..length.unwrap_or(named.len())], true);
    // "No need to commit" is a ban, or at least no waiver.
    let is_waivable =
        |step: &Step| step.verifies() || (span == Lifespan::Lasting && step.suits_checklist());
    for target in steps.into_iter().filter(is_waivable).flat_map(|it| it.ways) {
        let is_banned =
            compiled.orders.iter().any(|it| it.check.stops() && it.check.target == target);
        if is_banned && span == Lifespan::Turn {
            continue;
        }
        // The step's name is no request for it, though a ban on it may be lifted.
        compiled.orders.retain(|it| it.check.target != target || it.check.policy == Policy::Trust);
        let ban = Check { except: vec![target.clone()], ..Check::new(Policy::Deny, target) };
        compiled.add_guess(FRAME, ban, span);
    }
}

/// The words that name what a clause waives.
fn waived_in<'t, 'a>(clause: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let clause = clause.past(lex::PREFIXES);
    if clause.len() > MAX_WORDS || !steps::may_be_in(clause) {
        return None;
    }
    (0..clause.len()).find_map(|at| {
        let (before, rest) = clause.split_at(at);
        if rest.starts(words::NOT_NEEDED) {
            return Some(before.past("no"));
        }
        let is_order = if rest.starts("without") {
            !before.has(words::NOT_ALLOWED)
                && !before.starts(lex::DETERMINERS)
                && !before.starts(words::COMPLAINING)
                && !before
                    .past(words::MAY_WAIVE)
                    .iter()
                    .take(1)
                    .any(|it| it.is_inflected() || it.is_gerund())
                && super::occasion::deadline_at(before.past(words::MAY_WAIVE)).is_some()
        } else {
            before.past(words::MAY_WAIVE).is_empty()
        };
        let named = rest.after(words::WAIVING).filter(|_| is_order);
        named.or(rest.after("no").filter(|it| at == 0 && it.has(words::FOR_ONCE)))
    })
}
