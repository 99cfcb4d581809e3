//! Guesses which lines of a prompt were pasted, where no fence or quotation marks say so.

use super::asides::{closing_words, is_aside, opening_words};
use super::voices::{MAX_TYPED_CHARS, PromptLine, Voice, reassign};
use super::{documents, machine, own};
use crate::prose;
use piton_text::cues;

pub(super) fn mark_pastes(lines: &mut Vec<PromptLine<'_>>) {
    mark_output(lines);
    documents::mark(lines);
    mark_bulk(lines);
}

/// Marks program output as pasted. Within a paragraph, that is everything between two lines of
/// output. Where output is dense, it is also the paragraphs in between, except short ones that
/// sound typed.
fn mark_output(lines: &mut [PromptLine<'_>]) {
    let output_span = |lines: &[PromptLine<'_>]| {
        let first = lines.iter().position(|line| line.is_output)?;
        let last = lines.iter().rposition(|line| line.is_output)?;
        Some(first..last + 1)
    };
    for line in lines.iter_mut().filter(|line| line.voice == Voice::Own) {
        line.is_output =
            own::declared(line.text).is_none() && machine::looks_like_output(line.text);
    }
    for paragraph in lines.chunk_by_mut(|_, next| !next.starts_paragraph) {
        if let Some(span) = output_span(paragraph)
            && (span.len() > 1 || machine::is_error_line(paragraph[span.start].text))
        {
            reassign(&mut paragraph[span], Voice::Pasted);
        }
    }
    let count = lines.iter().filter(|line| line.is_output).count();
    let Some(span) = output_span(lines) else { return };
    let is_dense = count >= 3 && count * 5 >= span.len();
    if !is_dense {
        return;
    }
    for paragraph in lines[span].chunk_by_mut(|_, next| !next.starts_paragraph) {
        let is_typed = |line: &PromptLine<'_>| {
            own::declared(line.text).is_some() || machine::sounds_typed(line.text)
        };
        if paragraph.iter().any(|line| line.is_output)
            || !is_aside(paragraph)
            || !is_typed(&paragraph[0])
        {
            reassign(paragraph, Voice::Pasted);
        }
    }
}

/// In a prompt that is too long to have been typed, only the two ends are the user's.
fn mark_bulk(lines: &mut [PromptLine<'_>]) {
    let is_prose =
        |line: &&PromptLine<'_>| line.voice == Voice::Own && own::declared(line.text).is_none();
    let prose_chars: usize =
        lines.iter().filter(is_prose).map(|line| line.text.chars().count()).sum();
    if prose_chars <= MAX_TYPED_CHARS {
        return;
    }
    // A plan or a host's text at either end is not where the user's words start or stop.
    let is_said = |line: &PromptLine<'_>| !matches!(line.voice, Voice::Host | Voice::Plan);
    let start = lines.iter().position(is_said).unwrap_or(0);
    let end = lines.iter().rposition(is_said).map_or(lines.len(), |last| last + 1);
    let lines = &mut lines[start..end];
    let first = lines[0].text;
    if prose::is_lead_in(first) && cues::labels_rules(first) {
        return;
    }
    // Lines that start with `rule:` are the user's only next to the user's other words.
    let is_declared = |line: &&PromptLine<'_>| own::declared(line.text).is_some();
    let mut start = opening_words(lines);
    start += lines[start..].iter().take_while(is_declared).count();
    let mut end = (lines.len() - closing_words(lines)).max(start);
    end -= lines[start..end].iter().rev().take_while(is_declared).count();
    reassign(&mut lines[start..end], Voice::Pasted);
}
