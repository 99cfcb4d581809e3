//! Takes things out of the archive, and out of its file.

use std::collections::BTreeSet;

use piton_core::Address;

use super::{Archive, sheets};
use crate::{Micros, Result};

/// What was taken out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Erased {
    /// How many entries of the history.
    pub entries: usize,
    /// The sessions that had them.
    pub sessions: Vec<String>,
    /// Their projects.
    pub projects: BTreeSet<String>,
    /// The texts that were picked out, as opposed to those of a whole session.
    pub texts: Vec<Address>,
}

const BLANK: &str = "UPDATE entries SET original = NULL, reference = NULL, tool = '', paths = ''";

impl Archive {
    /// Forgets a session's entries. Like all that is forgotten, they are not archived again.
    pub fn forget_session(&self, name: &str) -> Result<Erased> {
        self.forget("session IN (SELECT id FROM sessions WHERE name = ?)", name)
    }

    /// Forgets a text, in every session that has it.
    pub fn forget_text(&self, address: Address) -> Result<Erased> {
        let erased =
            self.forget("original IN (SELECT id FROM originals WHERE address = ?)", address.0)?;
        Ok(Erased { texts: vec![address], ..erased })
    }

    /// Forgets every entry with a text or a path that matches. A dry run only counts.
    pub fn forget_matching(&self, matches: impl Fn(&str) -> bool, is_dry: bool) -> Result<Erased> {
        let (mut ids, mut texts) = (Vec::new(), Vec::new());
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, Address(row.get(1)?)));
        for (original, address) in
            self.database.rows("SELECT id, address FROM originals", [], read)?
        {
            if matches(&self.unpack(original)?) {
                texts.push(address);
                ids.extend(self.database.rows(
                    "SELECT id FROM entries WHERE original = ?",
                    [original],
                    |row| row.get::<_, i64>(0),
                )?);
            }
        }
        let named =
            self.database.rows("SELECT id, paths FROM entries WHERE paths != ''", [], |row| {
                Ok(matches(row.get_ref(1)?.as_str()?).then_some(row.get::<_, i64>(0)?))
            })?;
        ids.extend(named.into_iter().flatten());
        let (condition, ids) = (
            "entries.id IN (SELECT value FROM json_each(?))",
            serde_json::Value::from(ids).to_string(),
        );
        let erased =
            if is_dry { self.tally(condition, &ids) } else { self.forget(condition, &ids) };
        Ok(Erased { texts, ..erased? })
    }

    fn tally(&self, condition: &str, value: impl rusqlite::ToSql) -> Result<Erased> {
        let sql = format!(
            "SELECT (SELECT name FROM sessions WHERE id = session) AS name, sum(role NOT IN ('index', 'aside')),
                 (SELECT project FROM sessions WHERE id = session)
             FROM entries WHERE original NOT NULL AND {condition} GROUP BY name"
        );
        let counts = self.database.rows(&sql, [value], |row| {
            Ok((row.get::<_, String>(0)?, row.get::<_, u32>(1)? as usize, row.get::<_, String>(2)?))
        })?;
        Ok(Erased {
            entries: counts.iter().map(|it| it.1).sum(),
            projects: counts.iter().map(|it| it.2.clone()).collect(),
            sessions: counts.into_iter().map(|it| it.0).collect(),
            texts: Vec::new(),
        })
    }

    pub(super) fn forget(&self, condition: &str, value: impl rusqlite::ToSql) -> Result<Erased> {
        self.database.change(|| {
            self.database.lock()?;
            let erased = self.tally(condition, &value)?;
            // A digest's list quotes the start of other entries, and a result bears its call's paths.
            let touched =
                format!("SELECT session FROM entries WHERE original NOT NULL AND {condition}");
            self.database.write(
                &format!("{BLANK} WHERE role IN ('index', 'aside') AND session IN ({touched})"),
                [&value],
            )?;
            let calls =
                format!("SELECT session, call FROM entries WHERE role = 'call' AND {condition}");
            self.database.write(
                &format!("UPDATE entries SET paths = '' WHERE (session, call) IN ({calls})"),
                [&value],
            )?;
            self.database.write(&format!("{BLANK} WHERE {condition}"), [&value])?;
            self.drop_unused().map(|()| erased)
        })
    }

    /// Removes the sessions that were last active before a time, and then the oldest others until
    /// the archive has at most `size` bytes. An import can bring them back.
    pub fn collect(&self, before: Option<Micros>, size: Option<u64>) -> Result<Erased> {
        let (mut erased, mut left) = (Erased::default(), self.sessions(None)?);
        let mut due = left
            .iter()
            .filter(|session| before.is_some_and(|before| session.active_at < before))
            .count();
        loop {
            self.database.change(|| {
                for session in left.drain(left.len() - due..) {
                    let own = "session IN (SELECT id FROM sessions WHERE name = ?)";
                    erased.entries += self.tally(own, &session.name)?.entries;
                    self.database.write(
                        &format!("DELETE FROM entries WHERE original NOT NULL AND {own}"),
                        [&session.name],
                    )?;
                    self.database
                        .write(&format!("DELETE FROM sources WHERE {own}"), [&session.name])?;
                    // The ids of deleted entries are given out again.
                    let sql = "UPDATE sessions SET last_entry = 0, last_shared = 0 WHERE name = ?";
                    self.database.write(sql, [&session.name])?;
                    erased.sessions.push(session.name);
                }
                self.drop_unused()
            })?;
            self.scrub()?;
            let now = self.size()?;
            let Some(size) = size.filter(|&size| now > size && !left.is_empty()) else {
                return Ok(erased);
            };
            due = self.oldest_holding(&left, 1.0 - size as f64 / now as f64)?;
        }
    }

    /// How many of the last of some sessions hold about a share of their bytes; at least one.
    fn oldest_holding(&self, sessions: &[super::SessionSummary], share: f64) -> Result<usize> {
        let sql =
            "SELECT total(length(packed) + 200) FROM sessions s JOIN entries e ON e.session = s.id
                   JOIN originals o ON o.id = e.original WHERE name = ?";
        let size = |session: &super::SessionSummary| {
            Ok(self.database.row(sql, [&session.name], |row| row.get(0))?.unwrap_or(0.0))
        };
        let sizes = sessions.iter().rev().map(size).collect::<Result<Vec<f64>>>()?;
        let mut wanted = share * sizes.iter().sum::<f64>();
        Ok(sizes
            .iter()
            .take_while(|&size| {
                wanted -= size;
                wanted > 0.0
            })
            .count()
            .max(1))
    }

    fn drop_unused(&self) -> Result<()> {
        let sql = "DELETE FROM originals WHERE NOT EXISTS (SELECT 1 FROM entries WHERE original = originals.id) RETURNING id";
        let mut indexed = sheets::Changes::new();
        self.database.lock()?;
        for id in self.database.rows(sql, [], |row| row.get(0))? {
            indexed.extend(self.sketch_size(id)?.map(|_| (id, None)));
        }
        self.change_sketches(&indexed)?;
        let mut ids = indexed.keys();
        ids.try_for_each(|id| {
            self.database.write("DELETE FROM words WHERE rowid = ?", [id]).map(drop)
        })
    }

    /// Rewrites the file, so that nothing deleted is left in it.
    pub fn scrub(&self) -> Result<()> {
        self.database
            .change(|| self.database.write("INSERT INTO words (words) VALUES ('optimize')", []))?;
        self.database.scrub()
    }
}
