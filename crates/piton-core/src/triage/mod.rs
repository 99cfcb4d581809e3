//! Ranks statements by cue phrases.
//!
//! A wrong guess costs little: whatever is not pinned is still carried. So a statement without any
//! cue, in any language, ranks above the tasks and questions that are known to be spent.

mod cues;
mod words;

use words::Clause;
pub(crate) use words::Words;

use crate::item::{Kind, Triage};
use crate::prose;

const CONSTRAINT: Triage = Triage { kind: Kind::Constraint, score: 0.9, pinned: true };
const PROCEDURE: Triage = Triage { kind: Kind::Procedure, score: 0.8, pinned: true };
const LIKELY_CONSTRAINT: Triage = Triage { kind: Kind::Constraint, score: 0.7, pinned: true };
const PREFERENCE: Triage = carried(Kind::Preference, 0.55);
const BELIEF: Triage = carried(Kind::Belief, 0.4);
const EXAMPLE: Triage = carried(Kind::Belief, 0.3);
const TASK: Triage = carried(Kind::Episodic, 0.25);
const QUESTION: Triage = carried(Kind::Episodic, 0.15);
const ACKNOWLEDGEMENT: Triage = carried(Kind::Episodic, 0.0);

pub(crate) const fn carried(kind: Kind, score: f64) -> Triage {
    Triage { kind, score, pinned: false }
}

/// Ranks a statement from a prompt. `lead_in` is the line that introduced it, or empty.
pub(crate) fn of_statement(lead_in: &str, text: &str) -> Triage {
    let sentences = prose::sentences(text).into_iter().map(|range| of_sentence(&text[range]));
    let own = sentences.max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(ACKNOWLEDGEMENT);
    let own_lead_in = text.split_once('\n').map_or("", |(first, _)| first);
    let heads_itself = (prose::is_lead_in(own_lead_in) || own_lead_in.starts_with('#'))
        && labels_rules(own_lead_in);
    if !own.pinned && (labels_rules(lead_in) || heads_itself) { LIKELY_CONSTRAINT } else { own }
}

/// Ranks a block of a rule file, where nothing is chatter and softer cues suffice.
pub(crate) fn of_file_item(context: &str, text: &str) -> Triage {
    let nearest_context = context.lines().last().unwrap_or_default();
    // An example's comments and keywords are not directives.
    if text.starts_with("```") && !labels_rules(nearest_context) {
        return EXAMPLE;
    }
    let words = Words::new(text);
    if commands(&words) {
        CONSTRAINT
    } else if words.contains_any(cues::RECURRENCES) {
        PROCEDURE
    } else if words.contains_any(cues::FILE_OBLIGATIONS)
        || words.starts_with_any(cues::CHOICE_STARTS)
        || labels_rules(nearest_context)
    {
        LIKELY_CONSTRAINT
    } else if words.starts_with_any(cues::TASK_STARTS) {
        Triage { score: 0.6, ..PROCEDURE }
    } else if words.contains_any(cues::SOFT_CHOICES) {
        PREFERENCE
    } else {
        BELIEF
    }
}

fn of_sentence(sentence: &str) -> Triage {
    let words = Words::new(sentence);
    if words.len() <= 4 && words.words().all(|word| cues::ACKNOWLEDGEMENTS.contains(&word)) {
        // Code and quotations count as words, so only fillers or punctuation can leave none.
        return ACKNOWLEDGEMENT;
    }
    if sentence.ends_with(['?', '？']) || words.starts_with_any(cues::QUESTION_STARTS) {
        // "can you fix it, but don't touch the tests?" still holds a rule.
        return if words.clauses().any(orders) && words.starts_with_any(cues::REQUEST_STARTS) {
            LIKELY_CONSTRAINT
        } else if words.starts_with_any(cues::REQUEST_STARTS) {
            TASK
        } else {
            QUESTION
        };
    }
    let is_slash_command = sentence.starts_with('/');
    let only_announces = prose::is_lead_in(sentence) && words.len() <= 12;
    let chooses = words.clauses().any(|clause| clause.starts_with_any(cues::CHOICE_STARTS));
    if commands(&words) {
        CONSTRAINT
    } else if words.contains_any(cues::RECURRENCES) {
        PROCEDURE
    } else if words.starts_with_any(cues::CHOICE_STARTS)
        || (chooses && words.contains_any(cues::CONTRASTS))
    {
        LIKELY_CONSTRAINT
    } else if chooses || words.contains_any(cues::SOFT_CHOICES) {
        PREFERENCE
    } else if words.starts_with_any(cues::TASK_STARTS) || is_slash_command || only_announces {
        TASK
    } else {
        BELIEF
    }
}

