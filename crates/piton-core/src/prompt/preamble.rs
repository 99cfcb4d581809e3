//! Recognises what an app or a plugin puts before a prompt without tags around it.

use super::voices::{MAX_ASIDE_LEN, PromptLine, Voice, heading, paragraph_end, reassign};
use super::{asides, host};
use crate::prose;
use piton_text::cues::Words;

/// Labels that only an app puts before the user's words.
const APP_LABELS: &[&str] = &[
    "my request for codex", "my request for claude", "user request", "users request",
    "user message", "users message", "user prompt", "user query", "user input", "user",
];
/// The headings under which Codex's apps list what the user has open.
const APP_HEADINGS: &[&str] =
    &["context from my ide setup", "files mentioned by the user", "in app browser"];

pub(super) fn mark(prompt: &str, lines: &mut Vec<PromptLine<'_>>) {
    let Some(first) = lines.iter().position(|line| line.voice != Voice::Host) else { return };
    if lines[first].voice != Voice::Own {
        return;
    }
    let text_until = |end: usize| {
        let start = prose::offset_in(prompt, lines[first].text);
        &prompt[start..prose::range_in(prompt, lines[end - 1].text).end]
    };
    let first_end = paragraph_end(lines, first);
    let opening_signs = label_signs(text_until(first_end));
    let signs_until = |end: usize| opening_signs + host::signs_of_program(text_until(end));

    if let Some((index, label)) = request_label(lines, first) {
        let is_codex = Words::new(label).starts_with_any(&APP_LABELS[..2]);
        let signs = if is_codex { 2 } else { signs_until(index) };
        if signs > 0 {
            let (label, words) = lines[index].text.split_at(label.len());
            if !words.trim().is_empty() {
                lines.insert(index + 1, PromptLine::new(words.trim(), Voice::Own, true));
            }
            lines[index].text = label;
            // The label is one more sign.
            return assign(&mut lines[first..=index], signs + 1);
        }
    }
    let signs = signs_until(first_end);
    // One sign alone may be a person who describes their own product or setup.
    if signs < 2 && opening_signs == 0 {
        return;
    }
    if let Some(divider) = (first + 1..lines.len() - 1).find(|&index| is_divider(lines[index].text))
    {
        let signs = signs_until(divider) + 1;
        return assign(&mut lines[first..=divider], signs);
    }
    // Nothing shows where it ends. A single paragraph may hold the user's words too.
    let is_all = first_end == lines.len() && opening_signs < 2;
    let typed = if first_end == lines.len() { 0 } else { asides::closing_words(&lines[first..]) };
    let end = (lines.len() - typed).max(first_end);
    assign(&mut lines[first..first_end], if is_all { 1 } else { signs });
    reassign(&mut lines[first_end..end], Voice::Pasted);
}

/// Two signs of a program make text the host's. With one, it is kept as a paste.
fn assign(lines: &mut [PromptLine<'_>], signs: usize) {
    // An app also passes on the comments that the user left on a diff.
    let has_comments = lines
        .iter()
        .filter_map(|line| heading(line.text))
        .any(|heading| Words::new(heading).contains_any(&["comment", "comments", "annotations"]));
    if signs < 2 || has_comments {
        return reassign(lines, Voice::Pasted);
    }
    for line in lines.iter_mut().filter(|line| line.voice != Voice::Plan) {
        line.voice = Voice::Host;
    }
}

/// How many signs of a program there are in the way that a paragraph opens: "[System note] …".
fn label_signs(paragraph: &str) -> usize {
    let first_line = paragraph.lines().next().unwrap_or_default().trim();
    let first_line = &first_line[..prose::floor_boundary(first_line, MAX_ASIDE_LEN)];
    if heading(first_line).is_some_and(|words| Words::new(words).starts_with_any(APP_HEADINGS)) {
        return 2;
    }
    let is_banner = first_line.starts_with(['-', '=']) && is_divider(first_line);
    let label = match first_line.strip_prefix('[') {
        Some(rest) => rest.split([']', ':']).next().unwrap_or_default(),
        None if is_banner => first_line,
        None => return 0,
    };
    // "[plugin] fix the loader" names a part of the project, as a commit's subject does.
    let stands_apart = is_banner || first_line.ends_with(']') || paragraph.ends_with(']');
    let is_one_word = host::name_parts(label).len() == 1;
    if !host::names_program(label) || (is_one_word && !stands_apart && !is_sender(label)) {
        return 0;
    }
    1 + usize::from(stands_apart)
}

fn is_sender(label: &str) -> bool {
    ["system", "automated"].iter().any(|name| label.eq_ignore_ascii_case(name))
}

/// The first line after `first` that starts with a label such as "User request:", and that label.
fn request_label<'a>(lines: &[PromptLine<'a>], first: usize) -> Option<(usize, &'a str)> {
    const MAX_LABEL_LEN: usize = 32;
    lines.iter().enumerate().skip(first + 1).find_map(|(index, line)| {
        let start = &line.text[..prose::floor_boundary(line.text, MAX_LABEL_LEN)];
        let label = match start.find([':', ']']) {
            Some(end) => &start[..=end],
            None if start.starts_with('#') => start,
            None => return None,
        };
        let words = Vec::from_iter(Words::new(label).words().map(str::to_owned)).join(" ");
        let is_label = words == "my request" || APP_LABELS.contains(&words.as_str());
        if is_label && line.voice == Voice::Own { Some((index, label)) } else { None }
    })
}

/// True for a line such as `---`, `=== END CONTEXT ===` or `[/System]`.
fn is_divider(line: &str) -> bool {
    let is_ruled = |rule: &&str| line.starts_with(*rule) && line.ends_with(*rule);
    let is_end_mark = line.ends_with(']')
        && (line.starts_with("[/") || Words::new(line).starts_with_any(&["end"]));
    ["---", "===", "***"].iter().any(is_ruled) || is_end_mark
}
