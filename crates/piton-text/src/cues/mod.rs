//! What cue phrases say about a sentence. The classifier weighs this with the words themselves.

mod clauses;
mod mark_phrases;
mod marks;
pub mod phrases;

use clauses::Clause;
pub use clauses::Words;
pub use marks::Mark;

use crate::prose;

/// The strongest cue in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueSignal {
    Acknowledgement,
    Question,
    Task,
    Nothing,
    SoftChoice,
    Choice,
    Recurrence,
    Order,
    /// Looks like a rule but is not one: "never mind", "don't forget to".
    LookAlike,
}

impl CueSignal {
    pub fn of(sentence: &str, words: &Words) -> Self {
        if words.words().all(|word| phrases::ACKNOWLEDGEMENTS.contains(&word)) && words.len() <= 4 {
            // Code and quotations count as words, so only fillers or punctuation can leave none.
            return Self::Acknowledgement;
        }
        if sentence.ends_with(['?', '？']) || words.starts_with_any(phrases::QUESTION_STARTS) {
            if !words.starts_with_any(phrases::REQUEST_STARTS) {
                return Self::Question;
            }
            // "can you fix it, but don't touch the tests?" still holds a rule.
            return if words.clauses().any(orders) { Self::Order } else { Self::Task };
        }
        let is_slash_command = sentence.starts_with('/');
        let only_announces = prose::is_lead_in(sentence) && words.len() <= 12;
        let chooses = words.clauses().any(|clause| clause.starts_with_any(phrases::CHOICE_STARTS));
        if commands(words) {
            Self::Order
        } else if words.contains_any(phrases::RECURRENCES) {
            Self::Recurrence
        } else if words.starts_with_any(phrases::CHOICE_STARTS)
            || (chooses && words.contains_any(phrases::CONTRASTS))
        {
            Self::Choice
        } else if chooses || words.contains_any(phrases::SOFT_CHOICES) {
            Self::SoftChoice
        } else if words.starts_with_any(phrases::TASK_STARTS) || is_slash_command || only_announces
        {
            Self::Task
        } else if words.starts_with_any(phrases::FALSE_STARTS) {
            Self::LookAlike
        } else {
            Self::Nothing
        }
    }

    /// Whether the sentence is worded as a rule.
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Choice | Self::Recurrence | Self::Order)
    }
}

/// The end of a statement from the first joint after which it is worded as a rule or a wish.
pub fn aside(sentence: &str) -> Option<&str> {
    const JOINTS: [&str; 7] = [", ", "; ", " - ", " — ", " but ", " and ", " btw "];
    const MAX_SENTENCE_LEN: usize = 400;
    let has_cue = |text: &str| {
        let signal = CueSignal::of(text, &Words::new(text));
        signal.is_rule() || signal == CueSignal::SoftChoice
    };
    if sentence.len() > MAX_SENTENCE_LEN
        || !JOINTS.iter().any(|joint| sentence.contains(joint))
        || sentence.contains(['"', '“', ':'])
        || !has_cue(sentence)
    {
        return None;
    }
    let joints = JOINTS.iter().flat_map(|joint| sentence.match_indices(joint));
    let mut starts: Vec<usize> = joints.map(|(at, joint)| at + joint.len()).collect();
    starts.sort_unstable();
    let ends = starts.iter().skip(1).copied().chain([sentence.len()]);
    let is_outside_code = |start: usize| sentence[..start].matches('`').count().is_multiple_of(2);
    let mut clauses = starts.iter().copied().zip(ends);
    let (start, _) =
        clauses.find(|&(start, end)| is_outside_code(start) && has_cue(&sentence[start..end]))?;
    Some(&sentence[start..])
}

/// Whether the text forbids or requires something in so many words.
pub fn is_directive(text: &str) -> bool {
    commands(&Words::new(text))
}

