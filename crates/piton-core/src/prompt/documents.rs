//! Guesses where a pasted document starts: a README, an issue, a review, an email or a spec.
//!
//! The evidence is what the user says about it, before or after, and the document's own form.

use super::mentions::Mention;
use super::voices::{MAX_ASIDE_LEN, MAX_SEARCHED_LINES, PromptLine, Voice, heading, reassign};
use super::{asides, forms, host, own};
use crate::prose;
use piton_text::cues;

/// A line that does not end in a colon introduces a document only this near the prompt's start.
const MAX_OPENING_LINES: usize = 5;

/// Marks the first document in a prompt as pasted, up to the user's closing words.
pub(super) fn mark(lines: &mut Vec<PromptLine<'_>>) {
    split_off_lead_in(lines);
    for lines in lines.split_mut(|line| matches!(line.voice, Voice::Host | Voice::Plan)) {
        let searched = &lines[..lines.len().min(MAX_SEARCHED_LINES)];
        let starts =
            [after_lead_in(searched), forms::document_start(searched), before_question(lines)];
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
    if Mention::of_lead_in(lead_in).quotes_another() {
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
            || (prose::is_lead_in(lead_in.text)
                && Mention::of_lead_in(lead_in.text).presents_text())
            || (index <= MAX_OPENING_LINES && is_asked_about(lead_in, &lines[index..]))
    })
}

/// True if `question` is about a text, and `rest` looks like that text and not like more typing.
fn is_asked_about(question: &PromptLine<'_>, rest: &[PromptLine<'_>]) -> bool {
    let is_structure =
        heading(question.text).is_some() || prose::list_marker(question.text).is_some();
    if is_structure || question.text.len() > MAX_ASIDE_LEN {
        return false;
    }
    let (mention, first) = (Mention::of(question.text), &rest[0]);
    if let Some(title) = heading(first.text) {
        // "## Rules" is the user's own heading, unless they ask about "this README".
        if forms::is_own_heading(title) {
            return mention.names_text() && !cues::is_directive(question.text);
        }
        return mention.is_question()
            || mention.names_text()
            || mention.inspects()
            || mention.hands_over_text();
    }
    let goes_on_typing = asides::is_afterthought(first.text)
        || asides::resumes(first.text)
        || own::declared(first.text).is_some()
        || (prose::is_lead_in(first.text) && cues::labels_rules(first.text));
    let is_set_off = first.starts_paragraph || first.text.starts_with("---");
    if goes_on_typing || !is_set_off {
        return false;
    }
    // People who type in lower case paste documents that do not.
    if !asides::same_case(question, first) {
        return mention.names_text() || mention.inspects();
    }
    // A single order after the question is more likely the user's.
    mention.names_text() && (rest.len() > 1 || !cues::opens_with_directive(first.text))
}

/// The first line, if the prompt ends in a question about what stands above it.
fn before_question(lines: &[PromptLine<'_>]) -> Option<usize> {
    let [first, _, .., last] = lines else { return None };
    if !last.starts_paragraph || last.voice != Voice::Own || last.text.len() > MAX_ASIDE_LEN {
        return None;
    }
    let mention = Mention::of(last.text);
    let is_document = match heading(first.text) {
        Some(title) => {
            !forms::is_own_heading(title) && (mention.names_text() || mention.inspects())
        }
        None if !first.text.starts_with(char::is_uppercase) || asides::resumes(first.text) => false,
        // People end their own proposals with "what do you think?" too.
        None => mention.names_text() || (mention.inspects() && !asides::same_case(first, last)),
    };
    if is_document && !mention.has(&["below", "following"]) { Some(0) } else { None }
}
