//! Scores single texts by BM25, where there are no sessions to weigh.

use std::ops::Range;

use super::{MAX_TERMS, MatchLocation};
use crate::prose::floor_boundary;
use piton_text::words::{self, Stem};

const K1: f64 = 1.2;
const B: f64 = 0.5;
/// The factor by which a text's score rises if it contains the query as it was typed.
const PHRASE_BONUS: f64 = 2.0;
/// Of a longer text, only this much is counted.
const MAX_READ: usize = 1 << 20;

/// Words to look for.
#[derive(Clone, Debug)]
pub struct Query {
    phrase: String,
    /// Each has only letters and digits.
    pub terms: Vec<Stem>,
    weights: Vec<f64>,
}

impl Query {
    /// Reads any text as words.
    pub fn new(text: &str) -> Self {
        let terms = words::query_terms(text, MAX_TERMS);
        Self { phrase: text.trim().to_ascii_lowercase(), weights: vec![0.0; terms.len()], terms }
    }

    /// Sets and returns a term's weight: its inverse document frequency, given that `having` of
    /// `all` texts contain it.
    pub fn weigh(&mut self, term: usize, having: f64, all: f64) -> f64 {
        self.weights[term] = (1.0 + ((all - having).max(0.0) + 0.5) / (having + 0.5)).ln();
        self.weights[term]
    }

    /// The score of a text, and its best line.
    pub fn score(&self, text: &str, relative_length: f64) -> (f64, MatchLocation) {
        let read = &text[..floor_boundary(text, MAX_READ)];
        let mut counts = vec![0.0; self.terms.len()];
        // Lines as `(weight, offset)`: the best so far, and the current one.
        let mut best = (0.0, 0);
        let mut line = (0.0, 0);
        // One bit for each term seen in the current line.
        let mut in_line = 0_u32;
        let mut line_end = 0;
        words::each_match(&self.terms, read, |index, Range { start: offset, .. }| {
            counts[index] += 1.0;
            if offset >= line_end {
                line_end = memchr::memchr(b'\n', &read.as_bytes()[offset..])
                    .map_or(read.len(), |end| offset + end);
                line = (0.0, offset);
                in_line = 0;
            }
            if in_line & (1 << index) == 0 {
                in_line |= 1 << index;
                line.0 += self.weights[index];
                if line.0 > best.0 {
                    best = line;
                }
            }
        });
        let score: f64 = counts
            .iter()
            .zip(&self.weights)
            .map(|(&count, weight)| weight * saturated(count, relative_length))
            .sum();
        if self.terms.len() > 1
            && let Some(offset) = read.to_ascii_lowercase().find(&self.phrase)
        {
            return (score * PHRASE_BONUS, MatchLocation::at(text, offset));
        }
        (score, MatchLocation::at(text, best.1))
    }
}

fn saturated(count: f64, relative_length: f64) -> f64 {
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * relative_length))
}
