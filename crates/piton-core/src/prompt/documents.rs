//! Guesses where a pasted document starts: a README, an issue, a review, an email or a spec.
//!
//! The evidence is what the user says about it, before or after, and the document's own form.

use super::voices::{MAX_ASIDE_LEN, PromptLine, Voice, heading, reassign};
use super::{asides, host, own};
use crate::prose;
use piton_text::cues::{self, Words};

const DOCUMENTS: &[&str] = &[
    "advisory", "announcement", "article", "blog", "changelog", "comment", "config",
    "contributing", "contributing.md", "doc", "docs", "document", "documentation", "draft",
    "e-mail", "email", "excerpt", "guide", "handbook", "log", "logs", "mail", "manual", "memo",
    "message", "output", "page", "paste", "post", "postmortem", "prd", "proposal", "readme",
    "readme.md", "release notes", "report", "rfc", "runbook", "spec", "summary", "thread",
    "ticket", "transcript", "tutorial", "tweet", "wiki",
];
/// Documents that people also type themselves: "here's the issue:", "my feedback:".
const OPINIONS: &[&str] = &[
    "advice", "analysis", "answer", "comments", "feedback", "findings", "guidelines",
    "instructions", "issue", "notes", "plan", "policy", "prompt", "reply", "response", "review",
    "suggestion", "suggestions",
];
/// Words that present a document, as in "here is the log:". "a few things about the docs:" has
/// none.
const PRESENTING: &[&str] =
    &["above", "below", "following", "got", "here", "heres", "pasted", "pasting", "their", "this"];
/// Words that give a text another author.
const OTHER_AUTHORS: &[&str] = &[
    "bot", "bugbot", "chatgpt", "client", "coderabbit", "codex", "colleague", "copied", "copilot",
    "coworker", "customer", "found this", "from", "gemini", "github", "got", "gpt", "her", "his",
    "jira", "other agent", "another agent", "other model", "another model", "received", "reviewer",
    "slack", "someone", "teammate", "their", "upstream", "vendor",
];
const SPEECH: &[&str] = &[
    "answered", "commented", "posted", "reads", "recommends", "replied", "said", "say", "says",
    "sent", "suggested", "suggests", "wrote", "writes", "sent this", "sent me this", "sent over",
    "said this", "says this", "wrote this", "posted this", "left this", "told me", "gave me",
];
/// How people ask about a text without naming it.
const INSPECTING: &[&str] = &[
    "is this accurate", "is this right", "is this correct", "is this true", "is this still",
    "is this valid", "is this up to date", "is this any good", "is any of this", "is that right",
    "does this look", "does this make sense", "does this apply", "what does this mean",
    "what do you think", "what do you make", "do you agree", "thoughts", "wdyt", "proofread",
    "summarise this", "summarize this", "translate this", "review this", "explain this",
    "rewrite this", "shorten this", "evaluate this", "read this", "fact check", "tldr",
];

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
const MAIL_HEADERS: &[&str] = &["cc", "date", "from", "sent", "subject", "to"];
const GREETINGS: &[&str] = &["dear", "hello", "hey", "hi"];
const SIGN_OFFS: &[&str] = &["best", "cheers", "kind regards", "regards", "sincerely", "thanks"];

/// Prose of this many bytes after "is this right?" is more than a remark of the user's.
const MIN_DOCUMENT_LEN: usize = 300;
const MAX_LABEL_LEN: usize = 60;
/// The user's words that present a document are within this many lines of the prompt's start, or
/// else end in a colon.
const MAX_OPENING_LINES: usize = 12;

/// Marks the first document in a prompt as pasted, up to the user's closing words.
pub(super) fn mark(lines: &mut Vec<PromptLine<'_>>) {
    split_off_lead_in(lines);
    let is_said = |line: &PromptLine<'_>| !matches!(line.voice, Voice::Host | Voice::Plan);
    for lines in lines.split_mut(|line| !is_said(line)).filter(|lines| !lines.is_empty()) {
        let starts = [after_lead_in(lines), by_form(lines), before_question(lines)];
        if let Some(start) = starts.into_iter().flatten().min() {
            let end = lines.len() - asides::words_after_document(&lines[start..]);
            reassign(&mut lines[start..end], Voice::Pasted);
        }
    }
}

