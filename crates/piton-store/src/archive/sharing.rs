//! Tracks the entries and erasures that have yet to be sent to the team's database.

use piton_core::Address;
use piton_core::forgotten::Fingerprint;
use rusqlite::params;

use super::{Archive, ArchivedEntry};
use crate::{Error, Result};

/// An entry as it passes between machines.
#[derive(Clone, Debug)]
pub struct SharedEntry {
    /// Identifies the entry on every machine.
    pub key: Address,
    pub entry: ArchivedEntry,
    /// The entry's masked text.
    pub text: String,
    /// Whether a search leaves it out by default.
    pub is_hidden: bool,
}

/// Something to forget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Erasure {
    /// A whole session, by name.
    Session(String),
    /// Every entry whose whole text has this hash.
    Text(Address),
    /// Some words, wherever they occur.
    Words(Fingerprint),
}

const UNSHARED: &str = "sessions s INDEXED BY unshared_sessions CROSS JOIN entries e ON e.session = s.id
    WHERE s.last_entry > s.last_shared AND s.project = ?1 AND e.id > s.last_shared AND e.original NOT NULL";

impl Archive {
    /// The projects that have entries which the team lacks.
    pub fn unshared_projects(&self) -> Result<Vec<String>> {
        self.database.rows(
            "SELECT DISTINCT project FROM sessions WHERE last_entry > last_shared",
            [],
            |row| row.get(0),
        )
    }

    /// How many entries of a project the team lacks, if it has any of them.
    pub fn count_unshared(&self, project: &str) -> Result<Option<u32>> {
        let sql = format!(
            "SELECT (SELECT count(*) FROM {UNSHARED} AND e.role NOT IN ('index', 'aside'))
             WHERE EXISTS (SELECT 1 FROM sessions WHERE project = ?1 AND last_shared > 0)"
        );
        self.database.row(&sql, [project], |row| row.get(0))
    }

