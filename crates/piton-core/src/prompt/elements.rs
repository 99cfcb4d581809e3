//! Decides who wrote the elements of a prompt, such as `<system_instruction>…</system_instruction>`.
//!
//! Apps and plugins put elements around a prompt, and people put their own words in them too. An
//! element that could be either is kept as a paste.

use std::ops::Range;

use super::host;
use super::voices::{MAX_ASIDE_LEN, Region, Voice};
use crate::prose;
use piton_text::cues::Words;

/// Elements that a host adds to a person's turn, or that a person pastes from a transcript.
const HOST_ELEMENTS: &[&str] = &[
    "system-reminder", "task-notification", "ide_selection", "ide_opened_file", "ide_diagnostics",
    "local-command-stdout", "bash-stdout", "tool_result", "summary", "analysis",
];

/// The words of which people make names for the parts of their own prompt.
const OWN_NAMES: &[&str] = &[
    "acceptance", "additional", "always", "approach", "ask", "avoid", "background", "behavior",
    "behaviour", "bug", "coding", "context", "criteria", "critical", "deliverables", "details",
    "do", "donts", "dont", "extra", "format", "general", "goal", "goals", "guidelines", "hard",
    "human", "important", "info", "input", "instruction", "instructions", "message", "my", "never",
    "non", "not", "note", "notes", "objective", "of", "out", "output", "preferences", "problem",
    "process", "project", "prompt", "query", "question", "request", "role", "safety", "scope",
    "standards", "reminder", "reminders", "description", "plan", "steps", "style", "success",
    "task", "tasks", "testing", "todo", "user", "verification", "warning", "workflow",
];
/// A name that ends in one of these is a person's whatever it starts with: `<git_rules>`.
const OWN_ENDINGS: &[&str] =
    &["constraints", "conventions", "guardrails", "requirements", "restrictions", "rule", "rules"];
/// Words that make a name part of the order in it: `<never>push</never>`.
const ORDERING_NAMES: &[&str] = &["always", "avoid", "dont", "donts", "never", "non", "not", "out"];
/// Names that apps use for their own text as well.
const SHARED_NAMES: &[&str] =
    &["context", "guidelines", "important", "instruction", "instructions"];
/// With one of these, the user's words present an element as something to look at.
const PRESENTING: &[&str] = &[
    "preamble", "system prompt", "this prompt", "prompt above", "prompt below", "this block",
    "this tag", "this template", "this xml",
];

const MAX_TAG_LEN: usize = 400;
/// Each tag that is never closed costs a search to the end of the prompt.
const MAX_UNCLOSED: usize = 16;

struct Element<'a> {
    name: &'a str,
    range: Range<usize>,
    content: Range<usize>,
}

/// The elements that are not the user's own words, in order.
pub(super) fn foreign(prompt: &str) -> Vec<Region> {
    let elements = find(prompt, |element| !is_own(prompt, element));
    // What the user wrote lies between the elements that open the prompt and those that end it.
    let is_blank = |text: &str| text.chars().all(prose::is_space);
    let mut said = 0..prompt.len();
    for element in &elements {
        if !is_blank(&prompt[said.start..element.range.start]) {
            break;
        }
        said.start = element.range.end;
    }
    for element in elements.iter().rev() {
        if element.range.start < said.start || !is_blank(&prompt[element.range.end..said.end]) {
            break;
        }
        said.end = element.range.start;
    }
    let words = prompt[said.clone()].trim_matches(prose::is_space);
    let opening = &words[..prose::floor_boundary(words, MAX_ASIDE_LEN)];
    let is_discussed = Words::new(opening).contains_any(PRESENTING);

    let mut regions = Vec::new();
    for element in &elements {
        let range = element.range.clone();
        if HOST_ELEMENTS.contains(&element.name) {
            regions.push(Region { voice: Voice::Host, range });
            continue;
        }
        let content = &prompt[element.content.clone()];
        let is_named = host::names_program(element.name);
        let signs = host::signs_of_program(content);
        let request = if words.is_empty() { request_in(prompt, element) } else { None };
        let is_introduced = range.start >= said.end && prose::is_lead_in(words);
        let is_hosts = if said.contains(&range.start) {
            false
        } else if is_discussed || is_introduced {
            is_named && signs == 2
        } else if words.is_empty() && request.is_none() {
            // It may be the whole task, which a scheduler or another agent has handed over.
            (is_named && !host::is_first_person(content)) || signs == 2
        } else {
            usize::from(is_named) + signs > usize::from(host::is_first_person(content))
        };
        let voice = if is_hosts { Voice::Host } else { Voice::Pasted };
        match request {
            Some(request) => regions.extend([
                Region { voice, range: range.start..request.start },
                Region { voice, range: request.end..range.end },
            ]),
            None => regions.push(Region { voice, range }),
        }
    }
    regions
}

