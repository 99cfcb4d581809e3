//! Recognises what an app or a plugin puts before or after a prompt without tags around it.

use super::voices::{
    MAX_ASIDE_LEN, MAX_SEARCHED_LINES, PromptLine, Voice, heading, paragraph_end, reassign,
};
use super::{asides, host};
use crate::prose;
use piton_text::cues::Words;

/// The label that Codex's apps put before the user's words.
const CODEX_LABELS: &[&str] = &["my request for codex", "my request for claude"];
/// Labels that other apps put there.
const APP_LABELS: &[&str] = &[
    "user request", "users request", "user message", "users message", "user prompt", "user query",
    "user input", "user",
];
/// Labels that a person may also put before a part of their prompt.
const SHARED_LABELS: &[&str] = &["my request", "prompt", "request", "task"];
/// The headings under which Codex's apps list what the user has open.
const APP_HEADINGS: &[&str] =
    &["context from my ide setup", "files mentioned by the user", "in app browser"];

pub(super) fn mark(prompt: &str, lines: &mut Vec<PromptLine<'_>>) {
    // What is left in tags by now is the user's.
    let is_tagged = |line: &PromptLine<'_>| line.voice == Voice::Own && line.text.starts_with("</");
    if lines.iter().any(is_tagged) {
        return;
    }
    mark_opening(prompt, lines);
    mark_ending(prompt, lines);
}

