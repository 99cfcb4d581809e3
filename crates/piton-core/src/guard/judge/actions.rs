//! Holds commands against the entries of `tables/actions.txt`.

use super::commands::{has_operands, matches_text};
use super::naming::has_segment;
use super::tasks;
use crate::guard::invocation::Invocation;
use crate::guard::tables::{ACTIONS, Entry};

pub(super) fn performs(invocation: &Invocation, action: Entry) -> bool {
    action.values("runs").any(|pattern| fits(invocation, pattern))
        || cases_of(action).any(|case| performs(invocation, case))
}

/// Whether a line added to a package manifest does it.
pub(super) fn adds_dependencies(action: Entry) -> bool {
    action.has("is", "manifest") || cases_of(action).any(adds_dependencies)
}

fn cases_of(action: Entry) -> impl Iterator<Item = Entry> {
    action.values("includes").filter_map(|name| ACTIONS.get(name))
}

/// Matches a `runs` pattern of `tables/actions.txt`.
fn fits(invocation: &Invocation, pattern: &str) -> bool {
    if let Some(names) = pattern.strip_prefix("task:") {
        let is_it = |task: &str| {
            names.split('|').any(|name| has_segment(task, name))
                && !["check", "status", "dry", "test"].iter().any(|word| has_segment(task, word))
        };
        return tasks::names(invocation).any(is_it);
    }
    let mut words = pattern.split_whitespace();
    if !words
        .next()
        .is_some_and(|programs| programs.split('|').any(|program| program == invocation.program))
    {
        return false;
    }
    let matches = |choices: &str, word: &str| match choices {
        "PACKAGE" => !word.starts_with(['.', '/']) && word != "all",
        _ => choices.split('|').any(|choice| matches_text(choice, &word.to_lowercase())),
    };
    let is_given = |choices: &str| {
        invocation.flags.iter().any(|flag| choices.split('|').any(|choice| choice == flag))
            || invocation.values.iter().any(|(name, value)| {
                let setting =
                    if name.starts_with('-') { value.clone() } else { format!("{name}={value}") };
                choices.contains('=')
                    && choices.split('|').any(|choice| matches_text(choice, &setting))
            })
    };
    let mut operands = Vec::new();
    for word in words {
        match word.strip_prefix('!') {
            Some(absent)
                if is_given(absent)
                    || invocation.operands.iter().any(|operand| matches(absent, operand)) =>
            {
                return false;
            }
            Some(_) => {}
            None if (word.starts_with('-') && word != "-") || word.contains('=') => {
                if !is_given(word) {
                    return false;
                }
            }
            None => operands.push(word),
        }
    }
    has_operands(invocation, &operands, matches)
}
