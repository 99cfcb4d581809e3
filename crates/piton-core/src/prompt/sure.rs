//! Decides which of a prompt's statements are surely rules, and which of those outlast the session.
//!
//! A false rule costs much: it earns a notice, and is given to the agent as binding. A missed one
//! costs little, since it is still shown as something that the user said. The evidence is summed as
//! log odds: the statement's wording, whether the guard enforces it, and how much else the prompt says.

use piton_text::cues::{self, CueSignal, Mark, Words};

use super::Statement;
use super::enforced::Enforcement;
use crate::item::Item;
use crate::triage::standing::{Evidence, Standing};
use crate::triage::{self, MAX_WEIGHED};

/// The log odds from which a statement is called a rule.
const RULE_THRESHOLD: f64 = 0.0;
/// What a rule needs to outlast the session: its log odds of being a rule, and of lasting.
const LASTING_THRESHOLDS: Standing = Standing { rule: 0.3, lasting: 0.5 };
/// Added if the guard enforces the statement, which shows that it forbids something exact.
const ENFORCED_BONUS: f64 = 2.0;
/// Taken off a sentence with neither the wording of a rule nor that of a hazard.
const UNWORDED_PENALTY: f64 = 1.0;
/// The doubt that a prompt's other words cast is `ln(1 + bytes / DOUBT_BYTES)`: 0.3 beside a task of
/// one line, and 3.3 in a specification of 2,000 bytes.
const DOUBT_BYTES: f64 = 80.0;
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
        let doubt = (other_bytes as f64 / DOUBT_BYTES).ln_1p();
        let rule = rule - doubt;
        if rule < RULE_THRESHOLD && !is_listed_as_rule(&statement.item) {
            continue;
        }
        statement.item.triage = triage::labelled_as_rule(statement.item.triage);
        statement.outlasts_session =
            rule >= LASTING_THRESHOLDS.rule && lasting >= LASTING_THRESHOLDS.lasting;
    }
}

/// The length of a statement that is about the work at hand. Rules and pastes count for nothing, so
/// that a list of rules casts no doubt on itself.
fn task_bytes(statement: &Statement, opinion: Option<Standing>) -> usize {
    let is_rule = statement.for_project || opinion.is_some_and(|opinion| opinion.rule >= 0.0);
    if is_rule || statement.item.pasted { 0 } else { statement.item.text.len() }
}

/// The odds of a statement's likeliest sentence, as if the statement were the whole prompt. `None`
/// if it cannot be a rule, or is declared as one already.
fn weigh(statement: &Statement) -> Option<Standing> {
    let Statement { item, for_project, enforcement, .. } = statement;
    if item.pasted || *for_project || *enforcement == Enforcement::ForTurn {
        return None;
    }
    // An example's comments and keywords are not the user's orders.
    let text = item.text.split("```").next().unwrap_or_default();
    let sentences = Vec::from_iter(triage::sentences(text).take(MAX_WEIGHED).map(Evidence::of));
    let lead_in = Mark::all_in(&item.context, &Words::new(&item.context));
    let is_marked = |mark| {
        lead_in.contains(&mark) || sentences.iter().any(|evidence| evidence.marks.contains(&mark))
    };
    let is_temporary = is_marked(Mark::Temporary);

    let opinions = sentences.iter().enumerate().filter_map(|(index, evidence)| {
        let is_one_off = is_temporary || evidence.has_any(&[Mark::HoldsBack]);
        let is_limited = is_one_off && !evidence.has_any(LASTING_MARKS);
        if is_limited || matches!(evidence.signal, CueSignal::Question | CueSignal::Acknowledgement)
        {
            return None;
        }
        Some((index, weigh_sentence(evidence)))
    });
    let (index, mut best) = opinions.max_by(|(_, a), (_, b)| a.rule.total_cmp(&b.rule))?;
    if *enforcement == Enforcement::Lasting {
        best.rule += ENFORCED_BONUS;
    }
    // Later sessions are shown the whole statement, so all of it must make sense there.
    let first = &sentences[0];
    let is_part_of_task =
        text.starts_with('/') || (first.has_any(&[Mark::Task, Mark::Question]) && index > 0);
    let is_bound_to_session = is_temporary || is_marked(Mark::SessionOnly);
    if is_part_of_task
        || is_bound_to_session
        || first.has_any(&[Mark::PointsBack])
        || !is_worded_to_last(&sentences[index])
    {
        best.lasting = f64::NEG_INFINITY;
    }
    Some(best)
}

fn weigh_sentence(evidence: &Evidence) -> Standing {
    let mut opinion = Standing::of(evidence);
    let is_worded = evidence.signal.is_rule()
        || evidence.has_any(&[Mark::Ban, Mark::Reminder, Mark::Reprimand])
        || is_worded_to_last(evidence);
    if !is_worded {
        opinion.rule -= UNWORDED_PENALTY;
    }
    opinion
}

/// True if a sentence has lasting words, warns of a hazard, or bans or chooses a way of working.
fn is_worded_to_last(evidence: &Evidence) -> bool {
    let is_hazard = evidence.has_any(&[Mark::Stakes]) && evidence.has_any(&[Mark::Danger]);
    let decides = evidence.signal == CueSignal::Choice
        || evidence.has_any(&[Mark::Ban, Mark::Contrast, Mark::Reprimand]);
    evidence.has_any(LASTING_MARKS)
        || is_hazard
        || (decides && evidence.has_any(&[Mark::Conduct, Mark::Tool]))
}

/// True if the user put the item under a lead-in such as "Rules:" or "Never:".
fn is_listed_as_rule(item: &Item) -> bool {
    let own_lead_in = triage::own_lead_in(&item.text);
    cues::announces_rules(&item.context) || cues::announces_rules(own_lead_in)
}
