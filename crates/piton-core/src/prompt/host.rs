//! Recognises text that a host sends in the user's role.

use std::ops::Range;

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

/// True if the host wrote the whole turn, as it does a notification, a summary or a command's echo.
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
        // A name without `-` or `_` may be plain HTML that a rule mentions, so it counts only at
        // the start of a line.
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
