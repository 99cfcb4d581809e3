//! Ranks sessions, and the texts in them, for a query in words.
//!
//! A score is the logarithm of how likely someone who remembers a session is to type the query. They
//! think of one of its texts, more often a prompt than a tool's output, and take each word from that
//! text, from the rest of the session, or from the language at large. So one text with all the words
//! counts most, words spread over a session still count, and a long session gains little by its
//! length. The weights were fitted on model-written queries; `docs/measurements.md` has the method.

use std::ops::Range;

use piton_text::words::{self, Stem};

use super::passage::{Evidence, Passage};
use super::synonyms::{self, Synonym};
use super::{MAX_TERMS, MatchLocation};
use crate::history::Role;

/// A word counts as at least this common, since a very rare one is more often a slip of memory.
const MIN_SHARE: f32 = 0.0006;
/// A small archive says little about how common a word is, so it counts as this many texts larger.
const UNSEEN_TEXTS: f32 = 3000.0;
const RARITY_POWER: f32 = 0.72;
const SYNONYM_WEIGHT: f32 = 0.25;
/// A text's compressed bytes for each distinct word.
const BYTES_PER_WORD: f32 = 6.0;
const TEXT_WEIGHT: f32 = 100.0;
const TEXT_SMOOTHING: f32 = 30.0;
const SESSION_WEIGHT: f32 = 100.0;
const SESSION_SMOOTHING: f32 = 100.0;
const PRIOR_SMOOTHING: f32 = 20.0;
const PRIOR_POWER: f32 = 1.2;
const PASSAGE_WEIGHT: f32 = 3.0;
/// How far a text's score moves towards that of its best passage.
const PASSAGE_SHARE: f32 = 0.6;
const PAIR_BONUS: f32 = 1.0;
/// A text's similarity in meaning counts from this cosine on.
const MIN_SIMILARITY: f32 = 0.25;
const MEANING_WEIGHT: f32 = 12.0;
/// From this cosine on, a text is a hit even without a word of the query.
const SURE_SIMILARITY: f32 = 0.45;
/// A word of the query gives this many points, and a synonym one. A hit needs this many.
const HIT_POINTS: u8 = 2;

/// A text of a session, as the archive lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedText {
    pub id: u32,
    pub role: Role,
    pub is_subagents: bool,
    /// Its compressed size in bytes.
    pub size: u16,
}

/// One ranking, which is given the evidence bit by bit.
pub struct Ranking {
    /// The query in lower case.
    typed: String,
    pub(super) sessions: Vec<Session>,
    /// Those of a session are together. A text is here once for each session that has it.
    pub(super) texts: Vec<Text>,
    index: TextIndex,
    /// Every stem that was looked up, and how telling each is.
    stems: Vec<Stem>,
    evidence: Vec<Evidence>,
}

pub(super) struct Session {
    pub texts: Range<usize>,
    /// For each word of the query, how much the session as a whole speaks of it.
    mentions: Vec<f32>,
    /// The sum of its texts' weights, and the same with longer texts counting for more.
    weight: f32,
    bulk: f32,
}

pub(super) struct Text {
    pub id: u32,
    pub session: u32,
    /// How likely it is to be the one that the user remembers.
    weight: f32,
    /// About how many distinct words it has.
    length: f32,
    /// What its words and its meaning add to those of its session.
    score: f32,
    /// See [`HIT_POINTS`].
    pub points: u8,
}

/// Finds the places in `Ranking::texts` that hold an id. They are chained, and counted from 1.
struct TextIndex {
    first_id: u32,
    last_places: Vec<u32>,
    earlier_places: Vec<u32>,
    distinct: usize,
}

impl TextIndex {
    fn places(&self, id: u32) -> impl Iterator<Item = usize> {
        let slot = self.last_places.get(id.wrapping_sub(self.first_id) as usize);
        let place = |link: u32| (link as usize).checked_sub(1);
        std::iter::successors(slot.copied().and_then(place), move |&at| {
            place(self.earlier_places[at])
        })
    }
}

