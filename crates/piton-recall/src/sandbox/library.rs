//! The parent's answers to a script that reads the history.

use piton_core::search::Pattern;

use super::js_regex;
use super::protocol::{Batch, Reading};
use crate::{Passage, PassageList};

/// The most passages in one answer.
const MAX_PASSAGES: usize = 1024;
/// Texts are read this many at a time, until an answer is large enough.
const CHUNK: usize = 16;

pub(super) struct Library {
    pub passages: Box<dyn PassageList>,
    /// An answer ends once its texts have this many bytes.
    batch_bytes: usize,
    /// The search that a script is paging through.
    search: Search,
}

#[derive(Default)]
struct Search {
    /// `None` if any line may match.
    pattern: Option<Pattern>,
    candidates: Vec<usize>,
}

impl Library {
    /// `memory` is the sandbox's limit.
    pub fn new(passages: Box<dyn PassageList>, memory: usize) -> Self {
        Self { passages, batch_bytes: (memory / 32).min(1 << 20), search: Search::default() }
    }

    pub fn answer(&mut self, reading: &Reading) -> Result<Batch, String> {
        match reading {
            Reading::Passages { positions, with_text } => self.read(positions, *with_text, None),
            Reading::Lines { source, flags, start } => {
                if *start == 0 {
                    self.search = self.start_search(source, flags)?;
                }
                let rest = self.search.candidates.get(*start..).unwrap_or_default();
                let mut batch = self.read(rest, true, self.search.pattern.as_ref())?;
                batch.next = batch.next.map(|next| start + next);
                Ok(batch)
            }
        }
    }

    fn start_search(&self, source: &str, flags: &str) -> Result<Search, String> {
        let pattern = js_regex::widened(source, flags).and_then(|it| Pattern::regex(&it).ok());
        let candidates = match &pattern {
            Some(pattern) => self.passages.candidates(pattern)?,
            None => (0..self.passages.count()).collect(),
        };
        Ok(Search { pattern, candidates })
    }

    /// The first of some passages, and with a pattern only their matching lines.
    fn read(
        &self,
        positions: &[usize],
        with_text: bool,
        pattern: Option<&Pattern>,
    ) -> Result<Batch, String> {
        let mut passages = Vec::new();
        let (mut done, mut bytes) = (0, 0);
        for chunk in positions.chunks(if with_text { CHUNK } else { MAX_PASSAGES }) {
            for passage in self.passages.read(chunk, with_text)? {
                if done == MAX_PASSAGES || bytes >= self.batch_bytes {
                    return Ok(Batch { passages, next: Some(done) });
                }
                done += 1;
                let kept = match pattern {
                    Some(pattern) => matching_lines(passage, pattern),
                    None => Some(passage),
                };
                bytes += kept.as_ref().map_or(0, |passage| passage.text.len());
                passages.extend(kept);
            }
        }
        Ok(Batch { passages, next: None })
    }
}

fn matching_lines(passage: Passage, pattern: &Pattern) -> Option<Passage> {
    if passage.reference.is_empty() || !pattern.is_in(&passage.text) {
        return None;
    }
    let lines = Vec::from_iter(passage.text.split('\n').filter(|line| pattern.is_in(line)));
    if lines.is_empty() { None } else { Some(Passage { text: lines.join("\n"), ..passage }) }
}
