//! Composes the text that an agent is given, within a budget.
//!
//! Pinned items go in first, then the request in progress, then carried items by score. The result
//! is checked against the text that really goes out, and says so when a pinned item is not in it.

mod layout;
mod packer;
pub mod parts;
mod request;

use std::collections::HashSet;

use layout::{Layout, Slot};
use packer::Packer;

use crate::Id;
use crate::checks::CheckOrigin;
use crate::item::{Item, Kind};
use crate::own_output::notice;
use crate::prose;

/// The request in progress is guaranteed a quarter of the budget, however many rules there are.
const REQUEST_DIVISOR: usize = 4;
/// When the pinned items cannot all fit anyway, facts and preferences from chat get a fifth of the
/// budget ahead of the rules in files: a file can be read again, and chat cannot.
const CHAT_FACT_DIVISOR: usize = 5;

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
    /// The prompts of an earlier session, which are no longer binding.
    Earlier {
        /// The day on which they were said, for display.
        date: String,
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
    /// The prompts of the turn in progress, oldest first.
    pub requests: Vec<PromptText>,
    /// Lifted rules, which must not appear anywhere in the brief.
    pub withheld: HashSet<Id>,
    /// The items that the work in hand needs. They go in ahead of other saved and file rules.
    pub needed: HashSet<Id>,
    /// True if the brief is for a subagent, to which the user said none of this.
    pub for_subagent: bool,
    /// True to keep long pastes in the request instead of replacing them with references.
    pub keeps_pastes: bool,
    /// True to add a line on how to search the archived history.
    pub points_to_archive: bool,
}

/// A verified brief.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Brief {
    pub text: String,
    /// The items found in `text`, each by its id [for its paths](Id::for_paths).
    pub delivered: Vec<Id>,
    /// Whether everything pinned is in it.
    pub safety: Safety,
    /// True if any item was left out, pinned or not. Tasks, questions and pastes from chat do not
    /// count.
    pub is_partial: bool,
}

/// Whether a brief holds everything that is pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// Every pinned rule and the whole request are there.
    Safe,
    /// Something pinned did not fit.
    Unsafe {
        /// How many pinned rules are missing.
        missing_rules: usize,
        /// The request, if part of it is missing.
        cut_request: Option<Id>,
    },
}

impl Safety {
    /// What is missing and how to get it, for the agent and for the user.
    pub fn warning(self) -> Option<String> {
        let Self::Unsafe { missing_rules, cut_request } = self else { return None };
        let mut warning = notice::UNSAFE.to_owned();
        if missing_rules > 0 {
            let noun = if missing_rules == 1 { "rule" } else { "rules" };
            warning += &format!(
                " {missing_rules} pinned {noun} did not fit; `piton rules list` prints all of them."
            );
        }
        if let Some(reference) = cut_request {
            warning += &format!(
                " The latest request did not fit whole; `piton show {reference}` prints it."
            );
        }
        Some(warning)
    }
}

/// The length of a text as hosts count it, in UTF-16 units.
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Composes a brief whose [`length`] is at most `budget`, or `None` if there is nothing to say. A
/// budget under 1,000 leaves too little for the headings and warnings, and counts as 1,000.
pub fn compose(material: &Material, budget: usize) -> Option<Brief> {
    let archive_hint = if material.points_to_archive { layout::ARCHIVE_HINT } else { "" };
    let budget = budget.max(1000) - archive_hint.len();
    let room = budget - layout::MAX_HEADER_LEN - layout::MAX_NOTES_LEN;
    let mut request = request::PromptExcerpt::new(material, room / REQUEST_DIVISOR);
    let layout = Layout::new(material, &request);
    let mut packer = Packer::new(&layout);

    let room_beside_request = budget.checked_sub(layout::MAX_HEADER_LEN + request.length());
    if !room_beside_request.is_some_and(|room| packer.take_all(room)) {
        let room_for_pinned = room - request.length().min(room / REQUEST_DIVISOR);
        let is_pinned = |slot: &Slot<'_>| slot.item.triage.pinned;
        if packer.take(is_pinned, room_for_pinned) {
            request.clip_to(room - packer.length());
            packer.take(|slot| !is_pinned(slot), room - request.length());
        } else {
            packer = Packer::new(&layout);
            // The pinned items do not all fit. Start over with chat first, which cannot be reread.
            request.clip_to(room - room_for_pinned);
            let room = room - request.length();
            packer.take(|slot| slot.is_chat && is_pinned(slot), room);
            let is_fact = |slot: &Slot<'_>| {
                slot.is_chat && !is_pinned(slot) && slot.item.triage.kind != Kind::Episodic
            };
            packer.take(is_fact, room.min(packer.length() + room / CHAT_FACT_DIVISOR));
            packer.take(|slot| is_pinned(slot) || slot.is_needed, room);
        }
    }
    verify(&layout, &packer.chosen, &request, archive_hint)
}

/// Renders the brief and checks it independently of the packer: an item counts as delivered only if
/// its words are in the text.
fn verify(
    layout: &Layout<'_>,
    chosen: &[bool],
    request: &request::PromptExcerpt,
    archive_hint: &str,
) -> Option<Brief> {
    let body = layout.render(chosen, &request.section());
    let mut delivered = Vec::new();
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
        slots.chain(layout.in_request.iter().map(|slot| (slot, slot.item.is_in(&body))))
    {
        is_partial |= !(is_present || slot.is_chat && slot.item.is_spent());
        match (is_present, slot.item.triage.pinned) {
            (true, _) => delivered.push(slot.key),
            (false, true) => missing_rules += 1,
            (false, false) => left_out += 1,
        }
    }
    let safety = match (missing_rules, request.cut) {
        (0, None) => Safety::Safe,
        (missing_rules, cut_request) => Safety::Unsafe { missing_rules, cut_request },
    };
    if body.is_empty() && safety == Safety::Safe {
        return None;
    }
    let text = layout::with_header(&format!("{archive_hint}{body}"), safety, left_out);
    Some(Brief { text, delivered, safety, is_partial })
}
