//! Chooses what to carry of text that the user pasted.

use piton_text::cues;
use std::ops::Range;

use super::voices::{MAX_ASIDE_LEN, MAX_TYPED_CHARS, Region, Voice};
use super::{Statement, machine};
use crate::Id;
use crate::item::{Item, Kind};
use crate::{prose, triage};

/// A paste up to this size is carried whole.
const MAX_CARRIED_LEN: usize = 1000;
/// How many bytes at the start of a long paste are searched for rules.
const MAX_SEARCHED_LEN: usize = 64 * 1024;
/// How many bytes of rule-like sentences are carried from the middle of a long paste.
const MAX_SALVAGED_LEN: usize = 2000;

/// The score of pasted text: below everything that the user typed, except a bare acknowledgement.
const SCORE: f64 = 0.05;
const SCORE_IF_RULE_LIKE: f64 = 0.1;
/// At either end of a paste, the words may well be the user's after all.
const SCORE_AT_EDGE: f64 = 0.12;

/// The text that replaces a long paste.
pub(crate) fn reference_to(paste: &str, prompt: Id) -> String {
    format!("[{} pasted characters: `piton show {prompt}` prints them]", paste.chars().count())
}

/// A statement that stands for text which the user did not write.
pub(super) fn carried(item: Item, range: Range<usize>) -> Statement {
    Statement { may_have_checks: !item.pasted, ..Statement::new(item, range) }
}

pub(super) fn read(prompt: &str, region: &Region, reference: Id) -> Vec<Statement> {
    let paste = &prompt[region.range.clone()];
    let carry = |text: &str, range: Range<usize>, score: f64, pasted: bool| {
        let item = Item::new("", text, 0, triage::carried(Kind::Episodic, score));
        carried(Item { pasted, ..item }, prose::shift(range, region.range.start))
    };
    let is_guess = region.voice == Voice::Pasted;
    if paste.len() <= MAX_CARRIED_LEN {
        let is_rule_like = cues::is_directive(&paste.replace(['`', '"', '“'], ""));
        // An order that the user only quoted would read as theirs in a brief.
        if is_guess || !is_rule_like {
            let score = if is_rule_like { SCORE_AT_EDGE } else { SCORE };
            return vec![carry(paste, 0..paste.len(), score, true)];
        }
    }
    let mut statements = vec![carry(&reference_to(paste, reference), 0..0, SCORE_AT_EDGE, false)];
    if is_guess {
        for (range, score) in salvage(paste) {
            statements.push(carry(&paste[range.clone()], range, score, true));
        }
    }
    statements
}

/// The parts of a guessed paste to carry in case the user typed it after all, with their scores:
/// all its prose if it is short enough to have been typed, or else both ends and whatever reads
/// like a rule.
fn salvage(paste: &str) -> Vec<(Range<usize>, f64)> {
    let tail_start = prose::floor_boundary(paste, paste.len().saturating_sub(MAX_ASIDE_LEN));
    let could_be_typed = paste.chars().take(MAX_TYPED_CHARS + 1).count() <= MAX_TYPED_CHARS;
    // If the paste starts as program output, its two ends are output too and not the user's words.
    let is_output = paste
        .lines()
        .next()
        .is_some_and(|line| line.len() <= MAX_CARRIED_LEN && machine::looks_like_output(line));
    let mut salvaged = Vec::new();
    let mut room = MAX_SALVAGED_LEN;
    for line in paste.lines().map(str::trim) {
        let line_range = prose::range_in(paste, line);
        let is_searched = line_range.start < MAX_SEARCHED_LEN || line_range.end > tail_start;
        if !is_searched || (line.len() <= MAX_CARRIED_LEN && machine::looks_like_output(line)) {
            continue;
        }
        for sentence in pieces(line) {
            let range = prose::range_in(paste, sentence);
            if !is_output && (range.end <= MAX_ASIDE_LEN || range.start >= tail_start) {
                salvaged.push((range, SCORE_AT_EDGE));
            } else if could_be_typed && (!is_output || machine::sounds_typed(sentence)) {
                let score = if cues::is_directive(sentence) { SCORE_IF_RULE_LIKE } else { SCORE };
                salvaged.push((range, score));
            } else if range.start < MAX_SEARCHED_LEN
                && range.len() <= room
                && cues::is_directive(sentence)
            {
                room -= range.len();
                salvaged.push((range, SCORE_IF_RULE_LIKE));
            }
        }
    }
    salvaged
}

/// A short line whole, or the sentences of a long one. A very long sentence gives only the words at
/// its two ends.
fn pieces(line: &str) -> Vec<&str> {
    const END: usize = 200;
    let mut pieces = Vec::new();
    if line.len() <= MAX_ASIDE_LEN / 2 {
        pieces.push(line);
    } else {
        for sentence in prose::sentences(line).into_iter().map(|range| &line[range]) {
            if sentence.len() <= MAX_CARRIED_LEN {
                pieces.push(sentence);
                continue;
            }
            let head = &sentence[..prose::floor_boundary(sentence, END)];
            let tail = &sentence[prose::floor_boundary(sentence, sentence.len() - END)..];
            if let Some((words, _)) = head.rsplit_once(' ') {
                pieces.push(words);
            }
            if let Some((_, words)) = tail.split_once(' ') {
                pieces.push(words);
            }
        }
    }
    pieces.retain(|piece| piece.contains(char::is_alphanumeric));
    pieces
}