impl Ranking {
    /// Starts a ranking of some sessions. Ties go to the earlier one in the list.
    pub fn new(query: &str, listings: &[Vec<ListedText>]) -> Self {
        let ids = || listings.iter().flatten().map(|text| text.id);
        let (first_id, count) = (ids().min().unwrap_or(0), listings.iter().map(Vec::len).sum());
        let mut index = TextIndex {
            first_id,
            last_places: vec![0; ids().max().map_or(0, |last| last - first_id + 1) as usize],
            earlier_places: Vec::with_capacity(count),
            distinct: 0,
        };
        let mut holders = vec![0_u16; index.last_places.len()];
        let (mut texts, mut sessions) = (Vec::<Text>::with_capacity(count), Vec::new());
        for (session, listing) in (0..).zip(listings) {
            let start = texts.len();
            for listed in listing {
                let slot = (listed.id - first_id) as usize;
                let (last, weight) = (index.last_places[slot], weight_of(listed));
                if last as usize > start {
                    let known = &mut texts[last as usize - 1];
                    known.weight = known.weight.max(weight);
                    continue;
                }
                let length = f32::from(listed.size) / BYTES_PER_WORD;
                texts.push(Text { id: listed.id, session, weight, length, score: 0.0, points: 0 });
                index.earlier_places.push(last);
                index.last_places[slot] = texts.len() as u32;
                index.distinct += usize::from(last == 0);
                holders[slot] = holders[slot].saturating_add(1);
            }
            let texts = start..texts.len();
            sessions.push(Session { texts, mentions: Vec::new(), weight: 0.0, bulk: 0.0 });
        }
        for text in &mut texts {
            // What many sessions hold, such as a skill's text, says little about any of them.
            text.weight /= f32::from(holders[(text.id - first_id) as usize]).sqrt();
            let session = &mut sessions[text.session as usize];
            session.weight += text.weight;
            session.bulk += text.weight * text.length.sqrt();
        }
        let typed = query.trim().to_ascii_lowercase();
        Self { typed, sessions, texts, index, stems: Vec::new(), evidence: Vec::new() }
    }

    /// The lowest and the highest id of a text.
    pub fn id_bounds(&self) -> (u32, u32) {
        let first = self.index.first_id;
        (first, (first + self.index.last_places.len() as u32).saturating_sub(1))
    }

    /// Weighs the query's words and their synonyms. `look_up` gives, for each of some stems, the ids
    /// of the texts that have it.
    pub fn add_words<E>(
        &mut self,
        query: &str,
        look_up: impl FnOnce(&[Stem]) -> Result<Vec<Vec<u32>>, E>,
    ) -> Result<(), E> {
        let terms = words::query_terms(query, MAX_TERMS);
        let synonyms = synonyms::of(query, &terms);
        for (term, synonyms) in terms.into_iter().zip(&synonyms) {
            self.stems.push(term);
            self.stems.extend(synonyms.iter().map(|synonym| synonym.stem.clone()));
        }
        let mut lists = look_up(&self.stems)?.into_iter();
        let mut strengths = vec![0.0; self.texts.len()];
        for (word, synonyms) in synonyms.iter().enumerate() {
            let lists = Vec::from_iter(lists.by_ref().take(1 + synonyms.len()));
            self.add_word(word, synonyms, &lists, &mut strengths);
        }
        Ok(())
    }

