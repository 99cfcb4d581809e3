//! Chooses what to carry of text that the user pasted.

use piton_text::cues;
use std::ops::Range;

use super::voices::{LONGEST_ASIDE, LONGEST_TYPED, Region, Voice};
use super::{Statement, machine};
use crate::Id;
use crate::item::{Item, Kind};
use crate::{prose, triage};

/// A paste up to this size is carried whole.
const LONGEST_CARRIED: usize = 1000;
/// How much of the inside of a bulky paste is searched for rules, and how much of it is carried.
const LONGEST_SEARCHED: usize = 64 * 1024;
const MOST_SALVAGED: usize = 2000;

/// Below every word of the user's own but a bare acknowledgement.
const SCORE: f64 = 0.05;
const SCORE_IF_RULE_LIKE: f64 = 0.1;
/// At either end of a paste, the words may well be the user's after all.
const SCORE_AT_EDGE: f64 = 0.12;

/// Stands in for a paste.
pub(crate) fn reference_to(paste: &str, prompt: Id) -> String {
    format!("[{} pasted characters: `piton show {prompt}` prints them]", paste.chars().count())
}

pub(super) fn read(prompt: &str, region: &Region, reference: Id) -> Vec<Statement> {
    let paste = &prompt[region.range.clone()];
    let carry = |text: &str, range: Range<usize>, score: f64, pasted: bool| Statement {
        may_have_checks: !pasted,
        item: Item { pasted, ..Item::new("", text, 0, triage::carried(Kind::Episodic, score)) },
        for_project: false,
        range: prose::shift(range, region.range.start),
    };
    let is_guess = region.voice == Voice::Pasted;
    if paste.len() <= LONGEST_CARRIED {
        let is_rule_like = cues::is_directive(&paste.replace(['`', '"', '“'], ""));
        // An order that the user only quoted would read as theirs in a brief.
        if is_guess || !is_rule_like {
            return vec![carry(
                paste,
                0..paste.len(),
                if is_rule_like { SCORE_AT_EDGE } else { SCORE },
                true,
            )];
        }
    }
    let mut statements = vec![carry(&reference_to(paste, reference), 0..0, SCORE_AT_EDGE, false)];
    if is_guess {
        statements.extend(
            salvage(paste)
                .into_iter()
                .map(|(range, score)| carry(&paste[range.clone()], range, score, true)),
        );
    }
    statements
}

/// The prose worth carrying, in case the guess was wrong: all of it if it could have been typed,
/// or else both ends and what reads like a rule.
fn salvage(paste: &str) -> Vec<(Range<usize>, f64)> {
    let tail_start = prose::floor_boundary(paste, paste.len().saturating_sub(LONGEST_ASIDE));
    let could_be_typed = paste.chars().take(LONGEST_TYPED + 1).count() <= LONGEST_TYPED;
    // Output starts and ends with lines of output; whatever lies between is no aside of the user's.
    let is_output = paste
        .lines()
        .next()
        .is_some_and(|line| line.len() <= LONGEST_CARRIED && machine::looks_like_output(line));
    let mut salvaged = Vec::new();
    let mut room = MOST_SALVAGED;
    for line in paste.lines().map(str::trim) {
        let line_range = prose::range_in(paste, line);
        let is_searched = line_range.start < LONGEST_SEARCHED || line_range.end > tail_start;
        if !is_searched || (line.len() <= LONGEST_CARRIED && machine::looks_like_output(line)) {
            continue;
        }
        for sentence in pieces(line) {
            let range = prose::range_in(paste, sentence);
            if !is_output && (range.end <= LONGEST_ASIDE || range.start >= tail_start) {
                salvaged.push((range, SCORE_AT_EDGE));
            } else if could_be_typed && (!is_output || machine::sounds_typed(sentence)) {
                salvaged.push((
                    range,
                    if cues::is_directive(sentence) { SCORE_IF_RULE_LIKE } else { SCORE },
                ));
            } else if range.start < LONGEST_SEARCHED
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

/// A line, or the sentences of a long one. Of an endless sentence, only the words at its two ends.
fn pieces(line: &str) -> Vec<&str> {
    const END: usize = 200;
    let mut pieces = Vec::new();
    if line.len() <= LONGEST_ASIDE / 2 {
        pieces.push(line);
    } else {
        for sentence in prose::sentences(line).into_iter().map(|range| &line[range]) {
            if sentence.len() <= LONGEST_CARRIED {
                pieces.push(sentence);
                continue;
            }
            let head = &sentence[..prose::floor_boundary(sentence, END)];
            let tail = &sentence[prose::floor_boundary(sentence, sentence.len() - END)..];
            pieces.extend(head.rsplit_once(' ').map(|(words, _)| words));
            pieces.extend(tail.split_once(' ').map(|(_, words)| words));
        }
    }
    pieces.retain(|piece| piece.contains(char::is_alphanumeric));
    pieces
}