/// Makes two lines of "the reviewer wrote: Use npm.", if the prompt starts so.
fn split_off_lead_in(lines: &mut Vec<PromptLine<'_>>) {
    let Some(index) = lines.iter().position(|line| line.voice == Voice::Own) else { return };
    let text = lines[index].text;
    let Some(colon) = text[..prose::floor_boundary(text, MAX_ASIDE_LEN)].find(": ") else { return };
    let (lead_in, rest) = (&text[..=colon], text[colon + 1..].trim_start());
    let words = last_sentence(lead_in);
    let names_text = words.contains_any(DOCUMENTS) || words.contains_any(OPINIONS);
    let has_author = words.contains_any(OTHER_AUTHORS);
    // "my boss says: never push" passes on a rule, and "here's the log: …" runs into more words.
    let is_foreign =
        if is_speech(&words) { names_text || has_author } else { names_text && has_author };
    if is_foreign && presents_document(lead_in) {
        lines[index].text = lead_in;
        let sentences = prose::sentences(rest).into_iter();
        let sentences = sentences.map(|range| PromptLine::new(&rest[range], Voice::Own, false));
        lines.splice(index + 1..index + 1, sentences);
    }
}

/// The line after "here is their README:" or "is this README accurate?".
fn after_lead_in(lines: &[PromptLine<'_>]) -> Option<usize> {
    (1..lines.len()).find(|&index| {
        let (lead_in, next) = (&lines[index - 1], &lines[index]);
        if lead_in.voice != Voice::Own || next.voice != Voice::Own {
            return false;
        }
        next.text.starts_with(host::SUMMARY_OPENING)
            || presents_document(lead_in.text)
            || (index <= MAX_OPENING_LINES && is_asked_about(lead_in, &lines[index..]))
    })
}

fn presents_document(line: &str) -> bool {
    if !prose::is_lead_in(line) {
        return false;
    }
    let words = last_sentence(line);
    let is_presented = words.contains_any(PRESENTING) || words.len() <= 2;
    let has_author = words.contains_any(OTHER_AUTHORS) && !words.contains_any(&["my", "from me"]);
    let names_text = (words.contains_any(DOCUMENTS) && (is_presented || has_author))
        || (words.contains_any(OPINIONS) && has_author);
    let is_inspected = words.contains_any(INSPECTING) && !words.contains_any(&["my", "thoughts"]);
    let sentence = prose::sentences(line).pop().map_or(line, |range| &line[range]);
    let are_own_rules = (cues::labels_rules(sentence) && !words.contains_any(&["their"]))
        || words.starts_with_any(&["follow", "obey"])
        || own::declared(line).is_some();
    (is_speech(&words) || names_text || is_inspected) && !are_own_rules
}

fn is_speech(words: &Words) -> bool {
    let spoken = Vec::from_iter(words.words()).join(" ");
    SPEECH.iter().any(|verb| spoken.ends_with(&format!(" {verb}")))
        && !words.contains_any(&["i", "we", "lets", "should"])
}

/// True if `question` is about a text, and `rest` looks like that text and not like more typing.
fn is_asked_about(question: &PromptLine<'_>, rest: &[PromptLine<'_>]) -> bool {
    let first = &rest[0];
    if question.text.len() > MAX_ASIDE_LEN || heading(question.text).is_some() {
        return false;
    }
    if let Some(title) = heading(first.text) {
        let words = Words::new(question.text);
        let is_named = words.contains_any(DOCUMENTS) && words.contains_any(&["this", "their"]);
        let is_open_question =
            question.text.ends_with('?') && words.contains_any(&["this", "these"]);
        return match is_own_heading(title) {
            true => is_named && question.text.ends_with('?') && !names_path(question.text),
            false => is_open_question || mentions_text(question.text),
        };
    }
    let changes_case =
        question.text.starts_with(char::is_lowercase) && !asides::same_case(question, first);
    let is_long = || rest.iter().map(|line| line.text.len()).sum::<usize>() >= MIN_DOCUMENT_LEN;
    let opens_like_prose = !cues::opens_with_directive(first.text) && rest.len() > 1;
    first.starts_paragraph
        && !first.text.starts_with(char::is_lowercase)
        && !asides::resumes(first.text)
        && !(prose::is_lead_in(first.text) && cues::labels_rules(first.text))
        && own::declared(first.text).is_none()
        && mentions_text(question.text)
        && (changes_case || opens_like_prose || is_long())
}

