//! Decides which of a prompt's statements are surely rules, and which of those outlast the session.
//!
//! A false rule costs much: it earns a notice, and is given to the agent as binding. A missed one
//! costs little, since it is still shown as something that the user said. The evidence is summed as
//! log odds: a statement's wording, whether the guard enforces it, and how much else the prompt says.

use piton_text::cues::{self, CueSignal, Mark, Words};

use super::enforced::Enforcement;
use super::{Reach, Statement};
use crate::item::Item;
use crate::triage::standing::{Evidence, Standing};
use crate::triage::{self, MAX_WEIGHED};

/// The log odds from which a statement is called a rule.
const RULE_THRESHOLD: f64 = 0.1;
/// The log odds of lasting from which a rule is shown to the next few sessions.
const LIKELY_LASTING: f64 = -1.5;
/// The log odds of being a rule, and of lasting, from which it is shown to all later sessions.
const SURELY_LASTING: Standing = Standing { rule: 1.0, lasting: 0.0 };

/// Added if the guard enforces the statement, which shows that it forbids something exact.
const ENFORCED_BONUS: f64 = 2.0;
/// Added for a plain warning about something real, since missing one costs the most.
const HAZARD_BONUS: f64 = 1.0;
/// The least log odds of an entry under a lead-in such as "Rules:" or "Never:".
const LISTED_ODDS: f64 = 2.5;
/// The least log odds of a sentence with plainly lasting words, whatever its subject.
const PLAINLY_LASTING: Standing = Standing { rule: 1.2, lasting: -0.5 };
/// Taken off a sentence's odds of lasting if it is not worded to last, and off its odds of being a
/// rule if it is not worded as one either.
const UNWORDED_PENALTY: f64 = 2.0;
/// Taken off an order that only follows other words of its statement, and has no lasting words.
const AFTERTHOUGHT_PENALTY: f64 = 1.0;

/// The doubt that a prompt's other words cast is `DOUBT_WEIGHT * ln(1 + bytes / DOUBT_BYTES)`: 0.3
/// beside a task of 40 bytes, and 4.6 in a specification of 2,000.
const DOUBT_WEIGHT: f64 = 2.0;
const DOUBT_BYTES: f64 = 220.0;
/// Past this length, a statement's own words cast doubt on it too.
const USUAL_RULE_BYTES: usize = 100;

/// Marks by which a sentence says that it holds beyond the task.
const LASTING_MARKS: &[Mark] =
    &[Mark::FromNowOn, Mark::Absolute, Mark::Occasion, Mark::Everywhere, Mark::Consent];

/// Pins the statements that are surely rules, and marks those that outlast the session.
pub(super) fn pin_rules(statements: &mut [Statement]) {
    let opinions = Vec::from_iter(statements.iter().map(weigh));
    let pairs = statements.iter().zip(&opinions);
    let all_bytes: usize = pairs.map(|(statement, &opinion)| task_bytes(statement, opinion)).sum();

    for (statement, opinion) in statements.iter_mut().zip(opinions) {
        let Some(Standing { rule, lasting }) = opinion else { continue };
        let other_bytes = all_bytes - task_bytes(statement, opinion)
            + statement.item.text.len().saturating_sub(USUAL_RULE_BYTES);
        let doubt = DOUBT_WEIGHT * (other_bytes as f64 / DOUBT_BYTES).ln_1p();
        let (rule, lasting) = (rule - doubt, lasting - doubt);
        if rule >= RULE_THRESHOLD {
            statement.item.triage = triage::labelled_as_rule(statement.item.triage);
            let is_sure = rule >= SURELY_LASTING.rule && lasting >= SURELY_LASTING.lasting;
            if is_sure && says_that_it_lasts(&statement.item) {
                statement.reach = Reach::AllSessions;
            } else if lasting >= LIKELY_LASTING {
                statement.reach = Reach::NextSessions;
            }
        }
    }
}

/// True if a statement has lasting words, warns of a hazard, or chooses the project's tools.
fn says_that_it_lasts(item: &Item) -> bool {
    let wording = Wording::of(&item.context, &item.text);
    LASTING_MARKS.iter().any(|&mark| wording.has(mark))
        || wording.has(Mark::Tool)
        || wording.sentences.iter().any(is_hazard)
}

/// The length of a statement that is about the work at hand. Rules and pastes count for nothing, so
/// that a list of rules casts no doubt on itself.
fn task_bytes(statement: &Statement, opinion: Option<Standing>) -> usize {
    let is_rule = statement.for_project || opinion.is_some_and(|opinion| opinion.rule >= 0.0);
    if is_rule || statement.item.pasted { 0 } else { statement.item.text.len() }
}

/// The odds of a statement, as if it were the whole prompt. `None` if it cannot be a rule, or is
/// declared as one already.
fn weigh(statement: &Statement) -> Option<Standing> {
    let Statement { item, for_project, enforcement, .. } = statement;
    if item.pasted || *for_project || *enforcement == Enforcement::ForTurn {
        return None;
    }
    // An example's comments and keywords are not the user's orders.
    let text = item.text.split("```").next().unwrap_or_default();
    let wording = Wording::of(&item.context, text);
    let mut opinion = wording.weigh();
    if *enforcement == Enforcement::Lasting {
        opinion.rule += ENFORCED_BONUS;
    }
    if cues::announces_rules(&item.context) || cues::announces_rules(triage::own_lead_in(text)) {
        opinion.rule = opinion.rule.max(LISTED_ODDS);
    }
    Some(opinion)
}

