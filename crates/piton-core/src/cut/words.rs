//! Chooses the user's words for a digest or note: everything in force that the model can no longer
//! see.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::plan::{ForwardedMessage, Plan};
use super::task::{questions, task_out_of_sight};
use crate::brief::{self, Brief, Group, GroupSource, Material, Safety};
use crate::prompt::Reading;
use crate::recollection::recollect;
use crate::task::Task;
use crate::wire::{MessageRole, Part, PartKind, Request, UserTurns, Voices};
use crate::{Address, Forgotten, Id, Item, Masked, forgotten, own_output, prompt};

const MAX_WHOLE_REQUEST_LEN: usize = 32_000;

/// What a cut needs to know that is not in the request's history.
#[derive(Clone, Debug, Default)]
pub struct CutContext {
    /// Saved rules and, if `is_hooked`, everything that hooks have captured.
    pub material: Material,
    /// True if hooks also run for this session.
    pub is_hooked: bool,
    /// Set if `material` has all of the user's words, so that the history adds none: the length of
    /// the brief that hooks would send.
    pub whole_brief_chars: Option<usize>,
    /// The session's prompts from before the host compacted it.
    pub earlier: Vec<brief::PromptText>,
    /// Forgotten text, which no digest, note or stub may repeat.
    pub forgotten: Arc<Forgotten>,
}

/// The user's words in one digest or note.
#[derive(Clone, Debug, Default)]
pub struct Delivery {
    /// The items that the model could no longer see, or `None` if there are none.
    pub brief: Option<Brief>,
    /// The items that the model can still see in the kept messages.
    pub in_sight: Vec<Id>,
    /// The items and prompts considered for the brief, whether or not they fit.
    pub(super) offered: Vec<Id>,
    /// How many pinned rules are in force.
    pub(super) pinned: usize,
    /// Lifted rules that the model still sees, because they are in the head, which is never edited.
    pub(super) taken_back: Vec<String>,
    /// The words of all rules that the prompts have lifted or replaced.
    pub(super) ended: Vec<String>,
}

impl Delivery {
    pub(super) fn missing(&self) -> usize {
        match self.brief.as_ref().map(|brief| brief.safety) {
            Some(Safety::Unsafe { missing_rules, .. }) => missing_rules,
            _ => 0,
        }
    }
}

/// The user's prompts in `messages`, masked, each with its message's index.
pub fn prompts_in<B: AsRef<[u8]>>(
    request: &Request<B>,
    messages: Range<usize>,
    user_turns: UserTurns,
    forgotten: &Forgotten,
) -> Vec<(usize, brief::PromptText)> {
    prompts_and_parts(request, messages, user_turns, forgotten).0
}

/// Like [`prompts_in`], and also the part that each prompt is in.
fn prompts_and_parts<'a, B: AsRef<[u8]>>(
    request: &'a Request<B>,
    messages: Range<usize>,
    user_turns: UserTurns,
    forgotten: &Forgotten,
) -> (Vec<(usize, brief::PromptText)>, Vec<&'a Part>) {
    let voices = Voices::new(request, user_turns);
    let (mut prompts, mut parts) = (Vec::new(), Vec::new());
    for (index, _, part) in request.parts(messages) {
        let Some(text) = voices.prompt(index, part) else { continue };
        let reference = Address::of(&Masked::exactly(&text)).reference();
        let text = Masked::new(&text).without(forgotten).as_str().to_owned();
        if text != forgotten::MARKER {
            prompts.push((index, brief::PromptText { reference, text }));
            parts.push(part);
        }
    }
    (prompts, parts)
}

