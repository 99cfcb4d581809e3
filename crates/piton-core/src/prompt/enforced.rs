//! Adjusts statements to match what the guard enforces: a ban that stops tool calls counts as a
//! constraint, and is joined to the sentence that names its subject.

use piton_guard::compile::{self, Lifespan};

use super::{Statement, subjects};
use crate::item::{Item, Triage};

/// How many statements back the subject of "don't touch it" may stand.
const MAX_STATEMENTS_BACK: usize = 2;

/// How a statement's words would be enforced, for the splitting and ranking of prompts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Enforcement {
    /// It forbids something until it is lifted.
    Lasting,
    /// It forbids something until the next prompt, and holds no other rule.
    ForTurn,
    /// It forbids something that it does not name: "hands off".
    LacksSubject,
    None,
}

/// How `text` would be enforced, and whether it gives any lasting check, either a ban or a
/// permission.
fn enforcement_of(context: &str, text: &str) -> (Enforcement, bool) {
    let compiled = compile::read_lasting(context, text);
    let bans = || compiled.orders.iter().filter(|order| order.check.stops());
    let enforcement =
        if compiled.has_erased_ban || bans().any(|order| order.span == Lifespan::Lasting) {
            Enforcement::Lasting
        } else if compiled.lacks_subject {
            Enforcement::LacksSubject
        } else if bans().next().is_some() && !compiled.has_other_rules {
            Enforcement::ForTurn
        } else {
            Enforcement::None
        };
    (enforcement, compiled.orders.iter().any(|order| order.span == Lifespan::Lasting))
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
        let enforcement = if enforcement == Enforcement::LacksSubject {
            join_subject(prompt, &mut settled, &mut statement)
        } else {
            enforcement
        };
        let triage = &mut statement.item.triage;
        match enforcement {
            Enforcement::Lasting if !triage.may_bind() => {
                *triage =
                    Triage { kind: crate::Kind::Constraint, pinned: false, ..triage.declared() }
            }
            Enforcement::ForTurn if !statement.for_project => {
                *triage = Triage { score: 0.3, ..*triage }
            }
            Enforcement::Lasting
            | Enforcement::ForTurn
            | Enforcement::LacksSubject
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
        if matches!(enforcement, Enforcement::Lasting | Enforcement::ForTurn)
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
