//! Cuts a statement into list entries and fenced blocks, and reads the commands of a block.

use piton_text::prose;

use super::occasion::Occasion;
use super::sentence::{self, Duty};
use super::{commands, steps};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::tokenize;

const FENCE: &str = "```";
/// A block with more commands is a reference, of which nobody runs all.
const MAX_COMMANDS: usize = 7;

pub(super) enum Part<'a> {
    /// A paragraph or a list entry. One that `introduces` is the lead-in of the parts after it.
    Prose { text: &'a str, introduces: bool },
    /// The lines between two fences.
    Block(&'a str),
}

pub(super) fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut pieces = text.split(FENCE).enumerate().peekable();
    while let Some((index, piece)) = pieces.next() {
        if index % 2 == 1 {
            parts.push(Part::Block(piece.split_once('\n').map_or(piece, |(_, lines)| lines)));
            continue;
        }
        let entries = entries(piece);
        for (at, text) in entries.iter().enumerate() {
            let introduces = if at + 1 == entries.len() {
                pieces.peek().is_some()
            } else {
                prose::is_lead_in(text)
            };
            parts.push(Part::Prose { text, introduces });
        }
    }
    parts
}

/// The text, cut before each list entry, without bullets and checkboxes.
fn entries(text: &str) -> Vec<&str> {
    let listed = text.lines().filter(|line| prose::list_marker(line.trim_start()).is_some());
    let mut starts = vec![0];
    starts.extend(listed.map(|line| prose::offset_in(text, line)));
    starts.push(text.len());
    let entries = starts.windows(2).map(|range| {
        let entry = text[range[0]..range[1]].trim();
        let entry = entry[prose::list_marker(entry).unwrap_or(0)..].trim_start();
        entry.trim_start_matches("[ ]").trim_start_matches("[x]").trim_start()
    });
    entries.filter(|entry| !entry.is_empty()).collect()
}

/// A command is due on the occasion that its comment names, or else on that of the block's `lead`.
pub(super) fn duties_in_block(block: &str, lead: Option<&Occasion>) -> Vec<Duty> {
    let mut duties: Vec<Duty> = Vec::new();
    let (mut comment_above, mut is_after_duty) = ("", false);
    let lines = block.lines().map(str::trim);
    let commands = lines.clone().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lead = lead.filter(|_| commands.count() <= MAX_COMMANDS);
    for line in lines {
        if line.is_empty() || line.starts_with('#') {
            comment_above = line.trim_start_matches('#');
            continue;
        }
        let (code, comment) = line.split_once(" #").unwrap_or((line, ""));
        let [above, beside] = [comment_above, comment].map(tokenize);
        let steps = commands::in_code(code, true);
        if beside.starts("or") || above.starts("or") {
            let last = duties.last_mut().and_then(|duty| duty.steps.last_mut());
            if let Some(last) = last.filter(|_| is_after_duty) {
                last.ways.extend(steps.into_iter().flat_map(|step| step.ways));
            }
            comment_above = "";
            continue;
        }
        let occasion = sentence::occasion_of(&beside, sentence::occasion_of(&above, lead.cloned()));
        is_after_duty = occasion.is_some();
        if let Some(occasion) = occasion {
            let steps = steps.into_iter().filter(steps::Step::suits_checklist).collect();
            duties.push(Duty { occasion, steps, is_worded_as_ban: false });
        }
    }
    duties
}