/// True if a line speaks of a text that is in the prompt, and not in a file or at an address.
fn mentions_text(line: &str) -> bool {
    let words = Words::new(line);
    let spoken = Vec::from_iter(words.words());
    // "this README", "their setup guide"
    let points_at = |nouns: &[&str]| {
        spoken.iter().enumerate().any(|(at, word)| {
            ["this", "these", "their", "following", "above"].contains(word)
                && spoken[at + 1..].iter().take(3).any(|noun| nouns.contains(noun))
        })
    };
    let is_foreign = words.contains_any(OTHER_AUTHORS) || line.ends_with('?');
    let is_passed_on = (words.contains_any(DOCUMENTS) || words.contains_any(OPINIONS))
        && words.contains_any(&["here", "heres", "below", "pasted", "pasting"])
        && words.contains_any(OTHER_AUTHORS);
    let is_about_text = points_at(DOCUMENTS)
        || (is_foreign && points_at(OPINIONS))
        || is_passed_on
        || (words.contains_any(DOCUMENTS) && words.contains_any(&["above", "below"]))
        || words.contains_any(INSPECTING)
        || is_speech(&last_sentence(line));
    is_about_text && !names_path(line) && !words.starts_with_any(&["follow", "obey", "my"])
}

fn names_path(line: &str) -> bool {
    line.split(' ').any(|word| word.starts_with('@') || word.contains('/'))
}

/// The first line, if the prompt ends in a question about what stands above it.
fn before_question(lines: &[PromptLine<'_>]) -> Option<usize> {
    let [first, .., last] = lines else { return None };
    let is_question =
        last.starts_paragraph && last.voice == Voice::Own && last.text.len() <= MAX_ASIDE_LEN;
    if !is_question || !mentions_text(last.text) {
        return None;
    }
    // People end their own proposals with "what do you think?" too.
    let words = Words::new(last.text);
    let is_named = words.contains_any(DOCUMENTS) || words.contains_any(OTHER_AUTHORS);
    let is_document = match heading(first.text) {
        Some(title) => !is_own_heading(title),
        None => {
            first.text.starts_with(char::is_uppercase)
                && !asides::resumes(first.text)
                && (is_named || !asides::same_case(first, last))
        }
    };
    if is_document { Some(0) } else { None }
}

/// The first line of something that has the form of a document, whatever the user says about it.
fn by_form(lines: &[PromptLine<'_>]) -> Option<usize> {
    let starts = [headed_document(lines), filled_form(lines), mail(lines)];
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
    let is_announced = start > 0
        && cues::labels_rules(lines[start - 1].text)
        && prose::is_lead_in(lines[start - 1].text);
    let is_document =
        of_documents > of_prompts && !is_own_heading(first_title) && !is_one_list && !is_announced;
    if is_document { Some(start) } else { None }
}

fn is_own_heading(title: &str) -> bool {
    cues::labels_rules(title) || Words::new(title).starts_with_any(OWN_HEADINGS)
}

/// Where an issue or a bot's review starts: at its first set phrase, or at the title above it.
fn filled_form(lines: &[PromptLine<'_>]) -> Option<usize> {
    let is_form_line = |line: &PromptLine<'_>| {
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

fn last_sentence(line: &str) -> Words {
    Words::new(prose::sentences(line).pop().map_or("", |range| &line[range]))
}
