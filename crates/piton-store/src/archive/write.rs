//! Adds entries. Adding one again changes nothing.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;

use piton_core::history::{Entry, Numbering, Role, Tool};
use piton_core::{Address, Forgotten, Masked, Redactor, search};
use piton_text::words;
use rusqlite::params;
use zstd::bulk::Compressor;

use super::{Archive, sheets};
use crate::{Micros, Result};

const COMPRESSION_LEVEL: i32 = 1;

const FIND_ENTRY: &str =
    "SELECT id, position NOT NULL, (SELECT address FROM originals WHERE id = original)
    FROM entries WHERE session = ?1 AND key = ?2 AND occurrence = ?3";

/// A result is hidden if its call is.
const ADD_ENTRY: &str = "INSERT INTO entries VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13,
    ?14 OR (?4 = 'result' AND EXISTS (SELECT 1 FROM entries WHERE session = ?1 AND call = ?10 AND is_hidden AND role = 'call')))";

/// One context window. Its names are masked before they are stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArchiveWindow {
    /// The session's name.
    pub session: String,
    /// The subagent's id, or empty for the main agent.
    pub agent: String,
    /// The project, for a session that is new or comes from a transcript.
    pub project: String,
}

/// An entry to add to the archive.
#[derive(Debug)]
pub struct NewEntry {
    pub entry: Entry,
    /// When it was written.
    pub at: Micros,
    /// The byte offset and the id of its line, if it comes from a transcript.
    pub line: Option<(u64, Option<u64>)>,
    /// Its text, if another thread has prepared that. It is not used if the text turns out to hold
    /// something forgotten.
    pub packed: Option<Packed>,
}

/// A text as it is stored.
#[derive(Debug)]
pub struct Packed {
    pub(super) bytes: Vec<u8>,
    /// The text's sketch and index terms, if it is searchable.
    pub(super) index: Option<(Vec<u8>, String)>,
}

/// How far a transcript has been read.
#[derive(Clone, Debug)]
pub struct Bookmark {
    pub path: String,
    /// The byte offset at which reading resumes.
    pub offset: u64,
    /// A hash of the bytes just before `offset`.
    pub tail: u64,
    /// The latest timestamp in the lines read so far, or 0 if they have none.
    pub clock: Micros,
    /// The context window that the last lines belonged to.
    pub window: ArchiveWindow,
}

/// Index updates, buffered because they are cheaper to write for many entries at once.
#[derive(Default)]
struct PendingIndex {
    terms: Vec<(i64, String)>,
    sketches: sheets::Changes,
    /// True once the current session has a new entry, of whatever role.
    has_grown: bool,
}

impl Packed {
    /// Compresses a masked text, and indexes it if it is to be searched.
    pub fn of(text: &str, is_searched: bool) -> Result<Self> {
        thread_local!(static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default());
        let mut bytes = COMPRESSOR.with_borrow_mut(|compressor| {
            compressor.set_compression_level(COMPRESSION_LEVEL)?;
            compressor.compress(text.as_bytes())
        })?;
        bytes.shrink_to_fit();
        let index =
            if is_searched { Some((search::sketch(text), words::index_terms(text))) } else { None };
        Ok(Self { bytes, index })
    }
}

impl Archive {
    /// Adds entries and moves bookmarks, all or none. Returns how many entries were new.
    pub fn add(
        &self,
        runs: &[(ArchiveWindow, Vec<NewEntry>)],
        bookmarks: &[Bookmark],
    ) -> Result<usize> {
        let database = &self.database;
        database.change(|| {
            let mut added = 0; let mut pending = PendingIndex::default();
            for (window, new_entries) in runs {
                let Some(latest) = new_entries.iter().max_by_key(|new_entry| new_entry.at) else {
                    continue;
                };
                let session = self.register(window, latest.line.is_some())?;
                let before = added;
                // Read under the lock, so that a `forget` either shows here or comes after the commit.
                let forgotten = self.forgotten.texts(Some(&window.project))?;
                let erased_until = self.forgotten.session_until(&window.session)?;
                for new_entry in new_entries {
                    // The lists of later digests would quote what was erased.
                    let is_erased = erased_until.is_some_and(|until| {
                        new_entry.at <= until || !new_entry.entry.role.is_history()
                    });
                    if !is_erased {
                        added += usize::from(self.add_one(session, new_entry, &forgotten, &mut pending)?);
                    }
                }
                if std::mem::take(&mut pending.has_grown) {
                    let sql = "UPDATE sessions SET last_entry = (SELECT max(id) FROM entries) WHERE id = ?";
                    database.write(sql, [session])?;
                    database.write("DELETE FROM catalogs WHERE session = ?", [session])?;
                }
                if added > before {
                    database.write(
                        "UPDATE sessions SET active_at = max(active_at, ?) WHERE id = ?",
                        [latest.at, session],
                    )?;
                }
            }
            for Bookmark { path, offset, tail, clock, window } in bookmarks {
                let values = params![
                    path,
                    offset.cast_signed(),
                    tail.cast_signed(),
                    self.register(window, true)?,
                    clock
                ];
                database.write("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", values)?;
            }
            self.change_sketches(&pending.sketches)?;
            // Any other statement in between would make FTS5 write out what it has gathered.
            pending.terms.sort_by_key(|&(id, _)| id);
            for (id, terms) in pending.terms {
                database
                    .write("INSERT INTO words (rowid, terms) VALUES (?, ?)", params![id, terms])?;
            }
            Ok(added)
        })
    }

