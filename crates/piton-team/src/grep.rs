//! Searches the team's history for a pattern. The server tries a literal one, and any other is tried
//! here.

use piton_core::Address;
use piton_core::search::Pattern;
use piton_store::{Filter, Hit};

use crate::connection::{address_in, text_in};
use crate::search::{Conditions, ENTRY_COLUMNS, HAS_TEXT};
use crate::{Found, Result, Team};

/// The most texts that one query tries on the server, and the most that one sends here.
const SERVER_STRIDE: i64 = 100_000;
const CLIENT_STRIDE: i64 = 5000;
/// A search reads this many entries first, since the newest may be enough.
const FIRST_STRIDE: i64 = 1000;

impl Team {
    /// The newest entries that match, newest first.
    pub fn grep(&self, pattern: &Pattern, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
        let conditions = Conditions::of(filter);
        let [first, last] = literals_of(pattern);
        let max_stride = if first.is_some() { SERVER_STRIDE } else { CLIENT_STRIDE };
        let passes = conditions.sql();
        let is_left =
            format!("($1 IS NULL OR e.project = $1) AND {passes} AND (e.at, e.id) < ($8, $9)");
        let order = "ORDER BY e.at DESC, e.id DESC";
        let stride_end = format!(
            "SELECT e.at, e.id FROM piton.entries e WHERE {is_left} {order} OFFSET $10 LIMIT 1"
        );
        let candidates = format!(
            "SELECT {ENTRY_COLUMNS}, o.text FROM piton.entries e JOIN piton.originals o ON {HAS_TEXT}
             WHERE {is_left} AND (e.at, e.id) >= ($10, $11)
             AND ($12 IS NULL OR position($12 IN o.text) > 0 OR $13 != $12 AND position($13 IN o.text) > 0) {order}"
        );
        let mut hits = Vec::new();
        let (mut start, mut stride) = ([i64::MAX; 2], FIRST_STRIDE);
        while hits.len() < limit && start != [i64::MIN; 2] {
            let [at, id] = &start;
            let end = match self.query(&stride_end, &conditions.and(&[at, id, &stride]))?.pop() {
                Some(row) => [row.try_get(0)?, row.try_get(1)?],
                None => [i64::MIN; 2],
            };
            let values = conditions.and(&[at, id, &end[0], &end[1], &first, &last]);
            for Found { entry, text, .. } in self.found(&candidates, &values)? {
                hits.extend(pattern.find(&text).map(|place| Hit { entry, place }));
            }
            (start, stride) = (end, max_stride.min(4 * stride));
        }
        hits.truncate(limit);
        Ok(hits)
    }

    /// Calls `visit` with each text that may match, the last stored first, until it returns false.
    /// Without a pattern, that is every text.
    pub(crate) fn scan(
        &self,
        pattern: Option<&Pattern>,
        project: Option<&str>,
        mut visit: impl FnMut(i64, Address, &str) -> Result<bool>,
    ) -> Result<()> {
        let [first, last] = pattern.map_or([None; 2], literals_of);
        let stride = if first.is_some() { SERVER_STRIDE } else { CLIENT_STRIDE };
        let sql = "SELECT id, address, text FROM piton.originals WHERE id < $2 AND id >= $2 - $3 AND ($1 IS NULL OR project = $1)
                       AND ($4 IS NULL OR position($4 IN text) > 0 OR $5 != $4 AND position($5 IN text) > 0) ORDER BY id DESC";
        let next = "SELECT id + 1 FROM piton.originals WHERE id < $1 ORDER BY id DESC LIMIT 1";
        let mut end = i64::MAX;
        while let Some(start) = self.one::<i64>(next, &[&end])? {
            for row in self.query(sql, &[&project, &start, &stride, &first, &last])? {
                if !visit(row.try_get(0)?, address_in(&row, 1)?, &text_in(&row, 2)?)? {
                    return Ok(());
                }
            }
            end = start - stride;
        }
        Ok(())
    }
}

/// An exact text as it is and as JSON has it, or nothing for a regular expression.
fn literals_of(pattern: &Pattern) -> [Option<&[u8]>; 2] {
    let literals = pattern.literals();
    [literals.first(), literals.last()].map(|it| it.map(String::as_bytes))
}