fn mark_opening(prompt: &str, lines: &mut Vec<PromptLine<'_>>) {
    let Some(first) = lines.iter().position(|line| line.voice != Voice::Host) else { return };
    if lines[first].voice != Voice::Own {
        return;
    }
    let has_title = heading(lines[first].text).is_some() && first + 1 < lines.len();
    let first_end = paragraph_end(lines, first + usize::from(has_title));
    let by_label = label_signs(text_of(prompt, &lines[first..first_end]));
    let signs_of =
        |lines: &[PromptLine<'_>]| by_label + host::signs_of_program(text_of(prompt, lines));

    if let Some((index, label, label_signs)) = request_label(lines, first) {
        let signs = signs_of(&lines[first..index]) + label_signs;
        // People do not put their own words under a heading that calls them "the user".
        if signs >= 2 || (label_signs > 0 && heading(label).is_some() && names_request(label)) {
            let words = lines[index].text[label.len()..].trim();
            if !words.is_empty() {
                lines.insert(index + 1, PromptLine::new(words, Voice::Own, true));
            }
            lines[index].text = label;
            return assign(&mut lines[first..=index], signs);
        }
    }
    let signs = signs_of(&lines[first..first_end]);
    // One sign in the words alone may be a person who describes their own product or setup.
    if signs < 2 && by_label == 0 {
        return;
    }
    if let Some(divider) = (first + 1..lines.len() - 1).find(|&at| is_divider(lines[at].text)) {
        let signs = signs_of(&lines[first..divider]) + 1;
        return assign(&mut lines[first..=divider], signs);
    }
    if first_end == lines.len() && !is_enclosed(lines[first].text) {
        // The only paragraph may hold the user's words too.
        return reassign(&mut lines[first..], Voice::Pasted);
    }
    // Nothing shows where the text ends, so the paragraphs before the last are in doubt.
    let end = if is_enclosed(lines[first].text) && !is_bare_label(lines[first].text) {
        first + 1
    } else {
        (lines.len() - asides::closing_words(&lines[first..])).max(first_end)
    };
    assign(&mut lines[first..first_end.min(end)], signs);
    reassign(&mut lines[first_end.min(end)..end], Voice::Pasted);
}

/// Marks a last paragraph that has two signs of a program.
fn mark_ending(prompt: &str, lines: &mut [PromptLine<'_>]) {
    let Some(start @ 1..) = lines.iter().rposition(|line| line.starts_paragraph) else { return };
    let text = text_of(prompt, &lines[start..]);
    if lines[start].voice == Voice::Own
        && !prose::is_lead_in(lines[start - 1].text)
        && label_signs(text) + host::signs_of_program(text) >= 2
    {
        reassign(
            &mut lines[start..],
            if host::is_first_person(text) { Voice::Pasted } else { Voice::Host },
        );
    }
}

fn text_of<'a>(prompt: &'a str, lines: &[PromptLine<'_>]) -> &'a str {
    let (first, last) = (&lines[0], &lines[lines.len() - 1]);
    &prompt[prose::offset_in(prompt, first.text)..prose::range_in(prompt, last.text).end]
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
    if first_line.starts_with("<!--") {
        return 1;
    }
    // "[END SYSTEM INSTRUCTIONS]" says what the paragraph was, however that was opened.
    let last_line = paragraph.lines().next_back().unwrap_or_default().trim();
    if first_line.starts_with('[') && is_divider(last_line) && host::names_program(last_line) {
        return 2;
    }
    let is_banner = first_line.starts_with(['-', '=']) && is_divider(first_line);
    let label = match first_line.strip_prefix('[') {
        Some(rest) => rest.split([']', ':']).next().unwrap_or_default(),
        None if is_banner => first_line,
        None if first_line.contains(": ") => {
            first_line.split([':', '(']).next().unwrap_or_default()
        }
        None => return 0,
    };
    let stands_apart = is_banner || is_enclosed(first_line) || is_enclosed(paragraph);
    let is_label = match host::name_parts(label).len() {
        // "[plugin] fix the loader" names a part of the project, and "System: macOS" a machine.
        1 => stands_apart || label == "SYSTEM" || first_line.to_lowercase().starts_with("[system]"),
        2 => true,
        _ => first_line.starts_with('[') || is_banner,
    };
    if is_label && host::names_program(label) { 1 + usize::from(stands_apart) } else { 0 }
}

/// True if the text is all in square brackets, or all a comment.
fn is_enclosed(text: &str) -> bool {
    (text.starts_with('[') && text.ends_with(']'))
        || (text.starts_with("<!--") && text.ends_with("-->"))
}

/// True for "[System note]", whose text is still to come, and not for "[System note: Be brief.]".
fn is_bare_label(line: &str) -> bool {
    line.starts_with('[') && !line.contains('.')
}

/// The first line after `first` that starts with a label such as "User request:". Also gives that
/// label, and how many signs of a program it counts for.
fn request_label<'a>(lines: &[PromptLine<'a>], first: usize) -> Option<(usize, &'a str, usize)> {
    const MAX_LABEL_LEN: usize = 32;
    let own = lines
        .iter()
        .enumerate()
        .skip(first + 1)
        .take(MAX_SEARCHED_LINES)
        .filter(|(_, line)| line.voice == Voice::Own);
    let labels = own.filter_map(|(index, line)| {
        let start = &line.text[..prose::floor_boundary(line.text, MAX_LABEL_LEN)];
        let label = match start.find([':', ']']) {
            Some(end) => &start[..=end],
            None if start.starts_with('#') => start,
            None => return None,
        };
        let words = Vec::from_iter(Words::new(label).words()).join(" ");
        let signs = [SHARED_LABELS, APP_LABELS, CODEX_LABELS]
            .iter()
            .position(|labels| labels.contains(&words.as_str()))?;
        Some((index, label, signs))
    });
    labels.min_by_key(|&(_, _, signs)| std::cmp::Reverse(signs))
}

/// True for "User request", but not for "User input", which may head a part of a specification.
fn names_request(label: &str) -> bool {
    Words::new(label).contains_any(&["request", "prompt"])
}

/// True for a line such as `---`, `=== END CONTEXT ===` or `[/System]`.
fn is_divider(line: &str) -> bool {
    let is_ruled = |rule: &&str| line.starts_with(*rule) && line.ends_with(*rule);
    let is_end_mark = line.ends_with(']')
        && (line.starts_with("[/") || Words::new(line).starts_with_any(&["end"]));
    ["---", "===", "***"].iter().any(is_ruled) || is_end_mark
}
