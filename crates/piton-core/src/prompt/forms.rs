//! Recognises a pasted document by its form: its headings, set phrases, headers or times.

use super::mentions::Mention;
use super::voices::{PromptLine, Voice, heading};
use crate::prose;
use piton_text::cues::{self, Words};

/// The sections of a README, a guide or a design document.
const DOCUMENT_HEADINGS: &[&str] = &[
    "abstract", "alternatives", "api reference", "changelog", "code of conduct", "configuration",
    "contributing", "development", "faq", "features", "getting started", "install", "installation",
    "introduction", "license", "motivation", "prerequisites", "quick start", "quickstart",
    "readme", "release notes", "rfc", "setup", "table of contents", "troubleshooting", "usage",
];
/// The sections that people give their own prompt, besides those that label rules.
const OWN_HEADINGS: &[&str] =
    &["goal", "important", "instructions", "my", "objective", "request", "task", "todo", "your"];
/// Whole lines, or their labels, from issue forms and review bots.
const FORM_LINES: &[&str] = &[
    "actionable comments posted", "critical severity", "describe the bug", "high severity",
    "low severity", "medium severity", "nitpick comments", "potential issue",
    "prompt for ai agents", "pull request overview", "refactor suggestion", "steps to reproduce",
    "to reproduce", "walkthrough",
];
/// How a model ranks the findings of its review.
const PRIORITIES: &[&str] = &["[P0]", "[P1]", "[P2]", "[P3]"];
const MAIL_HEADERS: &[&str] = &["cc", "date", "from", "sent", "subject", "to"];
const GREETINGS: &[&str] = &["dear", "hello", "hey", "hi"];
const SIGN_OFFS: &[&str] = &["best", "cheers", "kind regards", "regards", "sincerely", "thanks"];

const MAX_LABEL_LEN: usize = 60;

/// The first line of something that has the form of a document, whatever the user says about it.
pub(super) fn document_start(lines: &[PromptLine<'_>]) -> Option<usize> {
    let starts = [headed_document(lines), filled_form(lines), mail(lines), chat(lines)];
    starts.into_iter().flatten().min()
}

/// The first heading, if the headings are more like a document's than a prompt's.
fn headed_document(lines: &[PromptLine<'_>]) -> Option<usize> {
    let titles = Vec::from_iter(lines.iter().enumerate().filter_map(|(index, line)| {
        if line.voice == Voice::Own { Some((index, heading(line.text)?)) } else { None }
    }));
    let &(start, first_title) = titles.first()?;
    let is_document_heading = |title: &str| Words::new(title).starts_with_any(DOCUMENT_HEADINGS);
    let of_documents = titles.iter().filter(|(_, title)| is_document_heading(title)).count();
    let of_prompts = titles.iter().filter(|(_, title)| is_own_heading(title)).count();
    // A single heading over a list is how people set out their own rules.
    let is_one_list = titles.len() == 1
        && lines
            .get(start + 1)
            .is_none_or(|next| !next.starts_paragraph || prose::list_marker(next.text).is_some());
    let is_announced =
        lines[..start].last().is_some_and(|line| Mention::of(line.text).is_own_brief());
    let is_document =
        of_documents > of_prompts && !is_own_heading(first_title) && !is_one_list && !is_announced;
    if is_document { Some(start) } else { None }
}

/// True for a heading that people give a part of their own prompt, such as "Task" or "Rules".
pub(super) fn is_own_heading(title: &str) -> bool {
    let words = Words::new(title);
    cues::labels_rules(title) || words.starts_with_any(OWN_HEADINGS) || words.contains_any(&["i"])
}

/// Where an issue or a bot's review starts: at its first set phrase, or at the title above it.
fn filled_form(lines: &[PromptLine<'_>]) -> Option<usize> {
    let is_form_line = |line: &PromptLine<'_>| {
        if line.voice == Voice::Own
            && PRIORITIES.iter().any(|it| prose::without_bullet(line.text).starts_with(it))
        {
            return true;
        }
        if line.voice != Voice::Own || line.text.len() > MAX_LABEL_LEN {
            return false;
        }
        // People type "to reproduce:" themselves, but not as a heading or in bold.
        let is_typed_label =
            prose::is_lead_in(line.text) && line.text.starts_with(char::is_alphabetic);
        let is_comment_header = line.text.contains("[bot]")
            || (line.text.contains(" commented ") && line.text.ends_with(" ago"));
        is_comment_header || (!is_typed_label && Words::new(line.text).starts_with_any(FORM_LINES))
    };
    let index = lines.iter().position(is_form_line)?;
    let first_heading = lines[..index].iter().position(|line| heading(line.text).is_some());
    if first_heading.and_then(|at| heading(lines[at].text)).is_some_and(is_own_heading) {
        return None;
    }
    Some(first_heading.unwrap_or(index))
}

/// Where an email starts: at its headers, or at a greeting that a signed ending matches.
fn mail(lines: &[PromptLine<'_>]) -> Option<usize> {
    let is_header = |line: &PromptLine<'_>| {
        let label = line.text.split_once(':').map(|(label, _)| label);
        label.is_some_and(|label| MAIL_HEADERS.iter().any(|name| label.eq_ignore_ascii_case(name)))
    };
    // "from: a" and "to: b" alone describe a change.
    let has_subject = |line: &PromptLine<'_>| is_header(line) && line.text.starts_with(['S', 's']);
    if lines.iter().any(has_subject)
        && let Some(start) = lines.windows(2).position(|pair| pair.iter().all(is_header))
    {
        return Some(start);
    }
    let is_short_with = |line: &PromptLine<'_>, openings: &[&str]| {
        if line.text.len() > MAX_LABEL_LEN / 2 || !line.text.ends_with([',', '!']) {
            return false;
        }
        let text = line.text.to_lowercase();
        openings.iter().any(|opening| {
            text.strip_prefix(opening).is_some_and(|rest| rest.starts_with([' ', ',', '!']))
        }) && !["claude", "codex"].iter().any(|agent| text.contains(agent))
    };
    let start =
        lines.iter().position(|line| line.text.contains(' ') && is_short_with(line, GREETINGS))?;
    let is_signed = lines[start..lines.len() - 1].iter().any(|line| is_short_with(line, SIGN_OFFS));
    if is_signed { Some(start) } else { None }
}

/// Where a chat starts: at the first of two or more lines that give a speaker and a time.
fn chat(lines: &[PromptLine<'_>]) -> Option<usize> {
    let is_time = |word: &str| {
        let digits = word.trim_matches(['[', ']']);
        digits.split_once(':').is_some_and(|(hour, minute)| {
            hour.parse::<u8>().is_ok() && minute.len() == 2 && minute.parse::<u8>().is_ok()
        })
    };
    let is_speaker = |line: &PromptLine<'_>| {
        let words = Vec::from_iter(line.text.split_whitespace().take(5));
        match words.as_slice() {
            [first, ..] if first.starts_with('[') => is_time(first),
            [_, .., time, "AM" | "PM"] => is_time(time),
            _ => false,
        }
    };
    let mut speakers = (0..lines.len()).filter(|&index| is_speaker(&lines[index]));
    let first = speakers.next()?;
    speakers.next().and(Some(first))
}
