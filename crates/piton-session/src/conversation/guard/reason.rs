//! What the agent and the user are told about a call that breaks a rule.

use piton_core::display::abridged;
use piton_core::own_output::notice::WARNING;
use piton_core::own_output::reason::{
    ADVICE, ASKS, CHOICE, EXCEPTION, HELD, MISSING, MORE, PAUSED, QUESTION, STOPPED, WARNS, WORDS,
};
use piton_guard::{Policy, SkippedStep, Step, Verdict};

use super::pauses::MAX_OVERRIDES;
use super::{Breach, BrokenRule, Finding};

/// A longer rule is quoted by its start.
const MAX_QUOTE_LEN: usize = 1500;
/// A pause quotes rules until its text has this many bytes, and counts the others.
const MAX_PAUSE_LEN: usize = 6000;
const MAX_OPERATIONS: usize = 4;
/// A line for the user quotes this many characters of a rule.
const MAX_NOTICE_QUOTE_LEN: usize = 72;

const CALL_CHOICE: &str = "Piton only matched words, so you must judge. If these words cover this call, \
    follow them, and do not get the same result another way. If they do not cover it, or the user has \
    since asked for this, make exactly the same call again: it will go through.";
const TURN_CHOICE: &str = "Piton only matched words, so you must judge. If these words cover your work, \
    take the missing step now. If they do not, if it was done another way, or if you are waiting for the \
    user, end your turn again: it will not be held twice.";

impl Finding {
    /// Complete in itself, since the agent may have no way to look anything up.
    pub fn reason(&self) -> String {
        let breach = self.gravest();
        let opening = match self.decision() {
            Some(Verdict::Pause) => return self.pause(),
            Some(Verdict::Deny) => STOPPED,
            Some(Verdict::Ask) => ASKS,
            None => WARNS,
        };
        let deed = breach.sentence();
        match &breach.rule {
            None => {
                format!(
                    "{opening} {deed}, and only the user may change Piton's rules, hooks or store."
                )
            }
            Some(broken) if self.decision() == Some(Verdict::Ask) => question(&deed, broken),
            Some(broken) => format!(
                "{opening} {deed}, against the user's rule, {}:\n{}\n{ADVICE} {}. {}.",
                broken.provenance,
                broken.quotation(),
                self.advice(breach, broken),
                broken.lifting()
            ),
        }
    }

    fn advice(&self, breach: &Breach, broken: &BrokenRule) -> String {
        let advice = match (&broken.check.instead, breach.violation.verdict) {
            (Some(command), _) => return format!("use `{command}`"),
            _ if !breach.skipped.is_empty() => "take that step, and then make the call again",
            (None, Verdict::Pause) => "follow the rule, if it covers this call",
            (None, Verdict::Ask) => "ask the user, and make the call again if they agree",
            (None, Verdict::Deny) => {
                "go on without it, and do not do it another way; if the task needs it, tell the user"
            }
        };
        advice.to_owned()
    }

    fn pause(&self) -> String {
        let mut text = if self.is_finish {
            format!("{HELD} a step that the user asks for may be missing.")
        } else {
            format!("{PAUSED} {}.", self.operations())
        };
        let mut breaches = self.reported().iter();
        let mut quoted = None;
        while text.len() < MAX_PAUSE_LEN
            && let Some(Breach { rule: Some(broken), skipped, .. }) = breaches.next()
        {
            if quoted.replace(broken.rule.item.id) != Some(broken.rule.item.id) {
                text += &format!("\n{WORDS} {}:\n{}", broken.provenance, broken.quotation());
            }
            for step in skipped.iter().filter(|step| !step.needed.is_empty()) {
                text += &format!("\n{MISSING} {}.", missing(step));
            }
        }
        if breaches.len() > 0 {
            text += &format!("\n{MORE} {}; `piton log` lists them.", breaches.len());
        }
        format!("{text}\n{CHOICE} {}", if self.is_finish { TURN_CHOICE } else { CALL_CHOICE })
    }

