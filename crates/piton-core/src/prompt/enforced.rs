//! Adjusts statements to match what the guard enforces: a ban that stops tool calls counts as a
//! constraint, and is joined to the sentence that names its subject.

use piton_guard::Policy;
use piton_guard::compile::{self, Lifespan, Order};

use super::{Statement, subjects};
use crate::item::{Item, Triage};

/// How many statements back the subject of "don't touch it" may stand.
const MAX_STATEMENTS_BACK: usize = 2;

/// How a statement's words would be enforced, for the splitting and ranking of prompts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Enforcement {
    /// It forbids something until it is lifted.
    Lasting,
    /// It seems to hold work back until it is lifted: "I handle git myself".
    Guessed,
    /// It forbids something until the next prompt, and holds no other rule.
    ForTurn,
    /// It forbids something that it does not name: "hands off".
    LacksSubject,
    /// It seems to restrict something that it does not name: "you need my ok for that".
    PointsBack,
    None,
}

/// How `text` would be enforced, and whether it gives any lasting check, either a ban or a
/// permission.
fn enforcement_of(context: &str, text: &str) -> (Enforcement, bool) {
    let mut compiled = compile::read_lasting(context, text);
    let bans = || compiled.orders.iter().filter(|order| order.check.stops());
    // "don't push until I say so" may hold for hours, where a hold on all edits soon ends.
    let lasts = |order: &Order| match order.span {
        Lifespan::Lasting => true,
        Lifespan::UntilReleased => {
            order.check.policy == Policy::Ask && !order.check.holds_all_edits()
        }
        Lifespan::Turn | Lifespan::TurnWithoutTask => false,
    };
    let enforcement = if compiled.has_erased_ban || bans().any(lasts) {
        Enforcement::Lasting
    } else if compiled.lacks_subject {
        Enforcement::LacksSubject
    } else if bans().next().is_some() && !compiled.has_other_rules {
        Enforcement::ForTurn
    } else {
        Enforcement::None
    };
    let has_checks = compiled.orders.iter().any(|order| order.span == Lifespan::Lasting);
    if enforcement != Enforcement::Lasting {
        compile::add_guessed_holds(&mut compiled, context, text);
        let is_lasting_ban = |order: &Order| order.check.stops() && order.span == Lifespan::Lasting;
        compile::add_last_resort(&mut compiled, context, text);
        if compiled.orders.iter().any(is_lasting_ban) {
            return (Enforcement::Guessed, has_checks);
        }
        if compiled.points_back && enforcement == Enforcement::None {
            return (Enforcement::PointsBack, has_checks);
        }
    }
    (enforcement, has_checks)
}

/// Notes how each statement is enforced, ranks lasting bans above those for one turn, and joins a
/// ban without a subject to the statements before it.
pub(super) fn apply_enforcement(prompt: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let mut settled: Vec<Statement> = Vec::with_capacity(statements.len());
    for mut statement in statements {
        let (enforcement, has_checks) = match &statement.item {
            Item { pasted: true, .. } => (Enforcement::None, false),
            Item { context, text, .. } => enforcement_of(context, text),
        };
        statement.may_have_checks = has_checks || enforcement == Enforcement::LacksSubject;
        let enforcement =
            if matches!(enforcement, Enforcement::LacksSubject | Enforcement::PointsBack) {
                join_subject(prompt, &mut settled, &mut statement)
            } else {
                enforcement
            };
        let triage = &mut statement.item.triage;
        match enforcement {
            Enforcement::Lasting | Enforcement::Guessed if !triage.may_bind() => {
                *triage =
                    Triage { kind: crate::Kind::Constraint, pinned: false, ..triage.declared() }
            }
            Enforcement::ForTurn if !statement.for_project => {
                *triage = Triage { score: 0.3, ..*triage }
            }
            Enforcement::Lasting
            | Enforcement::Guessed
            | Enforcement::ForTurn
            | Enforcement::LacksSubject
            | Enforcement::PointsBack
            | Enforcement::None => {}
        }
        statement.enforcement = enforcement;
        settled.push(statement);
    }
    settled
}

/// Merges the statements just before `rule` into it, if that gives it a subject: "The lockfile is
/// generated. Don't touch it."
fn join_subject(prompt: &str, earlier: &mut Vec<Statement>, rule: &mut Statement) -> Enforcement {
    for first in (earlier.len().saturating_sub(MAX_STATEMENTS_BACK)..earlier.len()).rev() {
        let Statement { item, range, .. } = &earlier[first];
        let Some(words) = subjects::joined_words(prompt, &earlier[first], rule) else { break };
        let (enforcement, _) = enforcement_of(&item.context, words);
        if matches!(enforcement, Enforcement::Lasting | Enforcement::Guessed | Enforcement::ForTurn)
            && enforcement_of(&item.context, &item.text).0 == Enforcement::None
        {
            rule.range.start = range.start;
            rule.item = Item::new(&item.context, words, 0, rule.item.triage);
            earlier.truncate(first);
            return enforcement;
        }
    }
    Enforcement::None
}
