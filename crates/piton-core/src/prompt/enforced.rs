//! Fits statements to what the guard makes of them: a rule that stops calls is pinned, and holds
//! the sentence that names its subject.

use super::Statement;
use crate::guard::{self, Force};
use crate::item::{Item, Triage};
use crate::prose;

/// How many statements back the subject of "don't touch it" may stand.
const FARTHEST_SUBJECT: usize = 2;

pub(super) fn settle(prompt: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let mut settled: Vec<Statement> = Vec::with_capacity(statements.len());
    for mut statement in statements {
        let (force, has_checks) = match &statement.item {
            Item { pasted: true, .. } => (Force::None, false),
            Item { context, text, .. } => guard::force_of(context, text),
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
            _ => {}
        }
        settled.push(statement);
    }
    settled
}

/// Takes the statements before `rule` into it, if that gives it a subject.
fn join_subject(prompt: &str, earlier: &mut Vec<Statement>, rule: &mut Statement) -> Force {
    for first in (earlier.len().saturating_sub(FARTHEST_SUBJECT)..earlier.len()).rev() {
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
        let (force, _) = guard::force_of(&item.context, words);
        if matches!(force, Force::Lasting | Force::ForTurn)
            && guard::force_of(&item.context, &item.text).0 == Force::None
        {
            rule.range.start = range.start;
            rule.item = Item::new(&item.context, words, 0, rule.item.triage);
            earlier.truncate(first);
            return force;
        }
    }
    Force::None
}