/// A statement's sentences, and the marks of the line that introduces it.
struct Wording {
    lead_in: Vec<Mark>,
    sentences: Vec<Evidence>,
    is_slash_command: bool,
}

impl Wording {
    fn of(lead_in: &str, text: &str) -> Self {
        Self {
            lead_in: Mark::all_in(lead_in, &Words::new(lead_in)),
            sentences: triage::sentences(text).take(MAX_WEIGHED).map(Evidence::of).collect(),
            is_slash_command: text.starts_with('/'),
        }
    }

    /// The odds of the sentence that is likeliest to be a rule.
    fn weigh(&self) -> Standing {
        let opinions = (0..self.sentences.len()).map(|index| self.weigh_sentence(index));
        opinions.max_by(|a, b| a.rule.total_cmp(&b.rule)).unwrap_or(Standing::NO_RULE)
    }

    fn weigh_sentence(&self, index: usize) -> Standing {
        let sentence = &self.sentences[index];
        let has_lasting_words = sentence.has_any(LASTING_MARKS);
        let is_one_off = self.has(Mark::Temporary) || sentence.has_any(&[Mark::HoldsBack]);
        let is_order = !matches!(sentence.signal, CueSignal::Question | CueSignal::Acknowledgement);
        if !is_order || (is_one_off && !has_lasting_words) {
            return Standing::NO_RULE;
        }

        let mut opinion = Standing::of(sentence);
        if !is_worded_to_last(sentence) {
            opinion.lasting -= UNWORDED_PENALTY;
            if !is_worded_as_rule(sentence) {
                opinion.rule -= UNWORDED_PENALTY;
            }
        }
        if is_plainly_lasting(sentence) {
            opinion.rule = opinion.rule.max(PLAINLY_LASTING.rule);
            opinion.lasting = opinion.lasting.max(PLAINLY_LASTING.lasting);
        }
        if is_hazard(sentence) {
            opinion.rule += HAZARD_BONUS;
        }
        if index > 0 && !has_lasting_words {
            opinion.rule -= AFTERTHOUGHT_PENALTY;
        }
        if !self.suits_later_sessions(index) {
            opinion.lasting = Standing::NO_RULE.lasting;
        }
        opinion
    }

    /// Later sessions are shown the whole statement, so all of it must make sense there. `rule` is
    /// the index of the sentence that states the rule.
    fn suits_later_sessions(&self, rule: usize) -> bool {
        let first = &self.sentences[0];
        // "run the linter before you commit" is a task only in form.
        let is_habit =
            rule == 0 && first.has_any(&[Mark::FromNowOn, Mark::Absolute, Mark::Occasion]);
        let sets_task = first.has_any(&[Mark::Task, Mark::Question]) && !is_habit;
        !(self.is_slash_command
            || sets_task
            || first.has_any(&[Mark::PointsBack])
            || self.has(Mark::Temporary)
            || self.has(Mark::SessionOnly))
    }

    fn has(&self, mark: Mark) -> bool {
        self.lead_in.contains(&mark) || self.sentences.iter().any(|it| it.marks.contains(&mark))
    }
}

fn is_worded_as_rule(sentence: &Evidence) -> bool {
    sentence.signal.is_rule()
        || sentence.signal == CueSignal::SoftChoice
        || sentence.has_any(&[Mark::Ban, Mark::Ought, Mark::Reminder, Mark::Reprimand])
}

/// True if a sentence has lasting words, warns of a hazard, or settles a way of working.
fn is_worded_to_last(sentence: &Evidence) -> bool {
    let decides = sentence.signal == CueSignal::Choice
        || sentence.has_any(&[Mark::Ban, Mark::No, Mark::Contrast, Mark::Ought, Mark::Reprimand]);
    sentence.has_any(LASTING_MARKS)
        || is_hazard(sentence)
        || (sentence.has_any(&[Mark::Ought]) && sentence.has_any(&[Mark::General]))
        || (decides && sentence.has_any(&[Mark::Conduct, Mark::Tool]))
}

/// True for "never restart the workers" and "from now on …", but not for "always show the price on
/// the card".
fn is_plainly_lasting(sentence: &Evidence) -> bool {
    let is_absolute =
        sentence.has_any(&[Mark::Absolute]) && sentence.has_any(&[Mark::OpensWithOrder]);
    (is_absolute || sentence.opens_with_from_now_on)
        && (sentence.has_any(&[Mark::Ban]) || !sentence.has_any(&[Mark::Product]))
        && !sentence.has_any(&[Mark::Report, Mark::Hedge, Mark::Question])
}

/// True for "staging shares its keys with production", but not for a task or a report on the same.
fn is_hazard(sentence: &Evidence) -> bool {
    sentence.has_any(&[Mark::Stakes])
        && sentence.has_any(&[Mark::Danger])
        && !sentence.has_any(&[Mark::Task, Mark::Question, Mark::Report, Mark::Hedge])
}