    /// The entries that [`Archive::add`] would have to store. It spares packing the others.
    pub fn without_known(&self, window: &ArchiveWindow, entries: Vec<Entry>) -> Result<Vec<Entry>> {
        let sql = "SELECT key, occurrence, address FROM entries JOIN sessions s ON s.id = session
                   JOIN originals o ON o.id = original WHERE name = ? AND agent = ?";
        let values = params![Masked::exactly(&window.session), window.agent];
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        let known: HashSet<(i64, u32, [u8; 16])> =
            self.database.rows(sql, values, read)?.into_iter().collect();
        let is_new =
            |it: &Entry| !known.contains(&(it.key.cast_signed(), it.occurrence, it.address.0));
        Ok(entries.into_iter().filter(is_new).collect())
    }

    /// Moves a window that is in another project to its own.
    pub fn place(&self, window: &ArchiveWindow) -> Result<()> {
        let sql =
            "UPDATE sessions SET project = ?3 WHERE name = ?1 AND agent = ?2 AND project <> ?3";
        let names = [&window.session, &window.agent, &window.project].map(|it| Masked::exactly(it));
        self.database.change(|| self.database.write(sql, names).map(drop))
    }

    fn register(&self, window: &ArchiveWindow, sets_project: bool) -> Result<i64> {
        let sql = "INSERT INTO sessions (name, agent, project) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET project = iif(?4, ?3, project) RETURNING id";
        let [name, agent, project] =
            [&window.session, &window.agent, &window.project].map(|name| Masked::exactly(name));
        self.database
            .write_returning(sql, params![name, agent, project, sets_project], |row| row.get(0))
    }

    fn add_one(
        &self,
        session: i64,
        new_entry: &NewEntry,
        forgotten: &Forgotten,
        pending: &mut PendingIndex,
    ) -> Result<bool> {
        let database = &self.database;
        let NewEntry { entry, at, line, .. } = new_entry;
        let position = line.map(|(offset, _)| offset.cast_signed());
        let line = line.and_then(|(_, id)| id).map(u64::cast_signed);
        let key = entry.key.cast_signed();
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        let mut known: Option<(i64, bool, Option<[u8; 16]>)> =
            database.row(FIND_ENTRY, [session, key, entry.occurrence.into()], read)?;
        if known.is_none()
            && let Some(old_key) = entry.unmasked_key
        {
            // The same words on another line are a repetition, which the old key has not counted.
            let sql = format!("{FIND_ENTRY} AND (coalesce(position = ?4, 1) OR line = ?5)");
            let values = params![session, old_key.cast_signed(), entry.occurrence, position, line];
            known = database.row(&sql, values, read)?;
        }
        match known {
            // A transcript knows the time and the speaker better than a proxied request does.
            Some((id, false, address)) if position.is_some() => {
                let sql =
                    "UPDATE entries SET position = ?, line = ?, at = ?, role = ? WHERE id = ?";
                database.write(sql, params![position, line, at, entry.role.name(), id])?;
                // A compaction leaves the indexing of its texts to this import.
                if address == Some(entry.address.0) {
                    self.original_of(new_entry, forgotten, pending)?;
                }
            }
            // A digest refers to the text as the request had it, so keep that version too.
            Some((_, _, Some(address))) if position.is_none() && address != entry.address.0 => {
                self.add_one(
                    session,
                    &NewEntry { entry: entry.aside(), at: *at, line: None, packed: None },
                    forgotten,
                    pending,
                )?;
            }
            Some(_) => {}
            None => {
                let (original, is_first) = self.original_of(new_entry, forgotten, pending)?;
                pending.has_grown = true;
                let entry_address = || {
                    Address::derived(
                        "piton entry",
                        &[
                            &session.to_le_bytes(),
                            &key.to_le_bytes(),
                            &entry.occurrence.to_le_bytes(),
                        ],
                    )
                };
                let reference =
                    if is_first { None } else { Some(i64::from(entry_address().reference())) };
                let Entry { occurrence, role, tool, call, is_error, .. } = entry;
                database.write(
                    ADD_ENTRY,
                    params![
                        session,
                        key,
                        occurrence,
                        role.name(),
                        original,
                        reference,
                        at,
                        tool.name,
                        forgotten.redact(&tool.paths),
                        call.cast_signed(),
                        is_error,
                        position,
                        line,
                        entry.is_hidden()
                    ],
                )?;
            }
        }
        Ok(known.is_none() && entry.role.is_history())
    }

