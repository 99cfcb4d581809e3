//! Composes the text that an agent is given, within a budget.
//!
//! It has the user's rules, the task, the other things that the user said, and then rule files. The
//! result is checked against the text that really goes out, and says so when a rule is not in it.

mod layout;
mod packer;
pub mod parts;
mod render;
mod task;

use std::collections::{HashMap, HashSet};

use layout::{Layout, Slot};
use packer::Packer;
use task::TaskText;
pub(crate) use task::without_ended;

use crate::Id;
use crate::checks::CheckOrigin;
use crate::display::counted;
use crate::item::Item;
use crate::own_output::notice::NO_ROOM;
use crate::prose;
use crate::task::Task;

/// The task is guaranteed a quarter of the budget, however many rules there are.
const TASK_DIVISOR: usize = 4;
/// The user's other words get a quarter ahead of rule files, and of saved rules that cannot all fit
/// anyway. Those can be read again, and chat cannot.
const SAID_DIVISOR: usize = 4;
/// A session can start many subagents, and most of what the user said is not about their work.
const MAX_SAID_FOR_SUBAGENT: usize = 8000;

/// Where a group of items comes from. It decides their heading and their priority.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroupSource {
    /// The prompts of this session.
    Chat,
    /// Rules that the user saved, for these paths if any.
    Saved {
        /// The patterns, for display.
        paths: Vec<String>,
    },
    /// Rules that the user's team shares, for these paths if any.
    Team {
        /// The patterns, for display.
        paths: Vec<String>,
    },
    /// A rule file.
    File {
        /// Its path, for display.
        name: String,
        /// The path patterns that the file is limited to, for display.
        paths: Vec<String>,
    },
    /// What the agent recorded, and the user has not confirmed.
    Agent,
    /// Standing rules and hazards from the project's earlier sessions.
    Earlier {
        /// The day on which they were said, for display.
        date: String,
        /// True if it was the agent that took them for rules.
        is_agents_choice: bool,
    },
}

impl GroupSource {
    /// The patterns that its items are limited to.
    pub fn paths(&self) -> &[String] {
        match self {
            Self::Chat | Self::Agent | Self::Earlier { .. } => &[],
            Self::Saved { paths } | Self::Team { paths } | Self::File { paths, .. } => paths,
        }
    }
}

/// An item that could go into a brief.
#[derive(Clone, Debug)]
pub struct BriefItem {
    pub item: Item,
    /// The prompt that it came from, if any.
    pub prompt: Option<Id>,
    /// Where the item's checks come from. They decide which later words lift it.
    pub check_origin: CheckOrigin,
    /// The rule that the item makes an exception to.
    pub limits: Option<Id>,
}

impl BriefItem {
    /// A statement of the prompt with this reference.
    pub fn said_in(prompt: Id, item: Item) -> Self {
        Self { item, prompt: Some(prompt), check_origin: CheckOrigin::Prompt, limits: None }
    }
}

/// Items from one source, in the order written or said.
#[derive(Clone, Debug)]
pub struct Group {
    pub source: GroupSource,
    pub entries: Vec<BriefItem>,
}

/// A prompt's text with its reference.
#[derive(Clone, Debug)]
pub struct PromptText {
    /// The id under which it is stored.
    pub reference: Id,
    /// Its masked text.
    pub text: String,
}

/// Everything that could go into a brief.
#[derive(Clone, Debug, Default)]
pub struct Material {
    /// The items in scope. One that stands in several groups for the same paths is delivered once.
    pub groups: Vec<Group>,
    pub task: Task,
    /// The agent's question that a prompt answers, by the prompt's reference.
    pub questions: HashMap<Id, String>,
    /// Lifted rules, which must not appear anywhere in the brief.
    pub withheld: HashSet<Id>,
    /// The words of lifted rules, which the agent may have repeated.
    pub ended: Vec<String>,
    /// The items that the work in hand needs. They go in ahead of other saved and file rules.
    pub needed: HashSet<Id>,
    /// True if the brief is for a subagent, to which the user said none of this.
    pub for_subagent: bool,
    /// True to keep long pastes in the task instead of replacing them with references.
    pub keeps_pastes: bool,
    /// True to add a line on how to search the archived history.
    pub points_to_archive: bool,
}

impl Material {
    /// True if the agent's `words` repeat a lifted rule.
    pub(crate) fn repeats_ended(&self, words: &str) -> bool {
        repeats_any(words, &self.ended)
    }
}

/// True if `words` hold one of `rules`, in any letter case.
pub(crate) fn repeats_any(words: &str, rules: &[String]) -> bool {
    if rules.is_empty() {
        return false;
    }
    let words = words.to_lowercase();
    rules.iter().any(|rule| words.contains(&rule.trim_end_matches('.').to_lowercase()))
}

/// A verified brief.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Brief {
    pub text: String,
    /// The part of `text` that gives the work in hand.
    pub task: String,
    /// The words that `text` gives as standing rules.
    pub rules: Vec<String>,
    /// The items found in `text`, each by its id [for its paths](Id::for_paths).
    pub delivered: Vec<Id>,
    /// Whether everything pinned is in it.
    pub safety: Safety,
    /// True if any item was left out, pinned or not. Tasks, questions and pastes from chat do not
    /// count.
    pub is_partial: bool,
}

