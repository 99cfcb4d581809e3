//! Chooses the hits to show from a ranking. It reads the best texts on the way, which settles their
//! order.

use std::collections::{HashMap, HashSet};

use super::{MatchLocation, Ranking};

/// How many of the best sessions have texts read, and how many texts are read in all. Neither depends
/// on the number of hits that is asked for, so that a longer list starts as a shorter one does.
const READ_SESSIONS: usize = 20;
const READ_TEXTS: usize = 80;
/// How many hits show a session.
const HITS_PER_SESSION: usize = 3;
/// A session gets fewer hits if fewer sessions than this would be shown otherwise.
const MIN_SESSIONS: usize = 6;

/// How hits are chosen and ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// The best sessions, each with a few hits. If only one session matches, all of its hits.
    FewPerSession,
    /// As many hits as the limit allows. A low limit gives each session fewer, and what room is left
    /// goes to further hits of the sessions.
    FullSessions,
    /// The best texts, whichever sessions they are in.
    None,
}

/// A text to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RankedText {
    /// The index of its session among those that were ranked.
    pub session: usize,
    pub id: u32,
    pub place: MatchLocation,
}

impl Ranking {
    /// Up to `limit` hits, each text once. `read` gives the text with an id.
    pub fn hits<E>(
        mut self,
        grouping: Grouping,
        limit: usize,
        mut read: impl FnMut(u32) -> Result<String, E>,
    ) -> Result<Vec<RankedText>, E> {
        let has_hit = |&session: &usize| {
            self.texts[self.sessions[session].texts.clone()].iter().any(|text| text.is_hit())
        };
        let mut sessions = Vec::from_iter((0..self.sessions.len()).filter(has_hit));
        self.sort(&mut sessions);
        let best = sessions.len().min(READ_SESSIONS);
        let mut locations = HashMap::new();
        for &session in &sessions[..best] {
            for place in self.hits_of(session).into_iter().take(READ_TEXTS / best) {
                locations.insert(place, self.reread(place, &read(self.texts[place].id)?));
            }
        }
        self.sort(&mut sessions[..best]);

        let places = match grouping {
            Grouping::FewPerSession if sessions.len() > 1 => {
                self.few_of_each(&sessions, HITS_PER_SESSION, limit)
            }
            Grouping::FewPerSession | Grouping::None => self.fill(Vec::new(), &sessions, limit),
            Grouping::FullSessions => {
                let each = (limit / MIN_SESSIONS).clamp(1, HITS_PER_SESSION);
                let mut places =
                    self.fill(self.few_of_each(&sessions, each, limit), &sessions, limit);
                let ranks: HashMap<usize, usize> = sessions.iter().copied().zip(0..).collect();
                places.sort_by_key(|&place| ranks[&(self.texts[place].session as usize)]);
                places
            }
        };
        let mut hits = Vec::new();
        for place in places {
            let (session, id) = (self.texts[place].session as usize, self.texts[place].id);
            let place = match locations.remove(&place) {
                Some(location) => location,
                None => self.reread(place, &read(id)?),
            };
            hits.push(RankedText { session, id, place });
        }
        Ok(hits)
    }

    fn sort(&self, sessions: &mut [usize]) {
        let mut scored = Vec::from_iter(sessions.iter().map(|&it| (self.session_score(it), it)));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for (session, (_, sorted)) in sessions.iter_mut().zip(scored) {
            *session = sorted;
        }
    }

    /// The places of a session's hits, best first. Ties go to the later text.
    fn hits_of(&self, session: usize) -> Vec<usize> {
        let places = self.sessions[session].texts.clone().rev();
        let places = places.filter(|&place| self.texts[place].is_hit());
        best_first(places.map(|place| (self.texts[place].rank(), place)))
    }

    /// The best hits of each session in turn, without those that match far less than its best.
    fn few_of_each(&self, sessions: &[usize], each: usize, limit: usize) -> Vec<usize> {
        let (mut places, mut shown) = (Vec::new(), HashSet::new());
        for &session in sessions {
            if places.len() >= limit {
                break;
            }
            let hits = self.hits_of(session);
            let enough = self.texts[hits[0]].points / 2;
            let good = hits.into_iter().filter(|&place| self.texts[place].points >= enough);
            let new = good.filter(|&place| shown.insert(self.texts[place].id));
            places.extend(new.take(each));
        }
        places.truncate(limit);
        places
    }

    /// Adds the best other hits of the sessions, up to `limit` in all.
    fn fill(&self, mut places: Vec<usize>, sessions: &[usize], limit: usize) -> Vec<usize> {
        let mut shown: HashSet<u32> = places.iter().map(|&place| self.texts[place].id).collect();
        let room = limit - places.len();
        if room > 0 {
            let hits = sessions.iter().flat_map(|&session| {
                let base = self.sessions[session].base_score();
                self.hits_of(session).into_iter().map(move |it| (base + self.texts[it].rank(), it))
            });
            let new = best_first(hits).into_iter().filter(|&it| shown.insert(self.texts[it].id));
            places.extend(new.take(room));
        }
        places
    }
}

fn best_first(scored: impl Iterator<Item = (f32, usize)>) -> Vec<usize> {
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, place)| place).collect()
}
