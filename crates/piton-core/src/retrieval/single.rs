//! Judges rules that are in no index.

use super::{Index, RuleQuery, Terms, weigh};
use crate::Item;

pub struct Candidate<'a> {
    pub terms: &'a Terms,
    pub similarity: Option<f64>,
}

pub struct Match {
    /// Its place among the candidates.
    pub index: usize,
    pub odds: f64,
}

impl Terms {
    pub fn of(item: &Item) -> Self {
        Self::of_rule(item, "")
    }
}

pub fn judge(query: &RuleQuery, candidates: &[Candidate<'_>]) -> Vec<Match> {
    let mut index = Index::default();
    candidates.iter().for_each(|candidate| index.add(0.into(), candidate.terms));
    let evidence = weigh(query, std::slice::from_ref(&index));
    let weighed = index.rules().zip(evidence).zip(candidates).enumerate();
    weighed
        .map(|(index, ((rule, found), it))| Match { index, odds: found.odds(&rule, it.similarity) })
        .collect()
}
