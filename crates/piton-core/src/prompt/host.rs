//! Text that a host, or Piton itself, puts where the user's words belong.

use std::ops::Range;

use crate::Id;
use crate::brief;

/// How a turn starts when no person wrote any of it.
const HOST_TURNS: &[&str] = &[
    "<task-notification",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<channel ",
    "<local-command-",
    "<command-name>",
    "<command-message>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted",
    "Stop hook feedback:",
    SUMMARY_OPENING,
    "Another language model started",
];

pub(super) const SUMMARY_OPENING: &str =
    "This session is being continued from a previous conversation";

/// Elements that a host adds to a person's turn, or that a person pastes from a transcript.
const HOST_ELEMENTS: &[&str] = &[
    "system-reminder", "task-notification", "ide_selection", "ide_opened_file", "ide_diagnostics",
    "local-command-stdout", "bash-stdout", "tool_result", "summary", "analysis",
];

/// Whether the whole turn is the host's: a notification, a summary, a command's echo.
pub fn is_from_host(turn: &str) -> bool {
    let turn = turn.trim_start();
    // A tag that is never closed is only being talked about.
    let is_mention = turn.starts_with('<') && !turn.starts_with("<task-") && !turn.contains("</");
    HOST_TURNS.iter().any(|opening| turn.starts_with(opening)) && !is_mention
}

/// The host's elements in a prompt, in order.
pub(super) fn elements(prompt: &str) -> Vec<Range<usize>> {
    let mut elements: Vec<Range<usize>> = Vec::new();
    // A name that is never closed is only mentioned, and is not searched for again.
    let mut names = HOST_ELEMENTS.to_vec();
    for (start, _) in prompt.match_indices('<') {
        if elements.last().is_some_and(|last| start < last.end) {
            continue;
        }
        let opens = |name: &&str| {
            prompt[start + 1..].strip_prefix(name).is_some_and(|rest| rest.starts_with('>'))
        };
        let starts_line = start == elements.last().map_or(0, |last| last.end)
            || prompt[..start].trim_end_matches(' ').ends_with('\n');
        // A name without punctuation is also plain HTML, which a rule may well mention.
        let Some(index) =
            names.iter().position(|name| opens(name) && (starts_line || name.contains(['-', '_'])))
        else {
            continue;
        };
        let closer = format!("</{}>", names[index]);
        match prompt[start..].find(&closer) {
            Some(length) => elements.push(start..start + length + closer.len()),
            None => _ = names.swap_remove(index),
        }
    }
    elements
}

/// How many of `lines`, from the first, are Piton's own output pasted back.
pub(super) fn piton_lines(lines: &[&str]) -> usize {
    let first = lines[0].trim_start();
    let is_blank = |index: usize| lines.get(index).is_none_or(|line| line.trim().is_empty());
    let is_indented = |line: &&&str| line.starts_with(['-', ' ', '#']);
    if let Some(count) = brief::announced_lines(first) {
        let is_whole = count <= lines.len() && (is_blank(count) || is_indented(&&lines[count - 1]));
        return if is_whole { count } else { 1 };
    }
    // Of part of a brief, each section is known by its heading.
    if brief::is_heading(first) {
        return 1 + lines[1..].iter().take_while(is_indented).count();
    }
    // The guard's reason is this line, the rule as a quotation, and advice.
    if first.contains(" this call: ")
        && ["Piton stopped", "Piton asks about", "Piton warns of"]
            .iter()
            .any(|start| first.contains(start))
    {
        let is_rest = |line: &&&str| {
            line.trim_start().starts_with('>')
                || line.trim_start().starts_with("What to do instead: ")
        };
        return 1 + lines[1..].iter().take_while(is_rest).count();
    }
    let is_notice = first.contains("piton rules")
        && [
            "Piton pinned ", "Piton lifted ", "Piton replaced ", "Piton keeps ", "Piton: ",
            "Unsafe: ", "No room for ",
        ]
        .iter()
        .any(|start| first.contains(start));
    let heads_listing =
        lines.get(1).is_some_and(|next| is_listed_rule(next)) && is_listing_heading(lines[0]);
    usize::from(
        is_notice
            || heads_listing
            || is_listed_rule(first)
            || first.starts_with("*: pinned;")
            || ["Z  deny  ", "Z  ask   ", "Z  warn  "]
                .iter()
                .any(|entry| first.get(19..28) == Some(entry))
            || first.starts_with("(stops ")
            || first.starts_with("(asks before "),
    )
}

/// What `piton rules list` prints above rules: where they are from, or their indented context.
fn is_listing_heading(line: &str) -> bool {
    let file = line.split(" (").next().unwrap_or_default();
    ["Saved for ", "Said in chat", "Copied from ", "Recorded by the agent", "    "]
        .iter()
        .any(|start| line.starts_with(start))
        || (file.is_ascii() && file.contains('.') && !file.contains(' '))
}

/// A line of `piton rules list`.
fn is_listed_rule(line: &str) -> bool {
    let Some((id, rest)) = line.trim_start().split_at_checked(10) else { return false };
    Id::starting_with(id).is_some()
        && [" * ", " ! ", " x ", "   "].iter().any(|mark| rest.starts_with(mark))
}
