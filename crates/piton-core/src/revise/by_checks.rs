//! "You can edit infra/ now" and "use npm after all", compared with a rule's checks.

use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, tokenize};
use piton_guard::compile::{self, CompiledStatement, Lifespan};
use piton_guard::{Check, Paths, Policy, Target, covers, is_about};

use super::lexicon as lex;
use super::{Earlier, Fate, words};
use crate::item::Item;

/// What a statement permits beyond its turn.
pub(super) fn permits(compiled: &CompiledStatement) -> impl Iterator<Item = &Check> {
    let lasting = compiled.orders.iter().filter(|order| order.span == Lifespan::Lasting);
    lasting.map(|order| &order.check).filter(|check| !check.stops())
}

/// True if a statement says "only change X" for good, which leaves no room for an earlier "only".
pub(super) fn has_fence(compiled: &CompiledStatement) -> bool {
    compiled.orders.iter().any(|order| order.span == Lifespan::Lasting && is_fence(&order.check))
}

fn is_fence(check: &Check) -> bool {
    check.stops()
        && matches!(check.target, Target::Files(_, Paths::All))
        && !check.except.is_empty()
}

pub(super) fn fate(compiled: &CompiledStatement, rule: &Earlier<'_>) -> Option<Fate> {
    let bans = || rule.checks.iter().filter(|check| check.stops());
    let is_permitted = |ban: &Check, test: fn(&Check, &Check) -> bool| {
        permits(compiled).any(|permit| permit.outlasts_turn_for(ban) && test(permit, ban))
    };
    // The ban was a part of choosing a tool, and now another is chosen.
    let is_outchosen = |ban: &Check| {
        let old = ban.instead.as_deref().and_then(|command| command.split(' ').next());
        old.zip(compiled.chosen.as_deref()).is_some_and(|(old, new)| are_rivals(old, new))
    };
    if has_fence(compiled)
        && bans().next().is_some()
        && bans().all(is_fence)
        && !has_other_rules(rule.item)
    {
        return Some(Fate::Superseded);
    }
    // "drop the client/ restriction", after "only change client/".
    let retracts = |permit: &Check, ban: &Check| {
        permit.policy == Policy::Trust && is_fence(ban) && ban.except.contains(&permit.target)
    };
    if bans().count() == 1 && bans().all(|ban| is_permitted(ban, retracts)) {
        return Some(Fate::Lifted);
    }
    let is_touched = bans().any(|ban| is_permitted(ban, is_about));
    if !is_touched && !bans().any(is_outchosen) {
        // "you can edit src/ now", after "never edit src/legacy".
        let is_wider = |permit: &Check, ban: &Check| {
            matches!(permit.target, Target::Files(_, Paths::Pattern(_))) && is_about(ban, permit)
        };
        return if bans().any(|ban| is_permitted(ban, is_wider)) {
            Some(Fate::InConflict)
        } else {
            None
        };
    }
    let is_ended = bans().all(|ban| is_outchosen(ban) || is_permitted(ban, covers))
        && !has_other_rules(rule.item);
    Some(match (is_ended, &compiled.chosen) {
        (true, Some(_)) => Fate::Superseded,
        (true, None) => Fate::Lifted,
        (false, _) if is_touched => Fate::Narrowed,
        (false, _) => Fate::InConflict,
    })
}

/// True if the statement forbids only a part of each thing that the rule forbids, as "never push to
/// main" does after "never push".
pub(super) fn is_restated(compiled: &CompiledStatement, rule: &Earlier<'_>) -> bool {
    let is_narrowed = |ban: &Check| {
        let lasting = compiled.orders.iter().filter(|order| order.span == Lifespan::Lasting);
        let mut bans = lasting.map(|order| &order.check).filter(|check| check.stops());
        bans.any(|new| is_about(new, ban) && !covers(new, ban))
    };
    let mut bans = rule.checks.iter().filter(|check| check.stops()).peekable();
    bans.peek().is_some() && bans.all(is_narrowed) && !has_other_rules(rule.item)
}

fn are_rivals(a: &str, b: &str) -> bool {
    a != b
        && lex::RIVALS.iter().any(|family| Token::word(a).is(family) && Token::word(b).is(family))
}

/// True if ending the rule would also end one that has no check.
fn has_other_rules(rule: &Item) -> bool {
    let requires = |clause: &[Token<'_>]| {
        (clause.starts("always") && !clause.starts(lex::CHOOSING))
            || (clause.starts("make sure") && !clause.has(lex::NEGATED_VERB))
    };
    compile::read(&rule.context, &rule.text).has_other_rules
        || words::clause_starts(&tokenize(&rule.text)).any(requires)
}
