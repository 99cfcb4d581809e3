//! Lists sessions and entries, and unpacks texts.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use piton_core::history::{Role, Tool};
use piton_core::{Address, Id};
use rusqlite::types::{FromSqlError, Value};
use rusqlite::{Row, params_from_iter};
use zstd::bulk::Decompressor;

use super::{Archive, ArchivedEntry};
use crate::{Error, Micros, Result};

const SELECT: &str = "SELECT e.id, e.session, e.original, e.reference, o.address, s.name, s.agent, s.project, e.role, e.at,
    e.tool, e.paths, e.call, e.is_error FROM entries e JOIN sessions s ON s.id = e.session JOIN originals o ON o.id = e.original";

/// Selects archive entries. The default selects the whole history.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Only entries of this project.
    pub project: Option<String>,
    /// Only entries of this session and its subagents.
    pub session: Option<String>,
    /// Only entries with one of these roles. Empty means every role that is part of the history.
    pub roles: Vec<Role>,
    /// Only this tool's calls and results. The name is compared without regard to case.
    pub tool: Option<String>,
    /// Only calls that name a path containing this string, and their results.
    pub path: Option<String>,
    /// Only entries from this time on.
    pub since: Option<Micros>,
    /// Only entries before this time.
    pub until: Option<Micros>,
    /// Leaves out a host's bookkeeping, and Piton's own briefs and searches.
    pub omits_hidden: bool,
}

/// A session, with its subagents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionSummary {
    pub name: String,
    pub project: String,
    /// The time of its last entry.
    pub active_at: Micros,
}

impl Filter {
    /// An SQL condition on an entry `e` of a session `s`, and the values for its placeholders.
    pub(super) fn sql(&self) -> (String, Vec<Value>) {
        let names =
            Vec::from_iter(self.roles.iter().map(|role| format!("'{}'", role.name()))).join(", ");
        let mut sql = if names.is_empty() {
            "e.role NOT IN ('index', 'aside')".into()
        } else {
            format!("e.role IN ({names})")
        };
        if self.omits_hidden {
            sql.push_str(" AND NOT e.is_hidden");
        }
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let mut values = Vec::new();
        for (condition, value) in [
            ("s.project = ?", text(&self.project)),
            ("s.name = ?", text(&self.session)),
            ("e.tool = ? COLLATE NOCASE", text(&self.tool)),
            ("instr(e.paths, ?)", text(&self.path)),
            ("e.at >= ?", self.since.map(Value::from)),
            ("e.at < ?", self.until.map(Value::from)),
        ] {
            if let Some(value) = value {
                sql.push_str(" AND ");
                sql.push_str(condition);
                values.push(value);
            }
        }
        (sql, values)
    }
}

impl Archive {
    /// The sessions of a project or of all, the latest first.
    pub fn sessions(&self, project: Option<&str>) -> Result<Vec<SessionSummary>> {
        let sql = "SELECT name, project, max(active_at) AS last FROM sessions s WHERE (?1 IS NULL OR project = ?1)
                   AND EXISTS (SELECT 1 FROM entries WHERE session = s.id AND original NOT NULL) GROUP BY name ORDER BY last DESC, name";
        self.database.rows(sql, [project], |row| {
            Ok(SessionSummary { name: row.get(0)?, project: row.get(1)?, active_at: row.get(2)? })
        })
    }

    pub(crate) fn project_of(&self, session: &str) -> Result<Option<String>> {
        self.database
            .row("SELECT project FROM sessions WHERE name = ?", [session], |row| row.get(0))
    }

