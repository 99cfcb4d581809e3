//! Keeps a rule together with the sentence that it points back to.

use piton_text::cues::{Mark, Words};

use super::{Statement, sure};
use crate::item::Item;
use crate::prose;

/// A longer sentence says too much else to be given as part of a rule.
const MAX_SUBJECT_LEN: usize = 160;

/// Merges each rule such as "Never do that again." with the statement before it, since a brief
/// lists rules apart from the rest of their prompt.
pub(super) fn join_to_rules(prompt: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let mut joined: Vec<Statement> = Vec::with_capacity(statements.len());
    for mut statement in statements {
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

/// The prompt's words from `first` to `rule`, if they can be one statement.
pub(super) fn joined_words<'p>(
    prompt: &'p str,
    first: &Statement,
    rule: &Statement,
) -> Option<&'p str> {
    let words = prompt.get(first.range.start..rule.range.end)?;
    let is_apart = first.item.pasted
        || first.for_project
        || rule.for_project
        || first.item.context != rule.item.context
        || words.contains("```")
        || words.contains("\n>");
    if is_apart { None } else { Some(prose::without_bullet(words)) }
}