/// Whether the text forbids or requires something in so many words.
pub(crate) fn is_directive(text: &str) -> bool {
    commands(&Words::new(text))
}

/// Whether the very first words are an order, so that the line cannot continue another.
pub(crate) fn opens_with_directive(line: &str) -> bool {
    let words = Words::new(line);
    words
        .clauses()
        .next()
        .is_some_and(|first| orders(first) || first.starts_with_any(cues::CHOICE_STARTS))
}

/// Whether a heading or lead-in says that rules follow.
pub(crate) fn labels_rules(label: &str) -> bool {
    let words = Words::new(label);
    // "Fix the lint rule failures:" only mentions one.
    let is_label = words.len() <= 4
        || words.starts_with_any(cues::RULE_LABELS)
        || words.words().last().is_some_and(|last| cues::RULE_LABELS.contains(&last));
    (is_label && words.contains_any(cues::RULE_LABELS)) || commands(&words)
}

fn commands(words: &Words) -> bool {
    words.clauses().any(|clause| orders(clause) || forbids_in_passing(clause))
        || words.contains_any(cues::OBLIGATIONS)
        || (words.contains_any(&["must"]) && !words.contains_any(cues::GUESSES))
        || words.contains_any_unspaced(cues::OBLIGATIONS_UNSPACED)
}

/// An order with no comma before it: "in this repo never push".
fn forbids_in_passing(clause: Clause<'_>) -> bool {
    clause.splits().any(|(word, rest)| {
        let is_subject = cues::SUBJECTS.contains(&word) || (word.ends_with('s') && word != "this");
        !is_subject
            && rest
                .after_any(cues::NEGATIONS)
                .is_some_and(|verb| verb.starts_with_any(cues::ACTIONS))
    })
}

fn orders(clause: Clause<'_>) -> bool {
    let next_word = |starts: &[&str], test: fn(&str) -> bool| {
        clause.after_any(starts).is_some_and(|rest| rest.first_word().is_some_and(test))
    };
    if let Some(request) = clause.after_any(cues::REQUEST_STARTS) {
        return request.starts_with_any(&["not"])
            || (!request.starts_with_any(cues::REQUEST_STARTS) && orders(request));
    }
    // "always returns true" and "never called" describe; an order uses the bare verb.
    let describes = |word: &str| {
        (word.ends_with('s') && !word.ends_with("ss"))
            || (word.ends_with("ed") && !word.ends_with("eed"))
    };
    if clause.starts_with_any(cues::FALSE_STARTS) || next_word(&["never", "always"], describes) {
        return false;
    }
    next_word(cues::DIRECTIVE_STARTS, |_| true)
        || next_word(&["no"], |word| {
            !cues::NOT_BANNED.contains(&word) && !cues::TASK_STARTS.contains(&word)
        })
        || next_word(&["stop", "quit"], |word| word.ends_with("ing"))
        || (clause.starts_with_any(&["leave"])
            && clause.contains_any(&["alone", "untouched", "as is"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_pinned() {
        for text in [
            "never force push",
            "Use pnpm.",
            "fix the header, and dont touch the footer",
            "this repo is on pnpm, so no npm please",
            "Leave db/migrations/ alone, those already ran in prod.",
            "stop adding comments",
            "in this repo never push directly",
            "can you fix the test, but don't change the schema?",
            "could you please not rename things?",
            "run the linter before you commit",
            "as I said, all dates must be UTC",
            "Ändere niemals die Datei config.yml.",
            "不要修改 vendor 目录",
        ] {
            assert!(of_statement("", text).pinned, "{text}");
        }
    }

    #[test]
    fn look_alikes_are_only_carried() {
        for text in [
            "I don't know why the test fails",
            "the callback is never called",
            "the slow tests never run and I don't use them",
            "it retries, and always returns null",
            "should we never cache this?",
            "never mind, no problem",
            "don't forget to update the docs",
            "the README says: never run this as root",
            "the banner reads \"do not close this window\"",
            "`never use tabs` is the string to search for",
            "no-op handlers are slow",
        ] {
            assert!(!of_statement("", text).pinned, "{text}");
        }
    }

    #[test]
    fn words_without_cues_outrank_spent_ones() {
        let scores = [
            "staging shares its database",
            "Älä koske siihen",
            "fix the build",
            "why?",
            "ok thanks",
        ]
        .map(|text| of_statement("", text).score);
        assert!(scores.is_sorted_by(|a, b| a >= b) && scores[1] > scores[2], "{scores:?}");
    }
}