    /// The transcripts that a session and its subagents were last read from. They may be gone.
    pub fn transcripts_of(&self, session: &str) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM sources JOIN sessions ON id = session WHERE name = ? ORDER BY agent, path";
        self.database.rows(sql, [session], |row| Ok(row.get::<_, String>(0)?.into()))
    }

    /// How many entries and subagents a session has, and its first prompt.
    pub fn extent(&self, session: &str) -> Result<(u32, u32, Option<ArchivedEntry>)> {
        let sql = "SELECT count(*), count(DISTINCT nullif(agent, '')) FROM sessions s JOIN entries e ON e.session = s.id
                   WHERE name = ? AND original NOT NULL AND role NOT IN ('index', 'aside')";
        let (entries, agents) = self
            .database
            .row(sql, [session], |row| Ok((row.get(0)?, row.get(1)?)))?
            .unwrap_or_default();
        let first = self.select(
            "s.name = ? AND e.role = 'user' ORDER BY s.agent, e.at, e.id LIMIT 1",
            [session.to_owned().into()],
        )?;
        Ok((entries, agents, first.into_iter().next()))
    }

    /// The entries that pass a filter: oldest first, a context window at a time.
    pub fn entries(&self, filter: &Filter) -> Result<Vec<ArchivedEntry>> {
        let (condition, values) = filter.sql();
        let order = if filter.session.is_some() { "s.agent" } else { "s.active_at, s.id" };
        self.select(&format!("{condition} ORDER BY {order}, e.at, e.id"), values)
    }

    /// The entries with a reference in the range, one for each reference.
    pub fn find(
        &self,
        references: &RangeInclusive<Id>,
        project: Option<&str>,
    ) -> Result<Vec<ArchivedEntry>> {
        let scope = Value::from(project.map(str::to_owned));
        let addresses = Address::behind(references);
        let values =
            [addresses.start().0.to_vec().into(), addresses.end().0.to_vec().into(), scope.clone()];
        // Any entry with the text answers to the text's own reference.
        let mut found = self.select(
            "e.id IN (SELECT (
                     SELECT e.id FROM entries e CROSS JOIN sessions s ON s.id = e.session
                     WHERE e.original = o.id AND (?3 IS NULL OR project = ?3) ORDER BY e.id LIMIT 1
                 ) AS first FROM originals o WHERE address BETWEEN ?1 AND ?2 AND first NOT NULL LIMIT 2)",
            values,
        )?;
        let values =
            [i64::from(*references.start()).into(), i64::from(*references.end()).into(), scope];
        found.extend(self.select(
            "e.reference BETWEEN ?1 AND ?2 AND (?3 IS NULL OR s.project = ?3) LIMIT 2",
            values,
        )?);
        found.dedup();
        Ok(found)
    }

    /// Returns `entry` with up to `count` entries before it and after it.
    pub fn around(&self, entry: &ArchivedEntry, count: u32) -> Result<Vec<ArchivedEntry>> {
        let side = |test: &str, order: &str| {
            let condition = format!(
                "e.session = ? AND e.role NOT IN ('index', 'aside') AND (e.at, e.id) {test} (?, ?) ORDER BY e.at {order}, e.id {order} LIMIT ?"
            );
            self.select(
                &condition,
                [entry.window, entry.at, entry.id, count.into()].map(Value::from),
            )
        };
        let mut entries = side("<", "DESC")?;
        entries.reverse();
        entries.push(entry.clone());
        entries.extend(side(">", "ASC")?);
        Ok(entries)
    }

    /// An entry's text.
    pub fn text(&self, entry: &ArchivedEntry) -> Result<String> {
        self.unpack(entry.original)
    }

    pub(super) fn unpack(&self, original: i64) -> Result<String> {
        let text =
            self.database.row("SELECT packed FROM originals WHERE id = ?", [original], |row| {
                Ok(decompress(row.get_ref(0)?.as_blob()?))
            })?;
        text.unwrap_or(Err(Error::Damaged))
    }

    /// The entry with an id, if it meets a condition of [`Filter::sql`].
    pub(super) fn entry_if(
        &self,
        id: i64,
        (condition, values): &(String, Vec<Value>),
    ) -> Result<Option<ArchivedEntry>> {
        let values = values.iter().cloned().chain([id.into()]);
        Ok(self.select(&format!("{condition} AND e.id = ?"), values)?.pop())
    }

    pub(super) fn select(
        &self,
        condition: &str,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<Vec<ArchivedEntry>> {
        self.database.rows(&format!("{SELECT} WHERE {condition}"), params_from_iter(values), read)
    }
}

pub(super) fn decompress(packed: &[u8]) -> Result<String> {
    thread_local!(static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default());
    let length = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
    let length = length.and_then(|length| u32::try_from(length).ok()).ok_or(Error::Damaged)?;
    let bytes = DECOMPRESSOR.with_borrow_mut(|it| it.decompress(packed, length as usize));
    // The standard library is slow to check a text with many characters outside ASCII.
    let text = bytes.as_deref().ok().and_then(|bytes| simdutf8::basic::from_utf8(bytes).ok());
    text.map(str::to_owned).ok_or(Error::Damaged)
}

fn read(row: &Row<'_>) -> rusqlite::Result<ArchivedEntry> {
    Ok(ArchivedEntry {
        id: row.get(0)?,
        window: row.get(1)?,
        original: row.get(2)?,
        reference: row.get::<_, Option<i64>>(3)?.map_or(Address(row.get(4)?).reference(), Id::from),
        address: Address(row.get(4)?),
        session: row.get(5)?,
        agent: row.get(6)?,
        project: row.get(7)?,
        role: Role::from_name(row.get_ref(8)?.as_str()?).ok_or(FromSqlError::InvalidType)?,
        at: row.get(9)?,
        tool: Tool { name: row.get(10)?, paths: row.get(11)? },
        call: row.get::<_, i64>(12)?.cast_unsigned(),
        is_error: row.get(13)?,
    })
}