    /// What the call would do, for each rule that is about another part of it.
    fn operations(&self) -> String {
        let mut operations: Vec<String> = Vec::new();
        for breach in self.reported() {
            let operation = certainly(breach, &breach.violation.operation);
            if operations.len() < MAX_OPERATIONS && !operations.contains(&operation) {
                operations.push(operation);
            }
        }
        operations.join(", and ")
    }

    /// One line for the user.
    pub fn notice(&self) -> String {
        let breach = self.gravest();
        let rule = breach.rule.as_ref().map(|broken| format!(", against {}", broken.short_quote()));
        let deed = abridged(&breach.sentence(), 100);
        format!("{WARNS} {deed}{} (see: piton log)", rule.unwrap_or_default())
    }
}

/// The text of an `ask`, which the host shows to the user.
fn question(deed: &str, broken: &BrokenRule) -> String {
    let (why, choice) = match broken.check.policy {
        Policy::Ask => ("You wanted to be asked first", "allow it only if you want it done"),
        _ => ("That is against your rule", "allow it only if you want an exception"),
    };
    let ending = if broken.is_for_turn {
        "To end these questions, tell the agent to go ahead".to_owned()
    } else {
        format!("To end these questions: piton rules drop {}", broken.rule.item.id)
    };
    let (provenance, quotation) = (&broken.provenance, broken.quotation());
    format!("{ASKS} {deed}. {why} ({provenance}):\n{quotation}\n{QUESTION} {choice}. {ending}")
}

/// Tells the user that a rule no longer pauses calls.
pub(super) fn quiet_notice(broken: &BrokenRule) -> String {
    format!(
        "{WARNING} the agent overrode {} {MAX_OVERRIDES} times in a row, so it pauses no more calls in \
         this project (to make it firm: piton rules confirm {}; to drop it: piton rules drop {})",
        broken.short_quote(),
        broken.id,
        broken.rule.item.id
    )
}

/// "running `npm test` (not seen since src/a.ts changed)"
fn missing(SkippedStep { needed, change, has_failed }: &SkippedStep) -> String {
    let state = if *has_failed { "it has only failed" } else { "not seen" };
    let period = match change {
        Some((Step::Write(path), _)) => format!("since {} changed", abridged(path, 120)),
        Some((Step::Run(words), _)) => format!("since `{}`", abridged(&words.join(" "), 120)),
        Some(_) | None => "in this session".to_owned(),
    };
    format!("{needed} ({state} {period})")
}

fn certainly(breach: &Breach, deed: &str) -> String {
    let certainty =
        if breach.violation.is_sure { "it would" } else { "it could not be analysed and may" };
    format!("{certainty} {deed}")
}

impl Breach {
    /// What the call does, such as "run `git commit` without running `npm test`".
    pub fn deed(&self) -> String {
        let steps = self.skipped.iter().map(|step| step.needed.as_str());
        let steps = Vec::from_iter(steps.filter(|needed| !needed.is_empty())).join(" or ");
        let operation = &self.violation.operation;
        if steps.is_empty() { operation.clone() } else { format!("{operation} without {steps}") }
    }

    fn sentence(&self) -> String {
        certainly(self, &self.deed())
    }
}

impl BrokenRule {
    /// The rule, and below it its exceptions.
    fn quotation(&self) -> String {
        let quote = |text: &str| {
            let text = if text.len() > MAX_QUOTE_LEN {
                abridged(text, MAX_QUOTE_LEN)
            } else {
                text.into()
            };
            format!("> {}", text.replace('\n', "\n> "))
        };
        let mut text = quote(&self.rule.item.full_text());
        for exception in &self.exceptions {
            text += &format!("\n{EXCEPTION}\n{}", quote(exception));
        }
        text
    }

    fn short_quote(&self) -> String {
        format!("\"{}\"", abridged(&self.rule.item.gist(), MAX_NOTICE_QUOTE_LEN))
    }

    fn lifting(&self) -> String {
        if self.is_for_turn {
            return "The user can lift the rule by saying so".to_owned();
        }
        let id = self.rule.item.id;
        format!("The user can lift the rule by saying so, or with `piton rules drop {id}`")
    }
}