/// Whether the very first words are an order, so that the line cannot continue another.
pub fn opens_with_directive(line: &str) -> bool {
    opens_with_order(&Words::new(line))
}

fn opens_with_order(words: &Words) -> bool {
    words
        .clauses()
        .next()
        .is_some_and(|first| orders(first) || first.starts_with_any(phrases::CHOICE_STARTS))
}

/// Whether the very first words speak of the future: "from now on", "for future reference".
pub fn opens_with_from_now_on(words: &Words) -> bool {
    words.starts_with_any(mark_phrases::FROM_NOW_ON)
}

/// Whether a heading or lead-in says that rules follow.
pub fn labels_rules(label: &str) -> bool {
    let words = Words::new(label);
    // "Fix the lint rule failures:" only mentions one.
    let is_label = words.len() <= 4
        || words.starts_with_any(phrases::RULE_LABELS)
        || words.words().last().is_some_and(|last| phrases::RULE_LABELS.contains(&last));
    (is_label && words.contains_any(phrases::RULE_LABELS)) || commands(&words)
}

/// Whether a heading or lead-in says in so many words that the user's own rules follow. This is
/// stricter than [`labels_rules`], since "Constraints:" most often heads those of one task.
pub fn announces_rules(label: &str) -> bool {
    let words = Words::new(label);
    let last_word = words.words().last().unwrap_or_default();
    let is_short = words.len() <= 5;
    let points_at_list = is_short || words.contains_any(&["below", "following", "these"]);
    let orders = words.clauses().any(|clause| clause.starts_with_any(phrases::SURE_RULE_OPENINGS));
    (points_at_list && orders)
        || phrases::SURE_RULE_LABELS.contains(&last_word)
        || (is_short && words.contains_any(phrases::SURE_RULE_LABELS))
}

fn commands(words: &Words) -> bool {
    words.clauses().any(|clause| orders(clause) || forbids_in_passing(clause))
        || words.contains_any(phrases::OBLIGATIONS)
        || (words.contains_any(&["must"]) && !words.contains_any(phrases::GUESSES))
        || words.contains_any_unspaced(phrases::OBLIGATIONS_UNSPACED)
}

/// An order with no comma before it: "in this repo never push".
fn forbids_in_passing(clause: Clause<'_>) -> bool {
    clause.splits().any(|(word, rest)| {
        let is_subject =
            phrases::SUBJECTS.contains(&word) || (word.ends_with('s') && word != "this");
        !is_subject
            && rest
                .after_any(phrases::NEGATIONS)
                .is_some_and(|verb| verb.starts_with_any(phrases::ACTIONS))
    })
}

fn orders(clause: Clause<'_>) -> bool {
    let next_word = |starts: &[&str], test: fn(&str) -> bool| {
        clause.after_any(starts).is_some_and(|rest| rest.first_word().is_some_and(test))
    };
    if let Some(request) = clause.after_any(phrases::REQUEST_STARTS) {
        return request.starts_with_any(&["not"])
            || (!request.starts_with_any(phrases::REQUEST_STARTS) && orders(request));
    }
    // "always returns true" and "never called" describe; an order uses the bare verb.
    let describes = |word: &str| {
        (word.ends_with('s') && !word.ends_with("ss"))
            || (word.ends_with("ed") && !word.ends_with("eed"))
            || phrases::IRREGULAR_PAST_FORMS.contains(&word)
    };
    if clause.starts_with_any(phrases::FALSE_STARTS)
        || next_word(&["never", "always", "we never", "we always"], describes)
    {
        return false;
    }
    next_word(phrases::DIRECTIVE_STARTS, |_| true)
        || next_word(&["no"], |word| {
            !phrases::NOT_BANNED.contains(&word) && !phrases::TASK_STARTS.contains(&word)
        })
        || next_word(&["stop", "quit"], |word| word.ends_with("ing"))
        || (clause.starts_with_any(&["leave"])
            && clause.contains_any(&["alone", "untouched", "as is"]))
}
