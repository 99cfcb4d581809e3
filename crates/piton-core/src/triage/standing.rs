//! A second, stricter model for chat: is a sentence a standing rule, and does it outlast the session?
//!
//! Only about two prompts in a hundred state a rule, while many more give orders. So this model
//! learns from prompts alone, and weighs a sentence's [`Mark`]s above its single words.

use piton_text::cues::{self, CueSignal, Mark, Words};

use super::features::{self, BUCKETS};
use super::model::STEP;

/// One for [`Standing::rule`] and one for [`Standing::lasting`].
pub const OUTPUTS: usize = 2;
/// How much a mark counts. The words of a sentence count `1 / sqrt(number of features)` each.
const MARK_VALUE: f64 = 0.5;
/// How much a pair of marks counts.
const PAIR_VALUE: f64 = 0.25;

/// Written by `piton-train`.
static WEIGHTS: &[u8; BUCKETS * OUTPUTS] = include_bytes!("standing.bin");

/// A sentence as this model sees it.
pub struct Evidence {
    pub signal: CueSignal,
    pub marks: Vec<Mark>,
    /// True if its first words are "from now on" or the like, which in mid-sentence often describe.
    pub opens_with_from_now_on: bool,
    /// The bucket of each feature, and how much it counts.
    pub features: Vec<(u32, f64)>,
}

impl Evidence {
    pub fn of(sentence: &str) -> Self {
        let words = Words::new(sentence);
        let signal = CueSignal::of(sentence, &words);
        let marks = Mark::all_in(sentence, &words);

        let word_buckets = features::with_signal(sentence, signal);
        let word_value = (word_buckets.len() as f64).sqrt().recip();
        let mut features = Vec::from_iter(word_buckets.into_iter().map(|row| (row, word_value)));
        let mut add = |parts: [u8; 3], value| features.push((features::bucket(&parts), value));
        add([0, 0, 0], 1.0);
        add([1, signal as u8, 0], MARK_VALUE);
        for (index, &mark) in marks.iter().enumerate() {
            add([2, mark as u8, 0], MARK_VALUE);
            add([3, mark as u8, signal as u8], PAIR_VALUE);
            for &earlier in &marks[..index] {
                add([4, mark as u8, earlier as u8], PAIR_VALUE);
            }
        }
        Self {
            signal,
            marks,
            opens_with_from_now_on: cues::opens_with_from_now_on(&words),
            features,
        }
    }

    pub fn has_any(&self, marks: &[Mark]) -> bool {
        self.marks.iter().any(|mark| marks.contains(mark))
    }
}

/// What the model thinks of one sentence, as log odds.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// That it is a rule or a hazard, if it is the whole prompt.
    pub rule: f64,
    /// That it holds in later sessions too, if it is a rule.
    pub lasting: f64,
}

impl Standing {
    pub const NO_RULE: Self = Self { rule: f64::NEG_INFINITY, lasting: f64::NEG_INFINITY };

    pub fn of(evidence: &Evidence) -> Self {
        let rows = WEIGHTS.as_chunks::<OUTPUTS>().0;
        Self::from_rows(&evidence.features, |row| {
            rows[row].map(|byte| f64::from(byte as i8) * STEP)
        })
    }

    /// Runs the model with the weights that `row` gives for each bucket.
    pub fn from_rows(features: &[(u32, f64)], row: impl Fn(usize) -> [f64; OUTPUTS]) -> Self {
        let mut sums = Self { rule: 0.0, lasting: 0.0 };
        for &(bucket, value) in features {
            let [rule, lasting] = row(bucket as usize);
            sums.rule += rule * value;
            sums.lasting += lasting * value;
        }
        sums
    }
}