    /// Gives `send` what the team lacks of a project, or of one of its sessions, in batches of about
    /// `bytes`. A batch counts as shared once `send` has returned.
    pub fn share<E: From<crate::Error>>(
        &self,
        project: &str,
        session: Option<&str>,
        bytes: usize,
        mut send: impl FnMut(&[SharedEntry]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        // About what an entry takes beside its text.
        const OVERHEAD: usize = 200;
        let sql = "SELECT id, last_shared, last_entry FROM sessions INDEXED BY unshared_sessions
                   WHERE last_entry > last_shared AND project = ? AND coalesce(name = ?, 1)";
        let windows: Vec<[i64; 3]> = self.database.rows(sql, params![project, session], |row| {
            Ok([row.get(0)?, row.get(1)?, row.get(2)?])
        })?;
        let mut batch = Vec::new();
        let mut size = 0;
        let mut reached = Vec::new();
        let mut flush = |batch: Vec<SharedEntry>, reached: Vec<[i64; 2]>| {
            if !batch.is_empty() {
                send(&batch)?;
            }
            let sql = "UPDATE sessions SET last_shared = min(last_entry, max(last_shared, ?2)) WHERE id = ?1";
            let mark = || {
                for &values in &reached {
                    self.database.write(sql, values)?;
                }
                Ok(())
            };
            std::result::Result::<(), E>::Ok(self.database.change(mark)?)
        };
        for range @ [window, _, last] in windows {
            let condition = "e.session = ? AND +e.id > ? AND +e.id <= ? ORDER BY +e.id";
            for entry in self.select(condition, range.map(Into::into))? {
                let id = entry.id;
                let Some(shared) = self.for_team(entry)? else { continue };
                size += shared.text.len() + OVERHEAD;
                batch.push(shared);
                if size >= bytes {
                    reached.push([window, id]);
                    flush(std::mem::take(&mut batch), std::mem::take(&mut reached))?;
                    size = 0;
                }
            }
            reached.push([window, last]);
        }
        flush(batch, reached)
    }

    /// Prepares an entry for sending. `None` if it has just been forgotten.
    fn for_team(&self, entry: ArchivedEntry) -> Result<Option<SharedEntry>> {
        self.database.snapshot(|| {
            let sql =
                "SELECT key, occurrence, is_hidden FROM entries WHERE id = ? AND original = ?";
            let columns = self.database.row(sql, [entry.id, entry.original], |row| {
                Ok(([row.get::<_, i64>(0)?, row.get(1)?].map(i64::to_le_bytes), row.get(2)?))
            })?;
            let Some(([key, occurrence], is_hidden)) = columns else { return Ok(None) };
            let names = [entry.session.as_bytes(), entry.agent.as_bytes(), &key, &occurrence];
            Ok(Some(SharedEntry {
                key: Address::derived("piton shared entry", &names),
                text: self.text(&entry)?,
                entry,
                is_hidden,
            }))
        })
    }

    /// Marks all of a project's entries as unsent.
    pub fn unshare(&self, project: &str) -> Result<()> {
        let sql = "UPDATE sessions SET last_shared = 0 WHERE project = ?";
        self.database.change(|| self.database.write(sql, [project]).map(drop))
    }

    /// Queues erasures for the team. `name` is the team's name for the project they were made in.
    pub fn queue_erasures(&self, name: &str, erasures: &[Erasure]) -> Result<()> {
        let sql =
            "INSERT INTO erasures (project, session, address, fingerprint) VALUES (?, ?, ?, ?)";
        self.database.change(|| {
            for erasure in erasures {
                let address = erasure.text().map(|address| address.0);
                let values = params![name, erasure.session(), address, erasure.fingerprint_json()];
                self.database.write(sql, values)?;
            }
            Ok(())
        })
    }

    /// The queued erasures, oldest first, each with its id and the team's name for its project.
    pub fn queued_erasures(&self) -> Result<Vec<(i64, String, Erasure)>> {
        let sql = "SELECT id, project, session, address, fingerprint FROM erasures ORDER BY id";
        let rows = self.database.rows(sql, [], |row| {
            let address = row.get::<_, Option<[u8; 16]>>(3)?.map(Address);
            Ok((row.get(0)?, row.get(1)?, Erasure::from_columns(row.get(2)?, address, row.get(4)?)))
        })?;
        let checked =
            |(id, name, erasure): (_, _, Option<_>)| Ok((id, name, erasure.ok_or(Error::Damaged)?));
        rows.into_iter().map(checked).collect()
    }

    /// Removes the queued erasures with ids up to `last`, once the team has them.
    pub fn dequeue_erasures(&self, last: i64) -> Result<()> {
        self.database
            .change(|| self.database.write("DELETE FROM erasures WHERE id <= ?", [last]).map(drop))
    }

    /// The text at an address, if a project has it.
    pub fn text_at(&self, project: &str, address: Address) -> Result<Option<String>> {
        let values = [address.0.to_vec().into(), project.to_owned().into()];
        let entry = self.select("o.address = ? AND s.project = ? LIMIT 1", values)?.pop();
        entry.map(|entry| self.text(&entry)).transpose()
    }
}

impl Erasure {
    /// From a stored row, in which one column is not NULL.
    pub fn from_columns(
        session: Option<String>,
        address: Option<Address>,
        fingerprint_json: Option<String>,
    ) -> Option<Self> {
        match (session, address, fingerprint_json) {
            (Some(name), _, _) => Some(Self::Session(name)),
            (_, Some(address), _) => Some(Self::Text(address)),
            (_, _, json) => serde_json::from_str(&json?).ok().map(Self::Words),
        }
    }

    /// The fingerprint of an [`Erasure::Words`].
    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        if let Self::Words(fingerprint) = self { Some(fingerprint) } else { None }
    }

    /// The fingerprint of an [`Erasure::Words`], as the JSON that is stored.
    pub fn fingerprint_json(&self) -> Option<String> {
        serde_json::to_string(self.fingerprint()?).ok()
    }

    /// The name of an [`Erasure::Session`].
    pub fn session(&self) -> Option<&str> {
        if let Self::Session(name) = self { Some(name) } else { None }
    }

    /// The address of an [`Erasure::Text`].
    pub fn text(&self) -> Option<Address> {
        if let Self::Text(address) = self { Some(*address) } else { None }
    }
}
