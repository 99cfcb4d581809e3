//! Searches by words, through the index.

use piton_core::search::{Grouping, MatchLocation, RankedText, Ranking};
use piton_text::words::Stem;
use rusqlite::params;
use rusqlite::types::Value;

use super::catalog::is_catalogued;
use super::grep::SMALL_CACHE;
use super::{Archive, ArchivedEntry, Filter, Meaning};
use crate::Result;

/// An entry that matches a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub entry: ArchivedEntry,
    /// Where the entry's text matches.
    pub place: MatchLocation,
}

/// What to look for, and how to order the hits.
pub struct WordQuery<'a> {
    pub words: &'a str,
    pub grouping: Grouping,
}

impl Archive {
    /// The best entries for some words, whichever sessions they are in. Hidden ones are left out.
    pub fn best_entries(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        let query = WordQuery { words, grouping: Grouping::None };
        self.search(&query, || None, &Filter { omits_hidden: true, ..filter.clone() }, limit)
    }

    /// The hits for a query. Of a session's entries with the same text, the newest stands for all.
    ///
    /// `meaning` gives the query's embedding, if there is one. It is called after the words are weighed,
    /// so that another thread can be making it meanwhile.
    pub fn search(
        &self,
        query: &WordQuery<'_>,
        meaning: impl FnOnce() -> Option<Meaning>,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        self.database.tune(SMALL_CACHE)?;
        if is_catalogued(filter) && filter.session.is_none() {
            self.update_catalogs(filter.project.as_deref())?;
        }
        self.database.snapshot(|| {
            let listings = self.listings(filter)?;
            let mut ranking = Ranking::new(query.words, &listings.texts);
            let bounds = ranking.id_bounds();
            ranking.add_words(query.words, |stems| {
                stems.iter().map(|stem| self.texts_with(stem, bounds)).collect()
            })?;
            if let Some(meaning) = &meaning() {
                self.compare_meanings(meaning, &mut ranking)?;
            }
            let mut hits = Vec::new();
            let texts = ranking.hits(query.grouping, limit, |id| self.unpack(id.into()))?;
            for RankedText { session, id, place } in texts {
                let entry = self.newest_with(id, &listings.names[session], filter)?;
                hits.extend(entry.map(|entry| Hit { entry, place }));
            }
            Ok(hits)
        })
    }

    /// The ids of the texts that have a stem, between two ids.
    fn texts_with(&self, stem: &Stem, (first, last): (u32, u32)) -> Result<Vec<u32>> {
        let sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?";
        self.database.rows(sql, params![format!("\"{stem}\""), first, last], |row| row.get(0))
    }

    fn newest_with(
        &self,
        text: u32,
        session: &str,
        filter: &Filter,
    ) -> Result<Option<ArchivedEntry>> {
        let (condition, mut values) = filter.sql();
        values.extend([Value::from(session.to_owned()), text.into()]);
        let condition = format!(
            "e.id = (SELECT e.id FROM entries e INDEXED BY entries_by_original CROSS JOIN sessions s ON s.id = e.session
                 WHERE {condition} AND s.name = ? AND e.original = ? ORDER BY s.agent <> '', e.at DESC, e.id DESC)"
        );
        Ok(self.select(&condition, values)?.pop())
    }
}