/// The words of a line that is one element, unless its name changes their meaning, as `<never>` does.
pub(super) fn content_of(line: &str) -> Option<&str> {
    if !line.starts_with('<') {
        return None;
    }
    let (name, tag_length) = opening_tag(line)?;
    let content = line[tag_length..].strip_suffix(&format!("</{name}>"))?.trim();
    let changes_meaning =
        host::name_parts(name).iter().any(|it| ORDERING_NAMES.contains(&it.as_str()));
    if content.is_empty() || changes_meaning { None } else { Some(content) }
}

/// True for `<task>` or `<my_rules>`, unless a program plainly wrote what is in it.
fn is_own(prompt: &str, element: &Element<'_>) -> bool {
    let parts = host::name_parts(element.name);
    let signs = || host::signs_of_program(&prompt[element.content.clone()]);
    if parts.iter().all(|part| OWN_NAMES.contains(&part.as_str())) {
        let is_shared = parts.last().is_some_and(|last| SHARED_NAMES.contains(&last.as_str()));
        return !is_shared || signs() < 2;
    }
    parts.last().is_some_and(|last| OWN_ENDINGS.contains(&last.as_str()))
        && !host::names_program(&parts[0])
        && signs() == 0
}

/// True for a name such as `user_query`, under which an app passes on what the user typed.
fn is_request(name: &str) -> bool {
    matches!(host::name_parts(name).as_slice(), [who, what]
        if who == "user" && ["input", "message", "prompt", "query", "request"].contains(&what.as_str()))
}

/// Where the user's words are, in an app's element that holds the whole prompt.
fn request_in(prompt: &str, wrapper: &Element<'_>) -> Option<Range<usize>> {
    let requests = find(&prompt[wrapper.content.clone()], |element| is_request(element.name));
    // Several of them make a transcript.
    let [request] = requests.as_slice() else { return None };
    Some(prose::shift(request.content.clone(), wrapper.content.start))
}

/// The outermost elements that are `wanted`, in order.
fn find<'a>(text: &'a str, wanted: impl Fn(&Element<'_>) -> bool) -> Vec<Element<'a>> {
    /// Each element that is searched inside is read again, so their number is bounded.
    const MAX_UNWANTED: usize = 64;
    let mut elements: Vec<Element<'a>> = Vec::new();
    let mut unclosed: Vec<&str> = Vec::new();
    let (mut unwanted, mut fences, mut counted_to) = (0, 0, 0);
    for (start, _) in text.match_indices('<') {
        let previous_end = elements.last().map_or(0, |last| last.range.end);
        if start < previous_end {
            continue;
        }
        fences += text[counted_to.max(previous_end)..start].matches("```").count();
        counted_to = start;
        let Some((name, tag_length)) = opening_tag(&text[start..]) else { continue };
        let before =
            text[previous_end..start].trim_end_matches(|c| c != '\n' && prose::is_space(c));
        let starts_line = before.is_empty() || before.ends_with('\n');
        // In mid-line, a name without `-` or `_` may be plain HTML that a rule mentions.
        let counts = if HOST_ELEMENTS.contains(&name) {
            starts_line || name.contains(['-', '_'])
        } else {
            (starts_line || (name.contains(['-', '_']) && host::names_program(name)))
                && fences % 2 == 0
                && unclosed.len() < MAX_UNCLOSED
                && unwanted < MAX_UNWANTED
        };
        if !counts || unclosed.contains(&name) {
            continue;
        }
        let (closer, content_start) = (format!("</{name}>"), start + tag_length);
        let Some(length) = text[content_start..].find(&closer) else {
            unclosed.push(name);
            continue;
        };
        let content = content_start..content_start + length;
        let element = Element { name, range: start..content.end + closer.len(), content };
        if wanted(&element) {
            elements.push(element);
        } else {
            unwanted += 1;
        }
    }
    elements
}

/// The name and the length of the tag that `text` starts with.
fn opening_tag(text: &str) -> Option<(&str, usize)> {
    let tag = &text[1..prose::floor_boundary(text, MAX_TAG_LEN)];
    let name = &tag[..tag.find(|c: char| !c.is_ascii_alphanumeric() && !"-_:.".contains(c))?];
    let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && tag[name.len()..].starts_with(['>', ' ']);
    if is_tag { Some((name, tag.find('>')? + 2)) } else { None }
}