    /// `lists` are those of the word and then of its synonyms. `strengths` is all zeros, and stays so.
    fn add_word(
        &mut self,
        word: usize,
        synonyms: &[Synonym],
        lists: &[Vec<u32>],
        strengths: &mut [f32],
    ) {
        let rarity = |ids: &[u32]| {
            let having = ids.iter().filter(|&&id| self.index.places(id).next().is_some()).count();
            let share = having as f32 / (self.index.distinct as f32 + UNSEEN_TEXTS);
            (share + MIN_SHARE).powf(-RARITY_POWER)
        };
        // A synonym never counts for more than the word itself, however rare it is.
        let own = rarity(&lists[0]);
        let others = synonyms.iter().zip(&lists[1..]);
        let others = others.map(|(it, ids)| SYNONYM_WEIGHT * it.closeness * own.min(rarity(ids)));
        let scores = Vec::from_iter([own].into_iter().chain(others));

        let mut matched = Vec::new();
        for (nth, (ids, score)) in lists.iter().zip(scores).enumerate() {
            self.evidence.push(Evidence { word, is_synonym: nth > 0, score });
            for place in ids.iter().flat_map(|&id| self.index.places(id)) {
                if strengths[place] == 0.0 {
                    matched.push(place);
                    let points = &mut self.texts[place].points;
                    *points = points.saturating_add(if nth == 0 { HIT_POINTS } else { 1 });
                }
                strengths[place] = strengths[place].max(score);
            }
        }
        for session in &mut self.sessions {
            session.mentions.push(0.0);
        }
        for &place in &matched {
            let text = &self.texts[place];
            let session = &mut self.sessions[text.session as usize];
            let share = text.weight / text.length.sqrt() / (session.bulk + SESSION_SMOOTHING);
            session.mentions[word] += SESSION_WEIGHT * share * strengths[place];
        }
        for place in matched {
            let text = &mut self.texts[place];
            let strength = std::mem::take(&mut strengths[place]);
            let mentions = self.sessions[text.session as usize].mentions[word];
            text.score += gain(strength * TEXT_WEIGHT / (text.length + TEXT_SMOOTHING), mentions);
        }
    }

    /// Weighs the cosine between a text's embedding and the query's.
    pub fn add_meaning(&mut self, id: u32, similarity: f32) {
        for place in self.index.places(id).filter(|_| similarity > MIN_SIMILARITY) {
            let text = &mut self.texts[place];
            text.score += MEANING_WEIGHT * (similarity - MIN_SIMILARITY);
            if similarity >= SURE_SIMILARITY {
                text.points = text.points.saturating_add(HIT_POINTS);
            }
        }
    }

    /// Scores a text again by how close together it has the words. Returns the place to show.
    pub(super) fn reread(&mut self, place: usize, content: &str) -> MatchLocation {
        let text = &mut self.texts[place];
        let mentions = &self.sessions[text.session as usize].mentions;
        let evidence = Vec::from_iter(self.evidence.iter().map(|&evidence| Evidence {
            score: gain(evidence.score * PASSAGE_WEIGHT, mentions[evidence.word]),
            ..evidence
        }));
        let passage = Passage::best_in(content, &self.stems, &evidence);
        text.score += PASSAGE_SHARE * (passage.score - text.score).max(0.0);
        text.score += PAIR_BONUS * passage.pairs;
        passage.place_in(content, &self.typed)
    }

    pub(super) fn session_score(&self, session: usize) -> f64 {
        let session = &self.sessions[session];
        let texts = self.texts[session.texts.clone()].iter().filter(|text| text.score > 0.0);
        let gains = texts.map(|text| f64::from(text.weight) * f64::from(text.score).exp_m1());
        f64::from(session.base_score()) + (f64::from(session.weight) + gains.sum::<f64>()).ln()
    }
}

impl Session {
    /// What the scores of all its texts share.
    pub fn base_score(&self) -> f32 {
        let mentioned: f32 = self.mentions.iter().map(|mentions| mentions.ln_1p()).sum();
        mentioned - PRIOR_POWER * (self.weight + PRIOR_SMOOTHING).ln()
    }
}

impl Text {
    pub fn is_hit(&self) -> bool {
        self.points >= HIT_POINTS
    }

    /// Its score among the texts of its session.
    pub fn rank(&self) -> f32 {
        self.weight.ln() + self.score
    }
}

/// What a word in a text adds, given how much the session mentions it anyway.
fn gain(strength: f32, mentions: f32) -> f32 {
    (strength / (1.0 + mentions)).ln_1p()
}

fn weight_of(text: &ListedText) -> f32 {
    match text.role {
        Role::Call | Role::Result => 0.5,
        _ if text.is_subagents => 0.3,
        Role::Title => 12.0,
        Role::User => 6.0,
        Role::Assistant => 2.0,
        Role::Summary => 1.5,
        Role::Thinking => 0.7,
        Role::System | Role::Record | Role::Index | Role::Aside => 0.2,
    }
}
