//! Finds and reads entries of the team's history. The server finds candidates, and they are ranked
//! here as the archive's own are. A filter's session may be the start of a name.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use piton_core::history::{Role, Tool};
use piton_core::search::Query;
use piton_core::{Address, Id};
use piton_store::{ArchiveWindow, ArchivedEntry, Filter, Hit};
use tokio_postgres::Row;

use crate::connection::{SqlParam, address_in, text_in};
use crate::{Result, Team, label};

/// Of the texts with one term, or with all, only this many are candidates.
const MAX_PER_TERM: usize = 1000;
/// How many candidates beyond the limit are fetched and scored on their text.
const EXTRA_SCORED_CANDIDATES: usize = 40;

pub(crate) const ENTRY_COLUMNS: &str =
    "e.address, e.session, e.agent, e.project, e.role, e.at, e.tool, e.paths, e.is_error, e.id";
/// SQL condition: the entry `e` has the text `o`.
pub(crate) const HAS_TEXT: &str = "e.address = o.address AND e.project = o.project";

/// An entry with its text.
#[derive(Clone, Debug)]
pub struct Found {
    pub entry: ArchivedEntry,
    pub text: String,
    id: i64,
}

pub(crate) struct Conditions<'a> {
    project: Option<&'a str>,
    session: Option<String>,
    roles: Vec<&'static str>,
    tool: Option<String>,
    path: Option<&'a [u8]>,
    filter: &'a Filter,
}

impl<'a> Conditions<'a> {
    pub fn of(filter: &'a Filter) -> Self {
        let is_wanted = |role: &Role| {
            filter.roles.contains(role) || (filter.roles.is_empty() && role.is_history())
        };
        Self {
            project: filter.project.as_deref(),
            session: filter.session.as_deref().map(label),
            roles: Role::ALL.into_iter().filter(is_wanted).map(Role::name).collect(),
            tool: filter.tool.as_deref().map(label),
            path: filter.path.as_deref().map(str::as_bytes),
            filter,
        }
    }

    /// An SQL condition on an entry `e`, for all but its project.
    pub fn sql(&self) -> String {
        let hiding = if self.filter.omits_hidden { " AND NOT e.is_hidden" } else { "" };
        format!("piton.passes(e, $2, $3, $4, $5, $6, $7){hiding}")
    }

