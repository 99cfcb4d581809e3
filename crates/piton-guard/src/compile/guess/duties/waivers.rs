//! Words that let a step be skipped this once: "commit without running the tests", "no need to lint".

use super::lexicon as words;
use super::steps;
use crate::check::{Check, Policy};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::{CompiledStatement, Lifespan, lexicon as lex};

const FRAME: &str = "waiver";
const MAX_WORDS: usize = 14;

/// A ban on a step sets aside the duties that ask for it. A waived step may still be taken, so
/// its ban for the turn excepts it, and stops nothing.
pub(super) fn guess(tokens: &[Token<'_>], compiled: &mut CompiledStatement) {
    if !tokens.has(words::WAIVING) && !tokens.has(words::FOR_ONCE) && !tokens.has(words::NOT_NEEDED)
    {
        return;
    }
    for sentence in super::sentences(tokens) {
        for clause in sentence.split(|token| token.is_break() || token.is(lex::AND_OR_BUT)) {
            let steps = waived_in(clause).map(|words| steps::read(words, true)).unwrap_or_default();
            for target in steps.into_iter().filter(steps::Step::verifies).flat_map(|it| it.ways) {
                if compiled.orders.iter().any(|it| it.check.stops() && it.check.target == target) {
                    continue;
                }
                // The step's name is no request for it.
                compiled.orders.retain(|order| order.check.target != target);
                let ban =
                    Check { except: vec![target.clone()], ..Check::new(Policy::Deny, target) };
                compiled.add_guess(FRAME, ban, Lifespan::Turn);
            }
        }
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
                && !before.iter().take(1).any(Token::is_inflected)
                && super::occasion::deadline_at(before.past(words::MAY_WAIVE)).is_some()
        } else {
            before.past(words::MAY_WAIVE).is_empty()
        };
        let named = rest.after(words::WAIVING).filter(|_| is_order);
        named.or(rest.after("no").filter(|it| at == 0 && it.has(words::FOR_ONCE)))
    })
}
