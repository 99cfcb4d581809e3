//! Decides who wrote each part of a prompt.
//!
//! Fences, quotation marks and a host's elements are certain. Everything else is a guess, so text
//! that is only guessed to be pasted can still be carried in a brief.

use std::ops::Range;

use super::{guesses, host, marks};
use crate::prose;

/// A prompt with more characters of prose than this is taken to hold a paste.
pub(super) const MAX_TYPED_CHARS: usize = 6000;
/// How many bytes the user may have typed before a paste, and again after it.
pub(super) const MAX_ASIDE_LEN: usize = 800;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    /// Typed by the user.
    Own,
    /// Probably pasted, but not marked as such.
    Pasted,
    /// Fenced or quoted by the user.
    Quoted,
    /// A host's or Piton's text.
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

/// Splits a prompt into regions of one voice each, in order, without the white space between them.
pub(crate) fn regions(prompt: &str) -> Vec<Region> {
    if host::is_from_host(prompt) {
        return vec![Region { voice: Voice::Host, range: 0..prompt.len() }];
    }
    let mut lines = marks::lines(prompt);
    guesses::mark_pastes(&mut lines);

    let region = |run: &[PromptLine<'_>]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let range = prose::offset_in(prompt, first.text)..prose::range_in(prompt, last.text).end;
        Region { voice: first.voice, range }
    };
    lines.chunk_by(|line, next| line.voice == next.voice).map(region).collect()
}
