//! Lays out a brief: plain statements under headings that say whose they are. Piton adds no orders
//! of its own, because models refuse added text that sounds like a prompt injection.

use std::borrow::Cow;
use std::collections::HashSet;

use super::task::TaskText;
use super::{BriefItem, GroupSource, Material, Safety, length};
use crate::Id;
use crate::item::Item;
use crate::own_output::brief::{
    AGENT_RULES, BACKGROUND, CHAT_RULES, EARLIER, FILE_RULES, HEADER_START, SAID, SAVED_RULES,
    TEAM_RULES,
};
use crate::own_output::notice::NO_ROOM;
use crate::prose;

/// The most that the first line can take.
pub(super) const MAX_HEADER_LEN: usize = 100;
/// The most that the notes on what did not fit can take.
pub(super) const MAX_NOTES_LEN: usize = 260;

/// Chat scores below this are mostly noise, so they count as equal and such items go oldest first.
/// Ways of working are agreed early, in words that can read like any task, and a summary is least
/// likely to have them.
const MIN_CHAT_SCORE: f64 = 0.1;

pub(super) const ARCHIVE_HINT: &str = "\nEarlier turns are archived: Piton's `search` and `read` tools, or `piton search WORDS` and `piton show REF`.";

const PASTED: &str = "(pasted) ";
const EXCEPTION: &str = "The user added later: ";
const ASKED: &str = "(The agent asked: ";

/// The header counts the lines, so that a brief pasted into a prompt is recognised to its end.
pub(super) fn with_header(body: &str, safety: Safety, left_out: usize) -> String {
    let mut rest = String::new();
    if let Some(warning) = safety.warning() {
        rest += &format!("\n{warning}");
    }
    if left_out > 0 {
        rest +=
            &format!("\n{NO_ROOM} {left_out} other items; `piton rules list --all` prints them.");
    }
    rest += body;
    let lines = rest.matches('\n').count() + 1;
    format!("{HEADER_START}{lines} lines): kept word for word, each under its source.{rest}")
}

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
    order: usize,
    prompt: Option<Id>,
    /// The rule that it makes an exception to, if it is shown beside that.
    limits: Option<Id>,
    /// The agent's question that its prompt answers.
    question: Option<&'a str>,
}

