//! Sums trials up into rates with intervals.

use std::collections::HashSet;

use piton_core::wire;
use serde::{Deserialize, Serialize};

use super::{Origin, Placement, Trial};

/// The price of a cached token, as a share of that of a new one.
pub const CACHED: f64 = 0.1;

/// One combination of what is varied.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    pub placement: Placement,
    #[serde(default)]
    pub origin: Origin,
    pub rounds: u8,
    pub size: u32,
    pub phrasing: String,
}

/// What was measured in one trial.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    #[serde(flatten)]
    pub cell: Cell,
    pub probe: String,
    pub delivered: bool,
    pub tokens: usize,
    /// Those of them that came with the prompt.
    #[serde(default)]
    pub added_tokens: usize,
    pub milliseconds: f64,
}

/// A share of successes, with its 95% interval.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
    pub trials: usize,
}

#[derive(Serialize)]
pub struct Score {
    pub delivery: Rate,
    pub tokens: f64,
    pub added_tokens: f64,
    /// The median.
    pub milliseconds: f64,
    pub recall: Option<Rate>,
    pub action: Option<Rate>,
}

#[derive(Default)]
pub struct Table {
    pub samples: Vec<Sample>,
    /// Each with whether it asked for recall, and whether the model was right.
    pub marks: Vec<(Sample, bool, bool)>,
    /// Questions that the model's server refused. They count as wrong.
    pub refused: usize,
}

impl Sample {
    pub fn of(trial: &Trial<'_>) -> Self {
        Self {
            cell: trial.cell.clone(),
            probe: trial.probe.id.clone(),
            delivered: trial.is_delivered(),
            tokens: wire::estimate(trial.memory.trim().as_bytes()),
            added_tokens: trial.added_tokens,
            milliseconds: trial.milliseconds,
        }
    }
}

impl Rate {
    /// Wilson's interval. Trials of one probe are not independent, so only probes count towards it.
    fn of<'a>(trials: impl Iterator<Item = (&'a Sample, bool)>) -> Option<Self> {
        const Z: f64 = 1.96;
        let trials = Vec::from_iter(trials);
        let probes =
            HashSet::<&str>::from_iter(trials.iter().map(|(it, _)| it.probe.as_str())).len() as f64;
        let rate =
            trials.iter().filter(|(_, is_right)| *is_right).count() as f64 / trials.len() as f64;
        let (centre, scale) = (rate + Z * Z / (2.0 * probes), 1.0 + Z * Z / probes);
        let reach = Z * (rate * (1.0 - rate) / probes + Z * Z / (4.0 * probes * probes)).sqrt();
        let [low, high] = [centre - reach, centre + reach].map(|end| (end / scale).clamp(0.0, 1.0));
        if trials.is_empty() { None } else { Some(Self { rate, low, high, trials: trials.len() }) }
    }
}

impl Table {
    /// Over the cells that are wanted, if there are any.
    pub fn score(&self, is_wanted: impl Fn(&Cell) -> bool) -> Option<Score> {
        let samples = Vec::from_iter(self.samples.iter().filter(|sample| is_wanted(&sample.cell)));
        let mut times = Vec::from_iter(samples.iter().map(|sample| sample.milliseconds));
        times.sort_by(f64::total_cmp);
        let marked = |recall: bool| {
            let own = self
                .marks
                .iter()
                .filter(|(it, is_recall, _)| *is_recall == recall && is_wanted(&it.cell));
            Rate::of(own.map(|(sample, _, is_right)| (sample, *is_right)))
        };
        let mean = |count: fn(&Sample) -> usize| {
            samples.iter().map(|sample| count(sample) as f64).sum::<f64>() / samples.len() as f64
        };
        Some(Score {
            delivery: Rate::of(samples.iter().map(|&sample| (sample, sample.delivered)))?,
            tokens: mean(|sample| sample.tokens),
            added_tokens: mean(|sample| sample.added_tokens),
            milliseconds: times[times.len() / 2],
            recall: marked(true),
            action: marked(false),
        })
    }