/// Composes the brief for a digest or note. `budget` is in characters: the brief starts at
/// `budget.start`, and grows up to `budget.end` until everything pinned fits.
pub(super) fn deliver<B: AsRef<[u8]>>(
    request: &Request<B>,
    plan: &Plan,
    context: &CutContext,
    user_turns: UserTurns,
    budget: Range<usize>,
) -> Delivery {
    let kept: HashSet<usize> = HashSet::from_iter(
        plan.visible_messages(request).iter().filter_map(|message| match message {
            ForwardedMessage::Kept(index) => Some(*index),
            _ => None,
        }),
    );
    let start = if context.whole_brief_chars.is_some() { plan.tail() } else { 0 };
    let (own_prompts, parts) =
        prompts_and_parts(request, start..request.length(), user_turns, &context.forgotten);
    let readings: Vec<_> = (&own_prompts, parts)
        .into_par_iter()
        .map(|((index, prompt), part)| (*index, Reading::cached(prompt, &part.reading)))
        .collect();
    let (mut material, ended) = in_force(request, context, &readings);
    material.task = task_out_of_sight(request, context, &own_prompts, &kept);
    material.ended.extend_from_slice(&ended);
    material.questions.extend(questions(request, &own_prompts, &context.forgotten));
    let pinned =
        items(&material).filter(|item| item.triage.pinned && !material.withheld.contains(&item.id));
    let mut delivery = Delivery {
        pinned: HashSet::<Id>::from_iter(pinned.map(|item| item.id)).len(),
        ended,
        ..Delivery::default()
    };

    let mut in_sight = HashSet::new();
    for (index, reading) in readings.iter().filter(|(index, _)| kept.contains(index)) {
        for prompt::Statement { item, .. } in &reading.statements {
            if *index < request.head && material.withheld.contains(&item.id) {
                delivery.taken_back.push(item.full_text());
            }
            in_sight.insert(item.id);
        }
    }
    let (briefs, head) = briefs_and_head(request, &kept);
    for group in &material.groups {
        let is_file = matches!(group.source, GroupSource::File { .. });
        for entry in &group.entries {
            let item = &entry.item;
            if (item.triage.pinned && item.is_in(&briefs)) || (is_file && item.is_in(&head)) {
                in_sight.insert(item.id);
            }
        }
    }
    let is_due = |id: &Id| !in_sight.contains(id) && plan.offered.binary_search(id).is_err();
    for group in &mut material.groups {
        group.entries.retain(|entry| is_due(&entry.item.id));
    }
    // A note gives the task only if some of it has not been given since the last cut.
    if !plan.offered.is_empty() && !material.task.prompts().any(|it| is_due(&it.reference)) {
        material.task = Task::default();
    }
    delivery.offered = items(&material)
        .map(|item| item.id)
        .chain(material.task.prompts().map(|prompt| prompt.reference))
        .collect();
    delivery.in_sight = in_sight.into_iter().collect();

    // A request of ordinary length is kept whole, including its pastes, if it can fit.
    let request_length: usize =
        material.task.prompts().map(|prompt| brief::length(&prompt.text)).sum();
    material.keeps_pastes = request_length <= MAX_WHOLE_REQUEST_LEN.min(budget.end / 2);
    let mut brief_budget = if material.keeps_pastes {
        budget.start.max(5 * request_length).min(budget.end)
    } else {
        budget.start
    };
    loop {
        delivery.brief = brief::compose(&material, brief_budget);
        let is_safe = delivery.brief.as_ref().is_none_or(|brief| brief.safety == Safety::Safe);
        if is_safe {
            return delivery;
        }
        if brief_budget >= budget.end {
            if !material.keeps_pastes {
                return delivery;
            }
            // The brief cannot grow any more, so try once more with pastes as references.
            material.keeps_pastes = false;
        }
        brief_budget = budget.end.min(brief_budget + brief_budget / 2 + 1000);
    }
}

fn items(material: &Material) -> impl Iterator<Item = &Item> {
    material.groups.iter().flat_map(|group| &group.entries).map(|entry| &entry.item)
}

/// Returns everything in force after the last prompt, and the texts of the rules that were lifted
/// or replaced.
fn in_force<B: AsRef<[u8]>>(
    request: &Request<B>,
    context: &CutContext,
    own_prompts: &[(usize, Arc<Reading>)],
) -> (Material, Vec<String>) {
    if context.whole_brief_chars.is_some() {
        return (context.material.clone(), Vec::new());
    }
    // Some hosts repeat old prompts in front of their summary.
    let is_repeat = |index: usize, prompt: &Reading| {
        index < request.head
            && context.earlier.iter().any(|earlier| earlier.reference == prompt.reference)
    };
    let new = own_prompts
        .iter()
        .filter(|(index, prompt)| !is_repeat(*index, prompt))
        .map(|(_, prompt)| prompt);
    let mut prompts: Vec<_> = context.earlier.par_iter().map(Reading::of).collect();
    prompts.extend(new.cloned());
    if !context.is_hooked {
        return recollect(context.material.clone(), &prompts);
    }
    // Where the ledger and the prompts disagree the ledger wins, since `piton rules` changes only
    // the ledger.
    let mut material = context.material.clone();
    let (recalled, ended) = recollect(Material::default(), &prompts);
    if !material.for_subagent {
        let known = HashSet::<Id>::from_iter(items(&material).map(|item| item.id));
        let recalled = recalled.groups.into_iter().flat_map(|group| group.entries);
        let unknown = recalled.filter(|entry| !known.contains(&entry.item.id));
        match material.groups.iter_mut().find(|group| group.source == GroupSource::Chat) {
            Some(chat) => chat.entries.extend(unknown),
            None => material
                .groups
                .push(Group { source: GroupSource::Chat, entries: unknown.collect() }),
        }
    }
    (material, ended)
}

/// Returns the briefs that hooks put in the kept messages, and the text of the head, where hosts
/// put rule files. Tool output is ignored.
fn briefs_and_head<B: AsRef<[u8]>>(
    request: &Request<B>,
    kept: &HashSet<usize>,
) -> (String, String) {
    let mut briefs = String::new();
    let mut head = String::new();
    let is_from_host = |index: &&usize| {
        matches!(request.messages()[**index].role, MessageRole::System | MessageRole::User)
    };
    for (index, _, part) in
        kept.iter().filter(is_from_host).flat_map(|&index| request.parts(index..index + 1))
    {
        let value = request.value(index, &part.value);
        if part.kind == PartKind::Text && own_output::may_hold_brief(value.bytes) {
            briefs += &own_output::only_briefs(&value.text());
        }
        if part.kind == PartKind::Text && index < request.head {
            head += &value.text();
        }
    }
    (briefs, head)
}