/// Every item in the order shown.
pub(super) struct Layout<'a> {
    pub(super) slots: Vec<Slot<'a>>,
    /// Items that already appear in the task's text, and are not listed again.
    pub(super) in_task: Vec<Slot<'a>>,
    /// One for each section.
    pub(super) headings: Vec<String>,
    /// The section of the user's other words. The task stands before it, and rule files after it.
    said_section: usize,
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

    /// The chosen items under their headings, each heading after a blank line.
    pub(super) fn render(&self, chosen: &[bool], task: &str) -> String {
        let shown: Vec<&Slot<'_>> = self.chosen_slots(chosen).collect();
        let (before_task, after_task) =
            shown.split_at(shown.partition_point(|slot| slot.section < self.said_section));
        let mut text = String::new();
        self.write(&mut text, before_task);
        text += task;
        self.write(&mut text, after_task);
        text
    }

    /// The slots whose flag in `chosen` is set.
    pub(super) fn chosen_slots(&self, chosen: &[bool]) -> impl Iterator<Item = &Slot<'a>> {
        self.slots.iter().zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(slot, _)| slot)
    }

    fn write(&self, text: &mut String, slots: &[&Slot<'_>]) {
        let mut previous: Option<&Slot<'_>> = None;
        for &slot in slots {
            if slot.limits.is_some() {
                let rule =
                    previous.filter(|it| (it.section, it.order) == (slot.section, slot.order));
                if previous.is_none_or(|previous| previous.section != slot.section) {
                    *text += "\n\n";
                    *text += &self.headings[slot.section];
                    previous = Some(slot);
                }
                write_bullet(text, rule.map_or(0, |rule| rule.depth() + 1));
                *text += EXCEPTION;
                *text += &slot.item.full_text();
                continue;
            }
            // An item with no heading must not read as if it stood under the last one.
            let neighbour = previous.filter(|previous| {
                previous.section == slot.section && (slot.has_heading() || !previous.has_heading())
            });
            if neighbour.is_none() {
                *text += "\n\n";
                *text += &self.headings[slot.section];
            }
            if let Some(separator) = neighbour.and_then(|previous| separator(previous, slot)) {
                *text += separator;
            } else {
                write_context(text, slot, neighbour.map_or("", |above| &above.item.context));
                write_bullet(text, slot.depth());
                if let Some(question) = slot.question
                    && neighbour.is_none_or(|above| above.prompt != slot.prompt)
                {
                    *text += &format!("{ASKED}{question}) ");
                }
                if slot.item.pasted {
                    *text += PASTED;
                }
            }
            *text += &slot.text();
            previous = Some(slot);
        }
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

/// Writes the context lines that the item above does not share: a file's headings as they are, and
/// lead-ins as bullets with their items nested below.
fn write_context(text: &mut String, slot: &Slot<'_>, above: &str) {
    let context = &slot.item.context;
    if context.is_empty() {
        return;
    }
    let mut shared = context.lines().zip(above.lines()).take_while(|(a, b)| a == b).count();
    if above.lines().nth(shared).is_some_and(|line| slot.is_heading(line)) {
        shared = shared.min(context.lines().count().saturating_sub(1));
    }
    let mut depth = 0;
    for (index, line) in context.lines().enumerate() {
        let is_heading = slot.is_heading(line);
        if index >= shared {
            if is_heading {
                text.push('\n');
            } else {
                write_bullet(text, depth);
            }
            *text += line;
        }
        depth = if is_heading { 0 } else { depth + 1 };
    }
}

fn write_bullet(text: &mut String, depth: usize) {
    text.push('\n');
    text.extend(std::iter::repeat_n("  ", depth));
    *text += "- ";
}

impl Slot<'_> {
    /// True for the user's words in this session that are not called a rule.
    pub(super) fn is_said(&self) -> bool {
        self.is_chat && !self.item.triage.pinned
    }

    /// The item's text. Under a lead-in, its sub-entries are indented with it so that they do not
    /// read as its siblings.
    pub(super) fn text(&self) -> Cow<'_, str> {
        let text = &self.item.text;
        let depth = self.depth();
        if depth > 0
            && self.limits.is_none()
            && text.lines().skip(1).any(|line| prose::list_marker(line.trim_start()).is_some())
        {
            text.replace('\n', &format!("\n{}", "  ".repeat(depth))).into()
        } else {
            text.into()
        }
    }

    /// How many lead-ins stand above the item since the last heading.
    fn depth(&self) -> usize {
        self.item.context.lines().rev().take_while(|line| !self.is_heading(line)).count()
    }

    fn is_heading(&self, context_line: &str) -> bool {
        self.prompt.is_none() && context_line.starts_with('#')
    }

    fn has_heading(&self) -> bool {
        self.is_heading(&self.item.context)
    }

    /// The length of the item and its bullet, without its heading and context lines.
    pub(super) fn cost(&self) -> usize {
        let bullet = if self.item.context.is_empty() { "\n- " } else { "\n  - " };
        let question = self.question.map_or(0, |it| ASKED.len() + length(it) + ") ".len());
        let label = match self.limits {
            Some(_) => "  ".len() + EXCEPTION.len(),
            None if self.item.pasted => PASTED.len(),
            None => 0,
        };
        bullet.len() + question + label + length(&self.item.text)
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

/// The separator that joins two consecutive statements of a prompt into one bullet, or `None` if
/// `slot` needs its own bullet.
fn separator(previous: &Slot<'_>, slot: &Slot<'_>) -> Option<&'static str> {
    let (first, second) = (previous.item, slot.item);
    let adjoins = slot.is_chat
        && slot.prompt.is_some()
        && slot.prompt == previous.prompt
        && first.position.checked_add(1) == Some(second.position)
        && first.pasted == second.pasted
        && first.context.is_empty()
        && second.context.is_empty();
    if !adjoins {
        return None;
    }
    if matches!(first.text.chars().next_back()?, '。' | '！' | '？') {
        Some("")
    } else if prose::ends_sentence(&first.text) && prose::list_marker(&second.text).is_none() {
        Some(" ")
    } else if second.triage.pinned {
        None
    } else {
        Some("\n  ")
    }
}

fn heading(source: &GroupSource) -> String {
    let limited_to = |paths: &[String]| match paths {
        [] => String::new(),
        [.., _] if paths.len() <= 4 => format!(" for {}", paths.join(", ")),
        _ => format!(" for {} and {} more patterns", paths[..3].join(", "), paths.len() - 3),
    };
    match source {
        GroupSource::Chat => CHAT_RULES.to_owned(),
        GroupSource::Agent => AGENT_RULES.to_owned(),
        GroupSource::Earlier { date, is_agents_choice } => {
            let chooser = if *is_agents_choice { ", and the agent took it for a rule" } else { "" };
            format!("{EARLIER}, on {date}{chooser}. It holds unless later words change it:")
        }
        GroupSource::Saved { paths } => format!("{SAVED_RULES}{}:", limited_to(paths)),
        GroupSource::Team { paths } => format!("{TEAM_RULES}{}:", limited_to(paths)),
        GroupSource::File { name, paths, is_abridged } => {
            let note =
                if *is_abridged { " (read the file for the rest of its description)" } else { "" };
            format!("{FILE_RULES} {name} says this{}{note}:", limited_to(paths))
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
