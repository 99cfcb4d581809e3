//! Recognises text that a host, an app around it or a plugin sends in the user's role.

use crate::prose;
use piton_text::cues::Words;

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
    "Operation stopped by hook:",
    SUMMARY_OPENING,
    "Another language model started",
];

pub(super) const SUMMARY_OPENING: &str =
    "This session is being continued from a previous conversation";

/// Words in a tag's or a label's name that point to a program.
const PROGRAMS: &[&str] = &[
    "automated", "diagnostics", "harness", "hook", "host", "ide", "injected", "injection", "mcp",
    "mem", "memories", "metadata", "notification", "orchestrator", "plugin", "preamble", "system",
    "wrapper",
];
/// Words that do so only before one of [`MESSAGES`], since people write `<app>` or "[Session]" too.
const SURROUNDINGS: &[&str] = &[
    "addon", "app", "auto", "client", "developer", "editor", "environment", "extension", "memory",
    "platform", "runtime", "session", "skill", "tool", "workspace",
];
/// What a program calls its text. `<system_design>` and `<plugin_spec>` are a person's.
const MESSAGES: &[&str] = &[
    "context", "details", "directive", "guidance", "hint", "info", "instruction", "instructions",
    "message", "note", "notes", "notice", "output", "prompt", "reminder", "state", "status",
    "update",
];

/// How a program tells the agent where it is. People say what the code is instead.
const INTRODUCTIONS: &[&str] = &[
    "you run in",
    "you run inside",
    "you run within",
    "you are running in",
    "you are running inside",
    "you are running within",
    "you are running as",
    "you are running under",
    "you are running on",
    "youre running in",
    "youre running inside",
    "you are working inside",
    "youre working inside",
    "you are working within",
    "you are operating",
    "you are being run",
    "you are being used",
    "you are being accessed",
    "you are embedded",
    "you are hosted",
    "you are connected to",
    "you are inside",
    "you were launched",
    "you were started",
    "you have been launched",
    "this session is managed",
    "this session is running",
    "this session runs",
    "this session was started",
    "this workspace is managed",
    "this conversation is relayed",
    "this message was sent",
    "this message was generated",
    "this message was added",
    "this message was injected",
    "this message is automated",
    "automated message",
    "automated reminder",
    "automatically injected",
    "automatically added",
    "auto-injected",
    "injected by",
    "agent running inside",
    "agent running in",
    "assistant running inside",
    "you work inside",
    "you operate inside",
    "you are an agent in",
    "you are an agent inside",
];

/// How a program speaks of the person at the keyboard, who would say "I". A product's user "clicks"
/// or "logs in" instead.
const THIRD_PERSON: &[&str] = &[
    "the user asks", "the user needs help", "the user says", "the user mentions", "user requests",
    "the user has asked", "the user asked", "the user is viewing", "the user is using",
    "the user is on", "the user is working", "the user is talking", "the user opened",
    "the user selected", "the user has attached", "the user attached", "the user has enabled",
    "the user has installed", "the user prefers", "the user cannot see", "the user cant see",
    "the user does not see", "the user tells you", "the user explicitly", "the users request",
    "the users message", "the users prompt", "the users question", "the users task",
    "ask the user", "tell the user", "remind the user", "reply to the user", "respond to the user",
    "this to the user", "message to the user", "not from the user", "do not mention this",
    "dont mention this", "never mention this",
];

/// Words that prove nothing alone, but confirm an introduction.
const CONFIRMING: &[&str] = &[
    "the user", "coding agent", "coding agents", "parallel agents", "desktop app", "ide", "plugin",
    "your replies", "your responses", "this workspace",
];

/// A program shows itself within this many bytes, if it does at all.
const MAX_SEARCHED_LEN: usize = 4000;

/// True if the host wrote the whole turn, as it does a notification, a summary or a command's echo.
pub fn is_from_host(turn: &str) -> bool {
    let turn = turn.trim_start_matches(prose::is_space);
    // A tag that is never closed is only being talked about.
    let is_mention = turn.starts_with('<') && !turn.starts_with("<task-") && !turn.contains("</");
    HOST_TURNS.iter().any(|opening| turn.starts_with(opening)) && !is_mention
}

/// How many signs `text` has that a program wrote it for the agent: 0, 1 or 2.
pub(super) fn signs_of_program(text: &str) -> usize {
    let words = Words::new(&text[..prose::floor_boundary(text, MAX_SEARCHED_LEN)]);
    let is_third_person = words.contains_any(THIRD_PERSON);
    if !words.contains_any(INTRODUCTIONS) {
        return usize::from(is_third_person);
    }
    1 + usize::from(is_third_person || words.contains_any(CONFIRMING))
}

/// True if `text` has an "I" or a "my" of its own, which a program's text has not.
pub(super) fn is_first_person(text: &str) -> bool {
    let words = Words::new(&text[..prose::floor_boundary(text, MAX_SEARCHED_LEN)]);
    words.contains_any(&["i", "im", "ive", "my", "our", "we"])
}

/// True for a name such as `system_instruction`, `app-context` or "Plugin message".
pub(super) fn names_program(name: &str) -> bool {
    let parts = name_parts(name);
    let is_in = |words: &[&str], part: &String| words.contains(&part.as_str());
    let Some(last) = parts.last() else { return false };
    let has_sender = parts.iter().any(|part| is_in(PROGRAMS, part) || is_in(SURROUNDINGS, part));
    is_in(PROGRAMS, last) || (has_sender && is_in(MESSAGES, last))
}

/// The words of a name, in lower case: `userRequest` and `USER-REQUEST` both give "user", "request".
pub(super) fn name_parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if !character.is_alphabetic() || (follows_lower_case && character.is_uppercase()) {
            spaced.push(' ');
        }
        if character.is_alphabetic() {
            spaced.extend(character.to_lowercase());
        }
        follows_lower_case = character.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
