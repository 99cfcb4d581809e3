//! Searches by words, through the index.

use std::collections::HashMap;

use piton_core::search::{MatchLocation, Query};
use rusqlite::params;

use super::grep::SMALL_CACHE;
use super::scope::SearchScope;
use super::{Archive, ArchivedEntry, Filter};
use crate::Result;
use piton_text::words::Stem;

/// Of the texts with one term, only the newest this many are candidates.
const MAX_PER_TERM: usize = 1500;
/// How many of the best candidates are ranked again by their length.
const LENGTH_RANKED_CANDIDATES: usize = 400;
/// How many candidates beyond the limit are decompressed and scored on their text.
const EXTRA_SCORED_CANDIDATES: usize = 40;

/// An entry that matches a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub entry: ArchivedEntry,
    /// Where the entry's text matches.
    pub place: MatchLocation,
}

impl Archive {
    /// The best entries for some words. Of entries with the same text, the newest stands for all.
    pub fn search(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        self.database.tune(SMALL_CACHE)?;
        self.database.snapshot(|| {
            let mut query = Query::new(words);
            let mut ranked = self.candidates(&mut query, &SearchScope::of(self, filter)?)?;
            keep_best(&mut ranked, LENGTH_RANKED_CANDIDATES.max(limit));
            let mut lengths = HashMap::new();
            for &(id, _) in &ranked {
                lengths.insert(id, self.sketch_size(id)?.unwrap_or(1) as f64);
            }
            let mean = lengths.values().sum::<f64>() / lengths.len() as f64;
            for (id, score) in &mut ranked {
                *score = Query::guess(*score, lengths[id] / mean);
            }
            keep_best(&mut ranked, EXTRA_SCORED_CANDIDATES.saturating_add(limit));

            let mut places = HashMap::new();
            for (id, score) in &mut ranked {
                let place;
                (*score, place) = query.score(&self.unpack(*id)?, lengths[id] / mean);
                places.insert(*id, place);
            }
            keep_best(&mut ranked, limit);
            let hits = ranked.iter().map(|(id, _)| self.hits(*id, &places[id], filter, 1));
            Ok(hits.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    /// Texts that have any of the terms, each with the sum of their weights.
    fn candidates(&self, query: &mut Query, scope: &SearchScope) -> Result<Vec<(i64, f64)>> {
        let (first, last) = scope.bounds().into_inner();
        let texts_with = |terms: &[&Stem]| {
            let sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC";
            let phrases = Vec::from_iter(terms.iter().map(|term| format!("\"{term}\"")));
            let mut ids = Vec::new();
            self.database.visit(sql, params![phrases.join(" AND "), first, last], |row| {
                let id = row.get(0)?;
                if scope.has(self, id)? {
                    ids.push(id);
                }
                Ok(ids.len() < MAX_PER_TERM)
            })?;
            Result::Ok(ids)
        };
        let last = self.last_id()?;
        let mut lists = Vec::new();
        let mut common = Vec::new();
        for index in 0..query.terms.len() {
            let ids = texts_with(&[&query.terms[index]])?;
            // If the list hit the limit, the ids that it spans give the term's frequency.
            let is_truncated = ids.len() == MAX_PER_TERM;
            let share = if is_truncated {
                (last - ids[MAX_PER_TERM - 1] + 1) as f64 / last as f64
            } else {
                1.0
            };
            if is_truncated {
                common.push(index);
            }
            lists.push((query.weigh(index, ids.len() as f64 / share, last as f64), ids));
        }
        // The older texts of a common term still count, if they also have the rarest or all terms.
        let rarest = (0..lists.len())
            .filter(|&at| !lists[at].1.is_empty())
            .max_by(|&a, &b| lists[a].0.total_cmp(&lists[b].0));
        if let Some(rarest) = rarest
            && lists.len() > 1
        {
            let with_all = if common.contains(&rarest) {
                texts_with(&Vec::from_iter(&query.terms))?
            } else {
                Vec::new()
            };
            for index in common {
                let more = if index == rarest {
                    Vec::new()
                } else {
                    texts_with(&[&query.terms[rarest], &query.terms[index]])?
                };
                let ids = &mut lists[index].1;
                ids.extend(more.into_iter().chain(with_all.iter().copied()));
                ids.sort_unstable();
                ids.dedup();
            }
        }
        let mut scores = HashMap::new();
        for (weight, ids) in lists {
            for id in ids {
                *scores.entry(id).or_default() += weight;
            }
        }
        Ok(scores.into_iter().collect())
    }
}

/// Keeps the `count` highest scores, best first. Ties go to the newest text.
fn keep_best(ranked: &mut Vec<(i64, f64)>, count: usize) {
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    ranked.truncate(count);
}
