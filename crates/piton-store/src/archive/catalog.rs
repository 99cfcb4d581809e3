//! Lists the texts of sessions for a search by words, which weighs every one of them. Reading that
//! many entries would take long, so each context window's list is also kept as one row: its catalog.

use piton_core::history::Role;
use piton_core::search::ListedText;
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params, params_from_iter};

use super::{Archive, Filter};
use crate::{Error, Result};

/// A text in a catalog: its id, its compressed size, both little-endian, and its role's number.
const ITEM_LEN: usize = 7;
const ITEM_COLUMNS: &str = "e.original, min(length(o.packed), 65535), e.role";
/// The latest sessions come first, each with its subagents.
const ORDER: &str = "max(s.active_at) OVER (PARTITION BY s.name) DESC, s.name, s.agent";

/// The sessions that pass a filter, the latest first.
#[derive(Default)]
pub(super) struct Listings {
    pub names: Vec<String>,
    pub texts: Vec<Vec<ListedText>>,
}

impl Listings {
    fn add(&mut self, session: &str, is_subagents: bool, catalog: &[u8]) {
        if self.names.last().is_none_or(|last| last != session) {
            self.names.push(session.to_owned());
            self.texts.push(Vec::new());
        }
        let listed = catalog.as_chunks::<ITEM_LEN>().0.iter().map(|&[a, b, c, d, e, f, role]| {
            let role = Role::ALL.get(usize::from(role)).copied().unwrap_or(Role::Record);
            let (id, size) = (u32::from_le_bytes([a, b, c, d]), u16::from_le_bytes([e, f]));
            ListedText { id, role, is_subagents, size }
        });
        if let Some(texts) = self.texts.last_mut() {
            texts.extend(listed);
        }
    }
}

impl Archive {
    pub(super) fn listings(&self, filter: &Filter) -> Result<Listings> {
        let sql = format!(
            "SELECT s.id, s.name, s.agent <> '', c.texts FROM sessions s LEFT JOIN catalogs c ON c.session = s.id
             WHERE coalesce(s.project = ?, 1) AND coalesce(s.name = ?, 1) ORDER BY {ORDER}"
        );
        let (has_catalog, mut listings) = (is_catalogued(filter), Listings::default());
        self.database.visit(&sql, [&filter.project, &filter.session], |row| {
            let (name, is_subagents) = (row.get::<_, String>(1)?, row.get(2)?);
            match row.get_ref(3)?.as_blob() {
                Ok(catalog) if has_catalog => listings.add(&name, is_subagents, catalog),
                _ => listings.add(&name, is_subagents, &self.catalog_of(row.get(0)?, filter)?),
            }
            Ok(true)
        })?;
        Ok(listings)
    }

    /// Makes the catalogs that are missing, of one project or of all. A search is only slower without
    /// them, so an archive that is busy or full is left as it is.
    pub fn update_catalogs(&self, project: Option<&str>) -> Result<()> {
        let database = &self.database;
        let sql = "SELECT id FROM sessions s WHERE coalesce(project = ?, 1)
                   AND NOT EXISTS (SELECT 1 FROM catalogs WHERE session = s.id)";
        let windows: Vec<i64> = database.rows(sql, [project], |row| row.get(0))?;
        let filter = Filter { omits_hidden: true, ..Filter::default() };
        let updated = database.change(|| {
            for window in windows {
                database.lock()?;
                let catalog = self.catalog_of(window, &filter)?;
                database.write("REPLACE INTO catalogs VALUES (?, ?)", params![window, catalog])?;
            }
            Ok(())
        });
        match updated {
            Err(Error::Full | Error::Locked | Error::ReadOnly) => Ok(()),
            other => other,
        }
    }

    fn catalog_of(&self, window: i64, filter: &Filter) -> Result<Vec<u8>> {
        let (condition, mut values) = filter.sql();
        values.push(window.into());
        let sql = format!(
            "SELECT {ITEM_COLUMNS} FROM sessions s CROSS JOIN entries e ON e.session = s.id
             CROSS JOIN originals o ON o.id = e.original WHERE {condition} AND s.id = ? ORDER BY e.at, e.id"
        );
        Ok(self.database.rows(&sql, params_from_iter(values), item_in)?.concat())
    }
}

/// Whether a filter takes from each window just what its catalog lists.
pub(super) fn is_catalogued(filter: &Filter) -> bool {
    let of_entries = Filter { project: None, session: None, ..filter.clone() };
    of_entries == Filter { omits_hidden: true, ..Filter::default() }
}

fn item_in(row: &Row<'_>) -> rusqlite::Result<[u8; ITEM_LEN]> {
    let [a, b, c, d] = row.get::<_, u32>(0)?.to_le_bytes();
    let [e, f] = row.get::<_, u16>(1)?.to_le_bytes();
    let role = Role::from_name(row.get_ref(2)?.as_str()?).ok_or(FromSqlError::InvalidType)?;
    Ok([a, b, c, d, e, f, role as u8])
}
