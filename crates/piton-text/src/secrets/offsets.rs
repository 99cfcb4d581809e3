//! Maps places in a rewritten text back to the text that it was made from.

use std::ops::Range;

use super::Redaction;

/// For each replacement, in order: where it ends in the rewritten text and in the original.
#[derive(Default)]
pub(super) struct Offsets(Vec<(usize, usize)>);

impl Offsets {
    /// The offsets of a text to which `redactions` were applied.
    pub fn after(redactions: &[Redaction]) -> Self {
        let mut offsets = Self::default();
        let (mut rewritten, mut original) = (0, 0);
        for Redaction { range, marker } in redactions {
            rewritten += range.start - original + marker.len();
            original = range.end;
            offsets.push(rewritten, original);
        }
        offsets
    }

    pub fn push(&mut self, rewritten: usize, original: usize) {
        self.0.push((rewritten, original));
    }

    /// `range` in the original. Neither of its ends may be inside a replacement.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let passed = self.0.partition_point(|&(rewritten, _)| rewritten <= at);
            let (rewritten, original) = self.0[..passed].last().unwrap_or(&(0, 0));
            original + (at - rewritten)
        };
        place(range.start)..place(range.end)
    }
}
