//! Fits statements to what the guard makes of them: a rule that stops calls is pinned, and holds
//! the sentence that names its subject.

use piton_guard::compile::{self, Lifespan};

use super::Statement;
use crate::item::{Item, Triage};
use crate::prose;

/// How many statements back the subject of "don't touch it" may stand.
const MAX_STATEMENTS_BACK: usize = 2;

/// How a statement's words would be enforced, for the splitting and ranking of prompts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Force {
    /// It forbids something until it is lifted.
    Lasting,
    /// It forbids something until the next prompt, and holds no other rule.
    ForTurn,
    /// It forbids something that it does not name: "hands off".
    LacksSubject,
    None,
}

/// Also returns whether the words forbid or permit anything for good.
fn force_of(context: &str, text: &str) -> (Force, bool) {
    let compiled = compile::read_lasting(context, text);
    let bans = || compiled.orders.iter().filter(|order| order.check.stops());
    let force = if compiled.has_erased_ban || bans().any(|order| order.span == Lifespan::Lasting) {
        Force::Lasting
    } else if compiled.lacks_subject {
        Force::LacksSubject
    } else if bans().next().is_some() && !compiled.has_other_rules {
        Force::ForTurn
    } else {
        Force::None
    };
    (force, compiled.orders.iter().any(|order| order.span == Lifespan::Lasting))
}

pub(super) fn settle(prompt: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let mut settled: Vec<Statement> = Vec::with_capacity(statements.len());
    for mut statement in statements {
        let (force, has_checks) = match &statement.item {
            Item { pasted: true, .. } => (Force::None, false),
            Item { context, text, .. } => force_of(context, text),
        };
        statement.may_have_checks = has_checks || force == Force::LacksSubject;
        let force = if force == Force::LacksSubject {
            join_subject(prompt, &mut settled, &mut statement)
        } else {
            force
        };
        let opinion = &mut statement.item.triage;
        match force {
            Force::Lasting if !opinion.pinned => {
                *opinion = Triage { kind: crate::Kind::Constraint, ..opinion.declared() }
            }
            Force::ForTurn if !statement.for_project => {
                *opinion = Triage { score: 0.3, pinned: false, ..*opinion }
            }
            Force::Lasting | Force::ForTurn | Force::LacksSubject | Force::None => {}
        }
        settled.push(statement);
    }
    settled
}

/// Takes the statements before `rule` into it, if that gives it a subject.
fn join_subject(prompt: &str, earlier: &mut Vec<Statement>, rule: &mut Statement) -> Force {
    for first in (earlier.len().saturating_sub(MAX_STATEMENTS_BACK)..earlier.len()).rev() {
        let Statement { item, range, for_project, .. } = &earlier[first];
        let Some(words) = prompt.get(range.start..rule.range.end) else { break };
        if item.pasted
            || *for_project
            || rule.for_project
            || item.context != rule.item.context
            || words.contains("```")
            || words.contains("\n>")
        {
            break;
        }
        let words = prose::without_bullet(words);
        let (force, _) = force_of(&item.context, words);
        if matches!(force, Force::Lasting | Force::ForTurn)
            && force_of(&item.context, &item.text).0 == Force::None
        {
            rule.range.start = range.start;
            rule.item = Item::new(&item.context, words, 0, rule.item.triage);
            earlier.truncate(first);
            return force;
        }
    }
    Force::None
}