    /// Finds or stores an entry's text. Returns its id, and true if it was not stored before.
    fn original_of(
        &self,
        NewEntry { entry, packed, .. }: &NewEntry,
        forgotten: &Forgotten,
        pending: &mut PendingIndex,
    ) -> Result<(i64, bool)> {
        let database = &self.database;
        let sql = "SELECT id FROM originals WHERE address = ?";
        let known: Option<i64> = database.row(sql, [entry.address.0], |row| row.get(0))?;
        if let Some(id) = known
            && (!entry.role.is_history()
                || pending.sketches.contains_key(&id)
                || self.sketch_size(id)?.is_some())
        {
            return Ok((id, false));
        }
        let made;
        let packed = match (packed, forgotten.redact(&entry.text)) {
            (Some(packed), Cow::Borrowed(_)) => packed,
            (_, text) => {
                made = Packed::of(&text, entry.role.is_history())?;
                &made
            }
        };
        let id = match known {
            Some(id) => id,
            None => database.insert(
                "INSERT INTO originals VALUES (NULL, ?, ?)",
                params![entry.address.0, packed.bytes],
            )?,
        };
        if let Some((sketch, words)) = &packed.index {
            pending.sketches.insert(id, Some(sketch.clone()));
            pending.terms.push((id, words.clone()));
        }
        Ok((id, known.is_none()))
    }

    /// How far a transcript has been read.
    pub fn bookmark(&self, path: &str) -> Result<Option<Bookmark>> {
        let sql = "SELECT offset, tail, name, agent, project, clock FROM sources JOIN sessions ON id = session WHERE path = ?";
        self.database.row(sql, [path], |row| {
            Ok(Bookmark {
                path: path.to_owned(),
                offset: row.get::<_, i64>(0)?.cast_unsigned(),
                tail: row.get::<_, i64>(1)?.cast_unsigned(),
                clock: row.get(5)?,
                window: ArchiveWindow {
                    session: row.get(2)?,
                    agent: row.get(3)?,
                    project: row.get(4)?,
                },
            })
        })
    }

    /// The transcripts of a project's latest sessions, with how far each has been read.
    pub fn latest_sources(&self, project: &str, limit: u32) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT path, offset FROM sources JOIN sessions ON id = session WHERE project = ? ORDER BY active_at DESC LIMIT ?";
        self.database.rows(sql, params![project, limit], |row| {
            Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()))
        })
    }

    /// What a window's transcript held before an offset.
    pub fn numbering(&self, window: &ArchiveWindow, offset: u64) -> Result<Numbering> {
        let mut numbering = Numbering::default();
        let sql = "SELECT key, line, role, call, tool, paths FROM entries JOIN sessions s ON s.id = session
                   WHERE name = ? AND agent = ? AND position < ?";
        let values = params![Masked::exactly(&window.session), window.agent, offset.cast_signed()];
        self.database.rows(sql, values, |row| {
            let is_call = row.get_ref(2)?.as_str()? == Role::Call.name();
            let call_id = row.get::<_, i64>(3)?.cast_unsigned();
            let tool = Tool { name: row.get(4)?, paths: row.get(5)? };
            let call = if is_call { Some((call_id, tool)) } else { None };
            let line = row.get::<_, Option<i64>>(1)?.map(i64::cast_unsigned);
            numbering.recall(row.get::<_, i64>(0)?.cast_unsigned(), line, call);
            Ok(())
        })?;
        Ok(numbering)
    }
}