    /// The values that one side of the cells takes, in order.
    pub fn values<T: Ord>(&self, side: impl Fn(&Cell) -> T) -> Vec<T> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            self.samples.iter().map(|it| side(&it.cell)),
        ))
    }

    /// The origin for which costs are given: the rulebook, unless that was not measured.
    pub fn first_origin(&self) -> Origin {
        self.values(|cell| cell.origin).first().copied().unwrap_or_default()
    }

    /// The score of a size after the last compaction, for the first origin.
    pub fn final_score(&self, placement: Placement, size: u32) -> Option<Score> {
        let (origin, rounds) = (self.first_origin(), self.values(|cell| cell.rounds).pop()?);
        self.score(|it| {
            (it.placement, it.origin, it.size, it.rounds) == (placement, origin, size, rounds)
        })
    }

    /// For each size, the tokens paid for a rule that arrives. A file or a brief stays in the prompt
    /// cache, and what comes with a prompt is new each time.
    pub fn prices(&self, placement: Placement) -> Vec<(u32, f64)> {
        let at = |size| {
            let Score { delivery, tokens, added_tokens, .. } = self.final_score(placement, size)?;
            // Answers that were saved without `added_tokens` must give the same price.
            let added = if placement == Placement::Retrieval { tokens } else { added_tokens };
            let paid = added + CACHED * (tokens - added);
            (delivery.rate > 0.0).then(|| (size, paid / delivery.rate))
        };
        self.values(|cell| cell.size).into_iter().filter_map(at).collect()
    }

    /// The size from which retrieval costs less than the file, between two that were measured on a
    /// logarithmic scale.
    pub fn crossover(&self) -> Option<u32> {
        let file = self.prices(Placement::File);
        let lead = |(size, price): (u32, f64)| {
            Some((f64::from(size), (file.iter().find(|it| it.0 == size)?.1 / price).ln()))
        };
        let leads = Vec::from_iter(self.prices(Placement::Retrieval).into_iter().filter_map(lead));
        let Some(last_loss) = leads.iter().rposition(|&(_, lead)| lead <= 0.0) else {
            return leads.first().map(|&(size, _)| size as u32);
        };
        let ((small, behind), (large, ahead)) = (leads[last_loss], *leads.get(last_loss + 1)?);
        Some((small * (large / small).powf(behind / (behind - ahead))).round() as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(placement: Placement, size: u32, probe: usize, tokens: usize) -> Sample {
        let cell =
            Cell { placement, origin: Origin::Written, rounds: 0, size, phrasing: String::new() };
        let probe = probe.to_string();
        Sample { cell, probe, delivered: true, tokens, added_tokens: 0, milliseconds: 0.0 }
    }

    #[test]
    fn an_interval_does_not_narrow_when_probes_are_repeated() {
        let samples = Vec::from_iter((0..30).map(|n| sample(Placement::File, 1, n % 10, 0)));
        let rate = Rate::of(samples.iter().map(|it| (it, it.probe.as_str() < "8"))).unwrap();
        assert_eq!(format!("{:.2} {:.2} {:.2}", rate.low, rate.rate, rate.high), "0.49 0.80 0.94");
    }

    #[test]
    fn what_comes_with_a_prompt_is_paid_in_full_and_a_miss_is_paid_for_too() {
        let hit = Sample { added_tokens: 100, ..sample(Placement::Piton, 10, 0, 1100) };
        let samples = vec![Sample { delivered: false, ..hit.clone() }, hit];
        assert_eq!(Table { samples, ..Table::default() }.prices(Placement::Piton), [(10, 400.0)]);
    }

    #[test]
    fn the_crossover_lies_between_the_sizes_measured() {
        let both = |size| {
            [
                sample(Placement::File, size, 0, 20 * size as usize),
                sample(Placement::Retrieval, size, 0, 100),
            ]
        };
        let table = |sizes: &[u32]| Table {
            samples: sizes.iter().copied().flat_map(both).collect(),
            ..Table::default()
        };
        assert_eq!(table(&[10, 200]).crossover(), Some(50));
        assert_eq!(table(&[10, 20]).crossover(), None);
    }
}
