//! Writes a brief's text: plain statements under headings that say whose they are. Piton adds no
//! orders of its own, because models refuse added text that sounds like a prompt injection.

use std::borrow::Cow;

use super::layout::{Layout, Slot};
use super::{GroupSource, Safety, length};
use crate::own_output::brief::{
    AGENT_RULES, CHAT_RULES, EARLIER, FILE_RULES, HEADER_START, SAVED_RULES, TEAM_RULES,
};
use crate::own_output::notice::NO_ROOM;
use crate::prose;

/// The most that the first line can take.
pub(super) const MAX_HEADER_LEN: usize = 100;
/// The most that the notes on what did not fit can take.
pub(super) const MAX_NOTES_LEN: usize = 260;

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

pub(super) fn heading(source: &GroupSource) -> String {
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
        GroupSource::File { name, paths } => {
            format!("{FILE_RULES} {name} says this{}:", limited_to(paths))
        }
    }
}

impl Layout<'_> {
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

    fn write(&self, text: &mut String, slots: &[&Slot<'_>]) {
        let mut previous: Option<&Slot<'_>> = None;
        // The first statement shown of the prompt that is being written.
        let mut opening: Option<&Slot<'_>> = None;
        for &slot in slots {
            let is_exception = slot.limits.is_some();
            // An item with no heading must not read as if it stood under the last one.
            let neighbour = previous.filter(|previous| {
                previous.section == slot.section
                    && (is_exception || slot.has_heading() || !previous.has_heading())
            });
            if neighbour.is_none() {
                *text += "\n\n";
                *text += &self.headings[slot.section];
            }
            if is_exception {
                let rule = neighbour.filter(|rule| rule.order == slot.order);
                write_bullet(text, rule.map_or(0, |rule| rule.depth() + 1));
                *text += EXCEPTION;
                *text += &slot.item.full_text();
                previous = neighbour.or(Some(slot));
                continue;
            }
            opening = opening.filter(|it| neighbour.is_some() && slot.is_from_prompt_of(it));
            match neighbour.and_then(|previous| separator(previous, slot)) {
                Some(separator) => *text += separator,
                None => write_start(text, slot, neighbour, opening),
            }
            *text += &slot.text();
            previous = Some(slot);
            opening.get_or_insert(slot);
        }
    }
}

/// Writes an item's context, bullet and labels. Among the user's other words each prompt is one
/// entry, so what follows its `opening` is indented.
fn write_start(
    text: &mut String,
    slot: &Slot<'_>,
    neighbour: Option<&Slot<'_>>,
    opening: Option<&Slot<'_>>,
) {
    let context = &slot.item.context;
    let is_nested = slot.is_said()
        && opening.is_some_and(|opening| context.is_empty() || *context != opening.item.context);
    let indent = usize::from(is_nested);
    write_context(text, slot, neighbour.map_or("", |above| &above.item.context), indent);
    write_bullet(text, indent + slot.depth());
    if let (Some(question), None) = (slot.question, opening) {
        *text += &format!("{ASKED}{question}) ");
    }
    if slot.item.pasted {
        *text += PASTED;
    }
}

/// Writes the context lines that the item above does not share: a file's headings as they are, and
/// lead-ins as bullets with their items nested below.
fn write_context(text: &mut String, slot: &Slot<'_>, above: &str, indent: usize) {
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
                write_bullet(text, indent + depth);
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

/// What joins a statement to the one before it from the same prompt, or `None` if it needs a bullet.
fn separator(previous: &Slot<'_>, slot: &Slot<'_>) -> Option<&'static str> {
    let (first, second) = (previous.item, slot.item);
    let is_alike =
        first.pasted == second.pasted && first.context.is_empty() && second.context.is_empty();
    if !(is_alike && slot.is_from_prompt_of(previous)) {
        return None;
    }
    let adjoins = first.position.checked_add(1) == Some(second.position);
    if adjoins && matches!(first.text.chars().next_back()?, '。' | '！' | '？') {
        Some("")
    } else if adjoins
        && prose::ends_sentence(&first.text)
        && prose::list_marker(&second.text).is_none()
    {
        Some(" ")
    } else if second.triage.pinned {
        None
    } else {
        Some("\n  ")
    }
}

impl Slot<'_> {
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

    fn is_from_prompt_of(&self, other: &Self) -> bool {
        self.is_chat && self.prompt.is_some() && self.prompt == other.prompt
    }
}
