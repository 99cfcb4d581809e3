//! The trained weights, and what they make of a sentence's features.

use super::features::BUCKETS;
use crate::item::Kind;

/// One for each of [`Kind::ALL`], and one for harm.
pub const OUTPUTS: usize = Kind::ALL.len() + 1;
/// A weight is stored as a signed byte, in steps of this size.
pub const STEP: f64 = 1.0 / 16.0;

/// Written by `piton-train`. A hook pages in only the rows that it reads.
static WEIGHTS: &[u8; BUCKETS * OUTPUTS] = include_bytes!("weights.bin");

/// What the model thinks of one sentence.
#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    /// The probability of each of [`Kind::ALL`].
    pub kinds: [f64; Kind::ALL.len()],
    /// The harm of forgetting the sentence if it lasts, from 0 to 1.
    pub harm: f64,
}

impl Opinion {
    pub(super) fn of(features: &[u32]) -> Self {
        let rows = WEIGHTS.as_chunks::<OUTPUTS>().0;
        Self::from_rows(features, |row| rows[row].map(|byte| f64::from(byte as i8) * STEP))
    }

    /// Runs the model with the weights that `row` gives for each bucket.
    pub fn from_rows(features: &[u32], row: impl Fn(usize) -> [f64; OUTPUTS]) -> Self {
        let scale = (features.len().max(1) as f64).sqrt().recip();
        let mut sums = [0.0; OUTPUTS];
        for &feature in features {
            for (sum, weight) in sums.iter_mut().zip(row(feature as usize)) {
                *sum += weight;
            }
        }
        let [odds @ .., harm] = sums.map(|sum| (sum * scale).exp());
        let total: f64 = odds.iter().sum();
        Self { kinds: odds.map(|odds| odds / total), harm: harm / (1.0 + harm) }
    }

    /// Adjusts the probabilities for a source in which episodic items are `factor` times as common
    /// as in the training corpus.
    pub(super) fn with_episodic_factor(mut self, factor: f64) -> Self {
        self.kinds[Kind::Episodic as usize] *= factor;
        let total: f64 = self.kinds.iter().sum();
        Self { kinds: self.kinds.map(|chance| chance / total), ..self }
    }

    pub(super) fn chance(&self, kind: Kind) -> f64 {
        self.kinds[kind as usize]
    }

    /// The probability of a constraint or a procedure.
    pub(super) fn binding(&self) -> f64 {
        self.chance(Kind::Constraint) + self.chance(Kind::Procedure)
    }

    /// The probability that it tells the agent how to work from now on. A preference that someone
    /// troubles to state in chat is meant so, and half counts.
    pub fn lasting(&self) -> f64 {
        self.binding() + self.chance(Kind::Preference) / 2.0
    }

    /// The likeliest of the kinds that are pinned, or of those that are not.
    pub(super) fn kind(&self, is_pinned: bool) -> Kind {
        let kinds: &[Kind] = if is_pinned {
            &[Kind::Constraint, Kind::Procedure]
        } else {
            &[Kind::Belief, Kind::Preference, Kind::Episodic]
        };
        // What seems to last but missed the bar is a fact to carry, not a spent task.
        let weight = |&kind: &Kind| {
            self.chance(kind) + if kind == Kind::Belief { self.binding() } else { 0.0 }
        };
        kinds.iter().copied().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap_or(kinds[0])
    }

    /// The expected harm. It is never 0, which marks a bare acknowledgement.
    pub(super) fn score(&self) -> f64 {
        let matters =
            self.binding() + 0.7 * self.chance(Kind::Preference) + 0.5 * self.chance(Kind::Belief);
        ((matters * self.harm * 1000.0).round() / 1000.0).max(0.001)
    }
}
