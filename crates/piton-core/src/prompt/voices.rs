//! Decides who wrote each part of a prompt.
//!
//! Fences, quotation marks and a host's elements are certain. Everything else is a guess, so text
//! that is only guessed to be pasted can still be carried in a brief.

use std::ops::Range;

use super::{guesses, host, marks, plan, preamble};
use crate::prose;

/// A prompt with more characters of prose than this is taken to hold a paste.
pub(super) const MAX_TYPED_CHARS: usize = 6000;
/// How many bytes the user may have typed before a paste, and again after it.
pub(super) const MAX_ASIDE_LEN: usize = 800;

/// How many lines are searched for the start of a document or the end of a preamble. A prompt with
/// more is taken for a paste anyway.
pub(super) const MAX_SEARCHED_LINES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    /// Typed by the user.
    Own,
    /// Probably pasted, but not marked as such.
    Pasted,
    /// Fenced or quoted by the user.
    Quoted,
    /// A plan that a model wrote and the user approved. It is the task, but it makes no rule.
    Plan,
    /// Text from a host, an app around it, a plugin or Piton.
    Host,
}

#[derive(Debug)]
pub(crate) struct Region {
    pub(crate) voice: Voice,
    pub(crate) range: Range<usize>,
}

/// A line with words on it, or one sentence of a very long line.
pub(super) struct PromptLine<'a> {
    pub(super) text: &'a str,
    pub(super) voice: Voice,
    pub(super) starts_paragraph: bool,
    pub(super) is_output: bool,
}

impl<'a> PromptLine<'a> {
    pub(super) fn new(text: &'a str, voice: Voice, starts_paragraph: bool) -> Self {
        Self { text, voice, starts_paragraph, is_output: false }
    }
}

/// Gives `voice` to the lines that were taken for the user's own so far.
pub(super) fn reassign(lines: &mut [PromptLine<'_>], voice: Voice) {
    for line in lines.iter_mut().filter(|line| line.voice == Voice::Own) {
        line.voice = voice;
    }
}

/// The index of the first line after the paragraph that line `index` is in.
pub(super) fn paragraph_end(lines: &[PromptLine<'_>], index: usize) -> usize {
    (index + 1..lines.len()).find(|&next| lines[next].starts_paragraph).unwrap_or(lines.len())
}

/// The words of a Markdown heading, if the line is one.
pub(super) fn heading(line: &str) -> Option<&str> {
    let words = line.strip_prefix('#')?.trim_start_matches('#');
    if words.starts_with(prose::is_space) {
        Some(words.trim_matches(prose::is_space))
    } else {
        None
    }
}

/// Splits a prompt into regions of one voice each, in order, without the white space between them.
pub(crate) fn regions(prompt: &str) -> Vec<Region> {
    if host::is_from_host(prompt) {
        return vec![Region { voice: Voice::Host, range: 0..prompt.len() }];
    }
    let mut lines = marks::lines(prompt);
    plan::mark(&mut lines);
    preamble::mark(prompt, &mut lines);
    guesses::mark_pastes(&mut lines);

    let region = |run: &[PromptLine<'_>]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let range = prose::offset_in(prompt, first.text)..prose::range_in(prompt, last.text).end;
        Region { voice: first.voice, range }
    };
    lines.chunk_by(|line, next| line.voice == next.voice).map(region).collect()
}
