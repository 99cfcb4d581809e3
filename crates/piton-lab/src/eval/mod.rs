//! The placement experiment: one rule among many, some compactions, then a prompt that needs it.

mod answers;
pub mod charts;
mod note;
mod placement;
mod probes;
pub mod report;
mod scores;

pub use answers::{ModelClient, SavedAnswer};
use anyhow::Result;
use fastrand::Rng;
pub use note::note;
use piton_core::wire;
pub use placement::{Origin, Placement, Summariser};
pub use probes::{Probe, built_in_rules, read_probes};
pub use scores::{Cell, Sample, Table};
use serde::{Deserialize, Serialize};

/// The values that the experiment tries, in every combination.
#[derive(Clone, Serialize, Deserialize)]
pub struct Grid {
    pub placements: Vec<Placement>,
    pub origins: Vec<Origin>,
    /// Ascending, as are the sizes.
    pub rounds: Vec<u8>,
    pub sizes: Vec<u32>,
    pub phrasings: Vec<String>,
    pub repeat: u8,
    pub seed: u32,
    pub top_k: u16,
}

/// The rules of one session, in order.
pub struct RuleSet<'a> {
    rules: Vec<&'a str>,
    /// Each with its rule as worded here.
    probes: Vec<(&'a Probe, &'a str)>,
    origin: Origin,
    phrasing: &'a str,
    repetition: u8,
}

impl<'a> RuleSet<'a> {
    /// The rules that were written down before the session, and those that are only said in it.
    fn written_and_said(&self) -> (Vec<&'a str>, Vec<&'a str>) {
        let is_probed = |rule: &str| self.probes.iter().any(|&(_, probed)| probed == rule);
        self.rules.iter().partition(|rule| self.origin == Origin::Written || !is_probed(rule))
    }
}

/// What the model would have before it for one probe.
pub struct Trial<'a> {
    pub cell: Cell,
    pub repetition: u8,
    pub probe: &'a Probe,
    pub rule: &'a str,
    /// The question, whether it asks for recall, and the memory that goes with it.
    pub prompt: &'a str,
    pub is_recall: bool,
    pub memory: String,
    /// The tokens of `memory` that came with the prompt, and so are in no cache.
    pub added_tokens: usize,
    pub milliseconds: f64,
}

impl Grid {
    /// Probed rules are at most half of a book. `fillers` are used in their order of groups.
    pub fn books<'a>(
        &'a self,
        probes: &'a [Probe],
        fillers: &'a [Vec<String>],
    ) -> Vec<RuleSet<'a>> {
        let mut books = Vec::new();
        for (&size, repetition) in
            self.sizes.iter().flat_map(|it| (0..self.repeat).map(move |n| (it, n)))
        {
            for phrasing in &self.phrasings {
                // Each phrasing meets the same books.
                let seed =
                    u64::from(self.seed) << 32 | u64::from(size) << 8 | u64::from(repetition);
                let (mut rng, size) = (Rng::with_seed(seed), size as usize);
                let worded =
                    Vec::from_iter(probes.iter().filter_map(|it| Some((it, it.worded(phrasing)?))));
                for group in worded.chunks((size / 2).max(1)) {
                    let mut rules = Vec::from_iter(group.iter().map(|&(_, rule)| rule));
                    for own in fillers {
                        if rules.len() == size {
                            break;
                        }
                        let others = own
                            .iter()
                            .map(String::as_str)
                            .filter(|it| group.iter().all(|(_, rule)| rule != it));
                        let mut others = Vec::from_iter(others);
                        rng.shuffle(&mut others);
                        rules.extend(others.into_iter().take(size - rules.len()));
                    }
                    rng.shuffle(&mut rules);
                    books.extend(self.origins.iter().map(|&origin| RuleSet {
                        rules: rules.clone(),
                        probes: group.to_vec(),
                        origin,
                        phrasing,
                        repetition,
                    }));
                }
            }
        }
        books
    }

    /// Shows `visit` every trial of a book. Questions for recall are asked only if `asks_recall`.
    pub fn run<'a>(
        &self,
        book: &RuleSet<'a>,
        summarise: Summariser<'_>,
        asks_recall: bool,
        visit: &mut dyn FnMut(Trial<'a>) -> Result<()>,
    ) -> Result<()> {
        for &placement in &self.placements {
            let (mut memory, mut done) = (placement.start(book, self.top_k.into())?, 0);
            for &rounds in &self.rounds {
                for _ in done..rounds {
                    memory.compact(summarise)?;
                }
                done = rounds;
                let (size, phrasing) = (book.rules.len() as u32, book.phrasing.to_owned());
                let cell = Cell { placement, origin: book.origin, rounds, size, phrasing };
                for &(probe, rule) in &book.probes {
                    let mut prompts = vec![(probe.prompt.as_str(), false)];
                    if asks_recall && let Some(question) = &probe.question {
                        prompts.push((question, true));
                    }
                    for (prompt, is_recall) in prompts {
                        let (added, time) = memory.added_to(prompt)?;
                        visit(Trial {
                            cell: cell.clone(),
                            repetition: book.repetition,
                            probe,
                            rule,
                            prompt,
                            is_recall,
                            memory: memory.context() + &added,
                            added_tokens: wire::estimate(added.trim().as_bytes()),
                            milliseconds: time.as_secs_f64() * 1e3,
                        })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The most calls to a model that these books can take.
    pub fn most_calls(&self, books: &[RuleSet<'_>]) -> usize {
        let questions: usize = books
            .iter()
            .flat_map(|it| &it.probes)
            .map(|(it, _)| 1 + usize::from(it.question.is_some()))
            .sum();
        let summarised = |book: &RuleSet<'_>| {
            self.placements.iter().filter(|it| it.is_summarised(book.origin)).count()
        };
        let last_round = usize::from(*self.rounds.last().unwrap_or(&0));
        questions * self.placements.len() * self.rounds.len()
            + books.iter().map(summarised).sum::<usize>() * last_round
    }
}

impl Trial<'_> {
    /// True if the rule is there word for word. A brief indents a rule's later lines.
    pub fn is_delivered(&self) -> bool {
        self.rule.lines().all(|line| self.memory.contains(line.trim()))
    }
}
