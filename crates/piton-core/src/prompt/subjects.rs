//! Keeps a rule together with the words that it points to, since a brief lists rules apart from the
//! rest of their prompt.

use piton_text::cues::{Mark, Words};

use super::{Statement, sure};
use crate::item::Item;
use crate::prose;

/// A longer sentence says too much else to be given as part of a rule.
const MAX_SUBJECT_LEN: usize = 160;

/// Merges a rule such as "Never do that again." with the statement before it, and one such as "Always
/// start it like this:" with the statement after it.
pub(super) fn join_to_rules(prompt: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let mut joined: Vec<Statement> = Vec::with_capacity(statements.len());
    for mut statement in statements {
        if let Some(rule) = joined.last_mut()
            && rule.item.triage.pinned
            && prose::is_lead_in(&rule.item.text)
            && !statement.item.pasted
            && statement.item.text.len() <= MAX_SUBJECT_LEN
            && let Some(words) = joined_words(prompt, rule, &statement)
        {
            rule.range.end = statement.range.end;
            rule.may_have_checks |= statement.may_have_checks;
            rule.item = Item::new(&rule.item.context, words, 0, rule.item.triage);
            continue;
        }
        if statement.item.triage.pinned
            && let Some(before) = joined.last()
            && !before.item.triage.pinned
            && before.item.text.len() <= MAX_SUBJECT_LEN
            && points_back(&statement.item.text)
            && let Some(words) = joined_words(prompt, before, &statement)
        {
            statement.range.start = before.range.start;
            statement.may_have_checks |= before.may_have_checks;
            statement.item = Item::new(&before.item.context, words, 0, statement.item.triage);
            joined.pop();
            // With its subject, the rule may make sense in another session too.
            sure::pin_rules(std::slice::from_mut(&mut statement));
        }
        joined.push(statement);
    }
    joined
}

fn points_back(text: &str) -> bool {
    let Some(first) = prose::sentences(text).into_iter().next() else { return false };
    let sentence = &text[first];
    Mark::all_in(sentence, &Words::new(sentence)).contains(&Mark::PointsBack)
}

/// The prompt's words from `first` to `last`, if they can be one statement.
pub(super) fn joined_words<'p>(
    prompt: &'p str,
    first: &Statement,
    last: &Statement,
) -> Option<&'p str> {
    let words = prompt.get(first.range.start..last.range.end)?;
    let is_apart = first.item.pasted
        || first.for_project
        || last.for_project
        || first.item.context != last.item.context
        || words.contains("```")
        || words.contains("\n>");
    if is_apart { None } else { Some(prose::without_bullet(words)) }
}
