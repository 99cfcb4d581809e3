//! Gives each item its section and its place in a brief, and its priority for when room is short.

use std::collections::HashSet;

use super::render::heading;
use super::task::TaskText;
use super::{BriefItem, GroupSource, Material};
use crate::Id;
use crate::item::Item;
use crate::own_output::brief::{BACKGROUND, SAID};

/// Chat scores below this are mostly noise, so they count as equal and such items go oldest first.
/// Ways of working are agreed early, in words that can read like any task, and a summary is least
/// likely to have them.
const MIN_CHAT_SCORE: f64 = 0.1;

/// An item's place in the brief.
pub(super) struct Slot<'a> {
    pub(super) item: &'a Item,
    /// The item's id combined with its paths; see [`Id::for_paths`].
    pub(super) key: Id,
    pub(super) is_chat: bool,
    pub(super) is_from_file: bool,
    /// True if the agent recorded it, so that it is no rule of the user's.
    pub(super) is_agents: bool,
    pub(super) is_needed: bool,
    /// Lower goes in first; [`Slot::worth`] orders items within a tier.
    pub(super) tier: u8,
    pub(super) section: usize,
    pub(super) order: usize,
    pub(super) prompt: Option<Id>,
    /// The rule that it makes an exception to, if it is shown beside that.
    pub(super) limits: Option<Id>,
    /// The agent's question that its prompt answers.
    pub(super) question: Option<&'a str>,
}

/// Every item in the order shown.
pub(super) struct Layout<'a> {
    pub(super) slots: Vec<Slot<'a>>,
    /// Items that already appear in the task's text, and are not listed again.
    pub(super) in_task: Vec<Slot<'a>>,
    /// One for each section.
    pub(super) headings: Vec<String>,
    /// The section of the user's other words. The task stands before it, and rule files after it.
    pub(super) said_section: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn new(material: &'a Material, task: &TaskText) -> Self {
        const SAID_PLACE: u8 = 4;
        let place = |source: &GroupSource| match source {
            GroupSource::Saved { paths } | GroupSource::Team { paths } if paths.is_empty() => 0,
            GroupSource::Earlier { .. } => 1,
            GroupSource::Chat => 2,
            GroupSource::Saved { .. } | GroupSource::Team { .. } => 3,
            GroupSource::File { paths, .. } if paths.is_empty() => SAID_PLACE + 1,
            GroupSource::File { .. } => SAID_PLACE + 2,
            GroupSource::Agent => SAID_PLACE + 3,
        };
        let mut groups: Vec<_> = material.groups.iter().collect();
        groups.sort_by_key(|group| place(&group.source));
        let said_section = groups.partition_point(|group| place(&group.source) < SAID_PLACE);
        let mut headings: Vec<String> = groups.iter().map(|group| heading(&group.source)).collect();
        headings.insert(said_section, if material.for_subagent { BACKGROUND } else { SAID }.into());
        // Duplicates are dropped. Pinned items go first so that a pinned copy wins, and a copy for
        // all paths covers those for some paths.
        let mut keys = HashSet::with_capacity(groups.iter().map(|group| group.entries.len()).sum());
        let mut slots = Vec::with_capacity(keys.capacity());
        for is_pinned in [true, false] {
            for (index, group) in groups.iter().enumerate() {
                let is_chat = group.source == GroupSource::Chat;
                let paths = group.source.paths();
                let own_section = index + usize::from(index >= said_section);
                let section = if is_chat && !is_pinned { said_section } else { own_section };
                let entries = group.entries.iter().enumerate();
                for (order, BriefItem { item, prompt, limits, .. }) in
                    entries.filter(|(_, entry)| entry.item.triage.pinned == is_pinned)
                {
                    let key = item.id.for_paths(paths);
                    let is_covered = key != item.id && keys.contains(&item.id);
                    if !material.withheld.contains(&item.id) && !is_covered && keys.insert(key) {
                        let is_needed = material.needed.contains(&item.id);
                        let tier = if is_needed { 0 } else { tier(&group.source, item) };
                        let question = prompt
                            .and_then(|prompt| material.questions.get(&prompt))
                            .filter(|question| !is_pinned && !material.repeats_ended(question));
                        slots.push(Slot {
                            item,
                            key,
                            is_chat,
                            is_from_file: matches!(group.source, GroupSource::File { .. }),
                            is_agents: group.source == GroupSource::Agent,
                            is_needed,
                            tier,
                            section,
                            order,
                            prompt: *prompt,
                            limits: *limits,
                            question: question.map(String::as_str),
                        });
                    }
                }
            }
        }
        move_exceptions_to_their_rules(&mut slots);
        slots.sort_by_key(|slot| (slot.section, slot.order, slot.limits.is_some()));
        let in_task =
            slots.extract_if(.., |slot| slot.prompt.is_some() && task.shows(slot.item)).collect();
        Self { slots, in_task, headings, said_section }
    }

    /// The slots whose flag in `chosen` is set.
    pub(super) fn chosen_slots(&self, chosen: &[bool]) -> impl Iterator<Item = &Slot<'a>> {
        self.slots.iter().zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(slot, _)| slot)
    }
}

/// Gives each exception the place of the rule that it limits, in whichever section that stands.
fn move_exceptions_to_their_rules(slots: &mut [Slot<'_>]) {
    for at in 0..slots.len() {
        let Some(id) = slots[at].limits else { continue };
        match slots.iter().position(|slot| slot.item.id == id && slot.limits.is_none()) {
            Some(rule) => {
                (slots[at].section, slots[at].order) = (slots[rule].section, slots[rule].order)
            }
            None => slots[at].limits = None,
        }
    }
}

impl Slot<'_> {
    /// True for the user's words in this session that are not called a rule.
    pub(super) fn is_said(&self) -> bool {
        self.is_chat && !self.item.triage.pinned
    }

    /// The item's priority within its tier; higher goes first.
    ///
    /// Chat items rank by score. A book can hold far more than a brief, so other items rank by
    /// `score² / length`. Squaring keeps one important rule from losing to several short trivial
    /// ones: 0.9 at 200 bytes (0.0041) beats 0.4 at 50 bytes (0.0032).
    pub(super) fn worth(&self) -> f64 {
        let Item { text, context, triage, .. } = self.item;
        let size = text.len() + context.len() + 16;
        if self.is_chat {
            triage.score.max(MIN_CHAT_SCORE)
        } else {
            triage.score.powi(2) / size as f64
        }
    }
}

fn tier(source: &GroupSource, item: &Item) -> u8 {
    match source {
        // Pastes and bare acknowledgements are the first to go.
        GroupSource::Chat if item.pasted || item.triage.score == 0.0 => 4,
        GroupSource::Chat => 0,
        GroupSource::Saved { .. } | GroupSource::Team { .. } | GroupSource::Earlier { .. } => 1,
        GroupSource::File { paths, .. } if !paths.is_empty() => 2,
        GroupSource::File { .. } => 3,
        GroupSource::Agent => 4,
    }
}