/// Whether a brief holds everything that is pinned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Safety {
    /// Every rule and the whole task are there.
    #[default]
    Safe,
    /// Something pinned did not fit.
    Unsafe {
        /// How many pinned rules are missing.
        missing_rules: usize,
        /// A prompt of the task, if part of it is missing.
        cut_request: Option<Id>,
    },
}

impl Safety {
    /// For the user: which rules the agent lacks, and what to do about it.
    pub fn notice(self) -> Option<String> {
        let Self::Unsafe { missing_rules: missing @ 1.., .. } = self else { return None };
        Some(format!(
            "{} did not fit in the agent's brief, and will reach it only with a prompt or call that they concern. `piton rules list` shows what takes the room",
            counted(missing, "rule")
        ))
    }

    /// For the agent: what is missing, and how to get it.
    pub fn warning(self) -> Option<String> {
        let Self::Unsafe { missing_rules, cut_request } = self else { return None };
        let mut sentences = Vec::new();
        if missing_rules > 0 {
            let rules = counted(missing_rules, "rule");
            sentences.push(format!("{NO_ROOM} {rules}; `piton rules list --files` prints them."));
        }
        if let Some(reference) = cut_request {
            sentences
                .push(format!("{NO_ROOM} the whole task; `piton show {reference}` prints it."));
        }
        Some(sentences.join(" "))
    }
}

/// The length of a text as hosts count it, in UTF-16 units.
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Composes a brief whose [`length`] is at most `budget`, or `None` if there is nothing to say. A
/// budget under 1,000 leaves too little for the headings and warnings, and counts as 1,000.
pub fn compose(material: &Material, budget: usize) -> Option<Brief> {
    let archive_hint =
        if material.points_to_archive { crate::own_output::brief::ARCHIVE_HINT } else { "" };
    let budget = budget.max(1000) - archive_hint.len();
    let room = budget - render::MAX_HEADER_LEN - render::MAX_NOTES_LEN;
    let mut task = TaskText::new(material, room / TASK_DIVISOR);
    let layout = Layout::new(material, &task);
    let mut packer = Packer::new(&layout);

    let max_said = if material.for_subagent { MAX_SAID_FOR_SUBAGENT } else { usize::MAX };
    let said_length: usize = layout.slots.iter().filter(|it| it.is_said()).map(Slot::cost).sum();
    let room_beside_task = budget.checked_sub(render::MAX_HEADER_LEN + task.length());
    if said_length > max_said || !room_beside_task.is_some_and(|room| packer.take_all(room)) {
        let is_rule = |slot: &Slot<'_>| slot.item.triage.pinned;
        let limit = room - task.length().min(room / TASK_DIVISOR);
        packer.take(|slot| is_rule(slot) && slot.is_chat, limit);
        packer.take_all_or_none(|slot| is_rule(slot) && !slot.is_from_file, limit);
        let said_share = (room / SAID_DIVISOR).min(max_said);
        let is_typed = |slot: &Slot<'_>| slot.is_said() && !slot.item.pasted;
        packer.take(is_typed, limit.min(packer.length() + said_share));
        packer.take(|slot| is_rule(slot) || slot.is_needed, limit);
        task.clip_to(room - packer.length());
        packer.take(|slot| !(material.for_subagent && slot.is_said()), room - task.length());
    }
    verify(&layout, &packer.chosen, &task, archive_hint)
}

/// Renders the brief and checks it independently of the packer: an item counts as delivered only if
/// its words are in the text.
fn verify(
    layout: &Layout<'_>,
    chosen: &[bool],
    task: &TaskText,
    archive_hint: &str,
) -> Option<Brief> {
    let body = layout.render(chosen, &task.section());
    let (mut delivered, mut rules) = (Vec::new(), Vec::new());
    let mut missing_rules = 0;
    let mut left_out = 0;
    let mut is_partial = false;
    // Slots are shown in order, so no slot's words start before those of all earlier ones end.
    let mut earliest = 0;
    let slots = layout.slots.iter().zip(chosen).map(|(slot, &is_chosen)| {
        let rest = &body[prose::floor_boundary(&body, earliest)..];
        let is_present =
            is_chosen && rest.contains(&*slot.text()) && slot.item.has_context_in(&body);
        if is_present {
            earliest += slot.item.text.len();
        }
        (slot, is_present)
    });
    for (slot, is_present) in
        slots.chain(layout.in_task.iter().map(|slot| (slot, slot.item.is_in(&body))))
    {
        is_partial |= !(is_present || slot.is_chat && slot.item.is_spent());
        if is_present && slot.item.triage.pinned && !slot.is_agents {
            rules.push(slot.item.full_text());
        }
        match (is_present, slot.item.triage.pinned) {
            (true, _) => delivered.push(slot.key),
            (false, true) => missing_rules += 1,
            (false, false) => left_out += 1,
        }
    }
    let safety = match (missing_rules, task.cut) {
        (0, None) => Safety::Safe,
        (missing_rules, cut_request) => Safety::Unsafe { missing_rules, cut_request },
    };
    if body.is_empty() && safety == Safety::Safe {
        return None;
    }
    let text = render::with_header(&format!("{archive_hint}{body}"), safety, left_out);
    Some(Brief { text, task: task.text(), rules, delivered, safety, is_partial })
}
