//! Gives each item a kind, and a score for the harm of forgetting it.
//!
//! A linear model over hashed words judges each sentence, and an item takes the result of its
//! highest-ranked sentence. In a rule file, that also decides what is pinned. In chat it takes more,
//! which [`standing`] weighs.

pub(crate) mod doubt;
pub mod features;
pub mod model;
pub mod standing;

use model::Opinion;
use piton_text::cues::{self, CueSignal, Words, is_directive, labels_rules, phrases};

use crate::item::{Kind, Triage};
use crate::prose;

/// A sentence in chat counts as a constraint or a procedure if its probability of lasting is at
/// least this. The bar is high because tasks and bug reports far outnumber rules there.
const CHAT_THRESHOLD: f64 = 0.65;
/// The lower threshold for a sentence in chat that is worded as a wish.
const WISH_THRESHOLD: f64 = 0.4;
/// The lower threshold for a sentence in chat that is worded as a choice or a recurring step.
const CHOICE_THRESHOLD: f64 = 0.05;
/// The thresholds for pinning in a rule file, where a miss costs more: without, and with, a word of
/// obligation.
const FILE_THRESHOLDS: [f64; 2] = [0.65, 0.3];
/// How common episodic items are in a rule file, relative to the training corpus.
const EPISODIC_FACTOR_IN_FILE: f64 = 0.3;
/// More sentences than this in one item are judged by their cues alone, which bounds a hook's time.
pub(crate) const MAX_WEIGHED: usize = 24;

/// The least score of what is worded or labelled as a rule, whatever the model thinks.
const MIN_RULE_SCORE: f64 = 0.3;
const EXAMPLE: Triage = carried(Kind::Belief, 0.15);
const ACKNOWLEDGEMENT: Triage = carried(Kind::Episodic, 0.0);

pub(crate) const fn carried(kind: Kind, score: f64) -> Triage {
    Triage { kind, score, pinned: false }
}

/// Ranks a statement from a prompt. `lead_in` is the line that introduced it, or empty. The result
/// is never pinned, since that depends on the whole prompt.
pub(crate) fn of_statement(lead_in: &str, text: &str) -> Triage {
    let own = best_sentence(text, 1.0, |signal, opinion| {
        let lasts = opinion.lasting();
        match signal {
            CueSignal::Order => true,
            CueSignal::Choice | CueSignal::Recurrence => lasts >= CHOICE_THRESHOLD,
            CueSignal::SoftChoice => lasts >= WISH_THRESHOLD,
            CueSignal::Question | CueSignal::LookAlike => false,
            _ => lasts >= CHAT_THRESHOLD,
        }
    });
    let is_labelled = labels_rules(own_lead_in(text)) || labels_rules(lead_in);
    Triage { pinned: false, ..if is_labelled { labelled_as_rule(own) } else { own } }
}

/// The first line of a text if it is a heading or a lead-in for the rest, or else nothing.
pub(crate) fn own_lead_in(text: &str) -> &str {
    let first = text.split_once('\n').map_or("", |(first, _)| first);
    if prose::is_lead_in(first) || first.starts_with('#') { first } else { "" }
}

/// Ranks a block of a rule file, where nothing is chatter and softer cues suffice.
pub(crate) fn of_file_item(context: &str, text: &str) -> Triage {
    let is_labelled = labels_rules(context.lines().last().unwrap_or_default());
    // An example's comments and keywords are not directives.
    let prose = text.split("```").next().unwrap_or_default();
    let own = if prose.is_empty() {
        EXAMPLE
    } else {
        let threshold = FILE_THRESHOLDS[usize::from(obliges(prose))];
        // What would be a task in chat is a step to follow here.
        best_sentence(prose, EPISODIC_FACTOR_IN_FILE, |signal, opinion| {
            signal.is_rule()
                || (signal == CueSignal::Task && !prose::is_lead_in(text))
                || opinion.binding() >= threshold
        })
    };
    if is_labelled || (!own.pinned && is_directive(text) && !prose.is_empty()) {
        labelled_as_rule(own)
    } else {
        own
    }
}

/// Whether a rule file's text has a word of obligation.
pub(crate) fn obliges(text: &str) -> bool {
    is_directive(text) || Words::new(text).contains_any(phrases::FILE_OBLIGATIONS)
}

pub(crate) fn labelled_as_rule(own: Triage) -> Triage {
    let kind = if own.kind == Kind::Procedure { own.kind } else { Kind::Constraint };
    Triage { kind, score: own.score.max(MIN_RULE_SCORE), pinned: true }
}

fn best_sentence(
    text: &str,
    episodic_factor: f64,
    is_pinned: impl Fn(CueSignal, &Opinion) -> bool,
) -> Triage {
    let judge = |(index, sentence): (usize, &str)| {
        let words = Words::new(sentence);
        let signal = CueSignal::of(sentence, &words);
        if signal == CueSignal::Acknowledgement || (index >= MAX_WEIGHED && !signal.is_rule()) {
            return ACKNOWLEDGEMENT;
        }
        let opinion = Opinion::of(&features::with_signal(sentence, signal))
            .with_episodic_factor(episodic_factor);
        let pinned = is_pinned(signal, &opinion);
        let kind = match opinion.kind(pinned) {
            // "use port 5433" may be for today only, but it is not a finished task.
            Kind::Episodic if signal.is_rule() => Kind::Preference,
            Kind::Constraint if signal == CueSignal::Task && opinion.binding() < 0.5 => {
                Kind::Procedure
            }
            kind => kind,
        };
        let min_score = if signal.is_rule() { MIN_RULE_SCORE } else { 0.0 };
        Triage { kind, score: opinion.score().max(min_score), pinned }
    };
    let judged = sentences(text).enumerate().map(judge);
    let best = judged.max_by(|a, b| a.pinned.cmp(&b.pinned).then(a.score.total_cmp(&b.score)));
    best.unwrap_or(ACKNOWLEDGEMENT)
}

/// The units that the model judges: each sentence, and each aside at its end that has a cue of its
/// own, which the task before it would otherwise drown.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    prose::sentences(text).into_iter().flat_map(|range| {
        let sentence = &text[range];
        std::iter::once(sentence).chain(cues::aside(sentence))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_may_bind() {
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
            assert!(of_statement("", text).may_bind(), "{text}");
        }
    }

    #[test]
    fn look_alikes_do_not_bind() {
        for text in [
            "I don't know why the test fails",
            "the callback is never called",
            "it retries, and always returns null",
            "should we never cache this?",
            "never mind, no problem",
            "don't forget to update the docs",
            "the README says: never run this as root",
            "the banner reads \"do not close this window\"",
            "`never use tabs` is the string to search for",
        ] {
            assert!(!CueSignal::of(text, &Words::new(text)).is_rule(), "{text}");
            assert!(!of_statement("", text).may_bind(), "{text}");
        }
    }

    /// These should not bind either. Move one to the test above once it does not.
    #[test]
    fn known_failure_these_look_alikes_may_bind() {
        for text in ["the slow tests never run and I don't use them", "no-op handlers are slow"] {
            assert!(!CueSignal::of(text, &Words::new(text)).is_rule(), "{text}");
            assert!(of_statement("", text).may_bind(), "{text}");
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
