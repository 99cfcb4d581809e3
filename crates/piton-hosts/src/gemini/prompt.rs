//! Finds what a person typed in the text that goes to the model, for hooks and transcripts alike.

use piton_core::own_output::reason::HELD;

/// The files that a prompt names with `@` follow this line.
const ATTACHMENTS: &str = "\n--- Content from referenced files ---";

/// How the host's own turns in the user's role start.
const HOST_OPENINGS: [&str; 9] = [
    "<session_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n",
    "System: Please continue.",
    "System: Potential loop detected",
    "User has manually exited Plan Mode.",
    "You are an AI agent that brings the power of Gemini",
    // The reason for holding a turn comes back as a prompt.
    HELD,
];

/// The user's words in a prompt, without the context of hooks and the attached files.
pub(crate) fn typed_in(prompt: &str) -> Option<&str> {
    let mut text = prompt.split_once(ATTACHMENTS).map_or(prompt, |(typed, _)| typed);
    // The host escapes `<` inside the element.
    if text.starts_with("<hook_context>")
        && let Some((_, rest)) = text.split_once("</hook_context>")
    {
        text = rest;
    }
    let text = text.trim();
    let is_hosts = HOST_OPENINGS.iter().any(|opening| text.starts_with(opening));
    if is_hosts || text.is_empty() { None } else { Some(text) }
}
