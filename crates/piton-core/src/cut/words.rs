//! The user's words for a digest or a note: all that stands, less what the model can still see.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::plan::{ForwardedMessage, Plan};
use crate::brief::{self, Brief, Group, GroupSource, Material, Safety};
use crate::recollection::recollect;
use crate::task::{self, OpenPrompt};
use crate::wire::{MessageRole, PartKind, Request, UserTurns, Voices};
use crate::{Address, Forgotten, Id, Item, Masked, forgotten, own_output, prompt};

const MAX_WHOLE_REQUEST_LEN: usize = 32_000;

/// What is known of the user's words besides the history.
#[derive(Clone, Debug, Default)]
pub struct CutContext {
    /// Saved rules, and all that hooks have captured if they follow the session.
    pub material: Material,
    /// Whether they do.
    pub is_hooked: bool,
    /// The session's prompts from before the host compacted it.
    pub earlier: Vec<brief::PromptText>,
    /// What no digest, note or stub may repeat.
    pub forgotten: Arc<Forgotten>,
}

/// The user's words as they go out.
#[derive(Clone, Debug, Default)]
pub struct Delivery {
    /// What had to be said again.
    pub brief: Option<Brief>,
    /// What the kept messages hold.
    pub in_sight: Vec<Id>,
    pub(super) offered: Vec<Id>,
    pub(super) pinned: usize,
    /// Lifted rules that stand in the head, which is never edited.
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

/// What people said in some messages, masked, each with its message's index.
pub fn prompts_in<B: AsRef<[u8]>>(
    request: &Request<B>,
    messages: Range<usize>,
    user_turns: UserTurns,
    forgotten: &Forgotten,
) -> Vec<(usize, brief::PromptText)> {
    let mut prompts = Vec::new();
    for (index, text) in Voices::new(request, user_turns).prompts(messages) {
        let reference = Address::of(&Masked::exactly(&text)).reference();
        let text = Masked::new(&text).without(forgotten).as_str().to_owned();
        if text != forgotten::MARKER {
            prompts.push((index, brief::PromptText { reference, text }));
        }
    }
    prompts
}

/// `budget` is in characters: the usual, and the most that pinned words may take.
pub(super) fn deliver<B: AsRef<[u8]>>(
    request: &Request<B>,
    plan: &Plan,
    memory: &CutContext,
    user_turns: UserTurns,
    budget: Range<usize>,
) -> Delivery {
    let own = prompts_in(request, 0..request.length(), user_turns, &memory.forgotten);
    let kept: HashSet<usize> =
        HashSet::from_iter(plan.seen_slots(request).iter().filter_map(|slot| match slot {
            ForwardedMessage::Kept(index) => Some(*index),
            _ => None,
        }));
    let (mut material, ended) = standing(request, memory, &own);
    material.requests = request_in_progress(request, memory, &own, &kept);
    let pinned =
        items(&material).filter(|item| item.triage.pinned && !material.withheld.contains(&item.id));
    let mut delivery = Delivery {
        pinned: HashSet::<Id>::from_iter(pinned.map(|item| item.id)).len(),
        ended,
        ..Delivery::default()
    };

    let mut in_sight = HashSet::new();
    for (index, brief::PromptText { reference, text }) in
        own.iter().filter(|(index, _)| kept.contains(index))
    {
        for prompt::Statement { item, .. } in
            prompt::split(text, &prompt::regions(text), *reference)
        {
            if *index < request.head && material.withheld.contains(&item.id) {
                delivery.taken_back.push(item.full_text());
            }
            in_sight.insert(item.id);
        }
    }
    let (briefs, head) = hosts_texts(request, &kept);
    for group in &material.groups {
        let is_file = matches!(group.source, GroupSource::File { .. });
        let is_there = |item: &&Item| {
            item.triage.pinned && item.is_in(&briefs) || is_file && item.is_in(&head)
        };
        in_sight.extend(
            group.entries.iter().map(|entry| &entry.item).filter(is_there).map(|item| item.id),
        );
    }
    let is_due = |id: &Id| !in_sight.contains(id) && plan.offered.binary_search(id).is_err();
    material
        .groups
        .iter_mut()
        .for_each(|group| group.entries.retain(|entry| is_due(&entry.item.id)));
    material.requests.retain(|request| is_due(&request.reference));
    delivery.offered = items(&material)
        .map(|item| item.id)
        .chain(material.requests.iter().map(|it| it.reference))
        .collect();
    delivery.in_sight = in_sight.into_iter().collect();

    // A request of ordinary length stays whole, pastes and all, if there is any way.
    let asked: usize = material.requests.iter().map(|request| brief::length(&request.text)).sum();
    material.keeps_pastes = asked <= MAX_WHOLE_REQUEST_LEN.min(budget.end / 2);
    let mut room = if material.keeps_pastes {
        budget.start.max(5 * asked).min(budget.end)
    } else {
        budget.start
    };
    loop {
        delivery.brief = brief::compose(&material, room);
        let is_safe = delivery.brief.as_ref().is_none_or(|brief| brief.safety == Safety::Safe);
        if is_safe || (room >= budget.end && !std::mem::take(&mut material.keeps_pastes)) {
            return delivery;
        }
        room = budget.end.min(room + room / 2 + 1000);
    }
}

fn items(material: &Material) -> impl Iterator<Item = &Item> {
    material.groups.iter().flat_map(|group| &group.entries).map(|entry| &entry.item)
}

/// Everything in force after the last prompt, and the words of what is not.
fn standing<B: AsRef<[u8]>>(
    request: &Request<B>,
    memory: &CutContext,
    own: &[(usize, brief::PromptText)],
) -> (Material, Vec<String>) {
    // Some hosts repeat old prompts in front of their summary.
    let is_repeat = |index: usize, prompt: &brief::PromptText| {
        index < request.head
            && memory.earlier.iter().any(|earlier| earlier.reference == prompt.reference)
    };
    let new =
        own.iter().filter(|(index, prompt)| !is_repeat(*index, prompt)).map(|(_, prompt)| prompt);
    let prompts = Vec::from_iter(memory.earlier.iter().chain(new).cloned());
    if !memory.is_hooked {
        return recollect(memory.material.clone(), &prompts);
    }
    // The ledger has the last word on what it knows, as commands change only the ledger.
    let mut material = memory.material.clone();
    let (heard, ended) = recollect(Material::default(), &prompts);
    if !material.for_subagent {
        let known = HashSet::<Id>::from_iter(items(&material).map(|item| item.id));
        let heard = heard.groups.into_iter().flat_map(|group| group.entries);
        let unknown = heard.filter(|entry| !known.contains(&entry.item.id));
        match material.groups.iter_mut().find(|group| group.source == GroupSource::Chat) {
            Some(chat) => chat.entries.extend(unknown),
            None => material
                .groups
                .push(Group { source: GroupSource::Chat, entries: unknown.collect() }),
        }
    }
    (material, ended)
}

/// The request in progress, less the prompts that the model can still see.
fn request_in_progress<B: AsRef<[u8]>>(
    request: &Request<B>,
    memory: &CutContext,
    own: &[(usize, brief::PromptText)],
    kept: &HashSet<usize>,
) -> Vec<brief::PromptText> {
    let interrupts = |index: usize| {
        let answer =
            request.messages()[..index].iter().rfind(|message| message.role == MessageRole::Model);
        answer.is_some_and(|answer| answer.has(PartKind::is_call))
    };
    let own = own.iter().enumerate().rev().map(|(place, (index, prompt))| OpenPrompt {
        prompt: prompt.clone(),
        is_queued: (place > 0 && own[place - 1].0 == *index) || interrupts(*index),
        key: Some(*index),
    });
    // The task may be from before the host's own compaction.
    let earlier = if memory.is_hooked {
        &memory.material.requests[..]
    } else {
        // The journal does not say which of its prompts were answered, so only the last counts.
        let last = memory.earlier.iter().rfind(|it| !prompt::is_acknowledgement(&it.text));
        last.map_or(&[][..], std::slice::from_ref)
    };
    let earlier = earlier.iter().rev().map(|prompt| OpenPrompt {
        prompt: prompt.clone(),
        is_queued: false,
        key: None,
    });
    let mut prompts: Vec<brief::PromptText> = Vec::new();
    for OpenPrompt { prompt, key, .. } in task::in_progress(own.chain(earlier)) {
        let is_in_sight = key.is_some_and(|index| kept.contains(&index));
        if !is_in_sight && prompts.iter().all(|known| known.text != prompt.text) {
            prompts.push(prompt);
        }
    }
    prompts
}

/// The briefs that hooks have put in the kept messages, and the text of the head, where hosts put
/// rule files. A tool's output does not count.
fn hosts_texts<B: AsRef<[u8]>>(request: &Request<B>, kept: &HashSet<usize>) -> (String, String) {
    let (mut briefs, mut head) = (String::new(), String::new());
    let is_hosts = |index: &&usize| {
        matches!(request.messages()[**index].role, MessageRole::System | MessageRole::User)
    };
    for (index, _, part) in
        kept.iter().filter(is_hosts).flat_map(|&index| request.parts(index..index + 1))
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