    /// The project as `$1`, the values of [`Self::sql`] as `$2` to `$7`, and then `more`.
    pub fn and<'v>(&'v self, more: &[&'v dyn SqlParam]) -> Vec<&'v dyn SqlParam> {
        let Self { project, session, roles, tool, path, filter } = self;
        [
            &[project as &dyn SqlParam, session, roles, tool, path, &filter.since, &filter.until],
            more,
        ]
        .concat()
    }
}

impl Team {
    /// The best entries for some words. Of entries with the same text, the newest stands for all.
    pub fn search(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        let mut query = Query::new(words);
        let conditions = Conditions::of(filter);
        let mut candidates = self.candidates(&mut query, &conditions)?;
        candidates.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let ids = Vec::from_iter(candidates.iter().map(|&(id, _)| id));
        let count = EXTRA_SCORED_CANDIDATES.saturating_add(limit).min(ids.len()) as i64;
        // Candidates are tried in order, since some are in hidden entries only.
        let sql = format!(
            "SELECT {ENTRY_COLUMNS}, e.text FROM unnest($8) WITH ORDINALITY AS candidate (id, place), LATERAL (
                 SELECT e.*, o.text FROM piton.originals o JOIN piton.entries e ON {HAS_TEXT}
                 WHERE o.id = candidate.id AND ($1 IS NULL OR o.project = $1) AND {} ORDER BY e.at DESC LIMIT 1
             ) e ORDER BY candidate.place LIMIT $9",
            conditions.sql()
        );
        let found = self.found(&sql, &conditions.and(&[&ids, &count]))?;
        let mean = found.iter().map(|it| it.text.len() as f64).sum::<f64>() / found.len() as f64;
        let mut scored = Vec::from_iter(found.into_iter().map(|Found { entry, text, .. }| {
            let (score, place) = query.score(&text, text.len() as f64 / mean);
            (score, Hit { entry, place })
        }));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.entry.at.cmp(&a.1.entry.at)));
        Ok(scored.into_iter().take(limit).map(|(_, hit)| hit).collect())
    }

    /// Texts that have any of the terms, each with the sum of their weights.
    fn candidates(
        &self,
        query: &mut Query,
        conditions: &Conditions<'_>,
    ) -> Result<Vec<(i64, f64)>> {
        let mut queries = Vec::from_iter(query.terms.iter().map(|term| format!("'{term}'")));
        let count = queries.len();
        // The texts with all terms may be beyond the end of each term's own list.
        if count > 1 {
            queries.push(queries.join(" & "));
        }
        let is_filtered =
            Filter { project: None, omits_hidden: false, ..conditions.filter.clone() }
                != Filter::default();
        let sql =
            "SELECT query, original FROM piton.matches($8, $9, $1, $2, $3, $4, $5, $6, $7, $10)";
        let mut lists = vec![Vec::<i64>::new(); count + 1];
        for row in
            self.query(sql, &conditions.and(&[&queries, &(MAX_PER_TERM as i64), &is_filtered]))?
        {
            lists[row.try_get::<_, i64>(0)? as usize - 1].push(row.try_get(1)?);
        }
        let all =
            lists.iter().flatten().max().map_or(1.0, |&last| last as f64).max(MAX_PER_TERM as f64);
        let mut scores = HashMap::new();
        let mut total = 0.0;
        for (index, ids) in lists[..count].iter().enumerate() {
            // The index gives ids roughly in order, so a list that was cut short tells how dense its term is.
            let reach = match ids.iter().max() {
                Some(&id) if ids.len() == MAX_PER_TERM => id as f64,
                _ => all,
            };
            let weight = query.weigh(index, all * ids.len() as f64 / reach, all);
            for &id in ids {
                *scores.entry(id).or_default() += weight;
            }
            total += weight;
        }
        scores.extend(lists[count].iter().map(|&id| (id, total)));
        Ok(scores.into_iter().collect())
    }

    /// An entry for each text with a reference in the range, and at most two.
    pub fn find(
        &self,
        references: &RangeInclusive<Id>,
        project: Option<&str>,
    ) -> Result<Vec<Found>> {
        let addresses = Address::behind(references);
        let sql = format!(
            "SELECT DISTINCT ON (e.address) {ENTRY_COLUMNS}, o.text FROM piton.entries e JOIN piton.originals o USING (address, project)
             WHERE (e.address BETWEEN $2 AND $3 OR e.reference BETWEEN $4 AND $5) AND ($1 IS NULL OR e.project = $1)
             ORDER BY e.address, e.id LIMIT 2"
        );
        let [first, last] = [references.start(), references.end()].map(|&id| i64::from(id));
        self.found(&sql, &[&project, &addresses.start().0, &addresses.end().0, &first, &last])
    }

    /// Up to `count` entries before the given one, and up to `count` after it.
    pub fn around(&self, Found { entry, id, .. }: &Found, count: u32) -> Result<[Vec<Found>; 2]> {
        let side = |test: &str, order: &str| {
            let sql = format!(
                "SELECT {ENTRY_COLUMNS}, o.text FROM piton.entries e JOIN piton.originals o USING (address, project)
                 WHERE e.project = $1 AND e.session = $2 AND e.agent = $3 AND e.role NOT IN ('index', 'aside')
                     AND (e.at, e.id) {test} ($4, $5) ORDER BY e.at {order}, e.id {order} LIMIT $6"
            );
            self.found(
                &sql,
                &[&entry.project, &entry.session, &entry.agent, &entry.at, id, &i64::from(count)],
            )
        };
        Ok([side("<", "DESC")?.into_iter().rev().collect(), side(">", "ASC")?])
    }

    /// Up to two names of sessions that start with some characters, the shorter first.
    pub fn sessions_named(&self, start: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT session FROM piton.entries WHERE starts_with(session, $1) ORDER BY 1 LIMIT 2";
        self.query(sql, &[&label(start)])?.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    pub(crate) fn found(&self, sql: &str, values: &[&dyn SqlParam]) -> Result<Vec<Found>> {
        let read = |row: &Row| {
            Ok(Found { entry: entry_in(row)?, id: row.try_get(9)?, text: text_in(row, 10)? })
        };
        self.query(sql, values)?.iter().map(read).collect()
    }
}

fn entry_in(row: &Row) -> Result<ArchivedEntry> {
    let window = ArchiveWindow {
        session: row.try_get(1)?,
        agent: row.try_get(2)?,
        project: row.try_get(3)?,
    };
    let role = Role::from_name(row.try_get(4)?).unwrap_or(Role::Record);
    let mut entry = ArchivedEntry::elsewhere(address_in(row, 0)?, window, role, row.try_get(5)?);
    entry.tool = Tool { name: row.try_get(6)?, paths: text_in(row, 7)? };
    entry.is_error = row.try_get(8)?;
    Ok(entry)
}
