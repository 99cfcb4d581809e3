//! What the team has yet to get from the archive, and what it has to forget.

use piton_core::Address;
use rusqlite::params;
use serde_json::json;

use super::{Archive, Archived, Erased};
use crate::Result;

/// An entry as it passes between machines.
#[derive(Clone, Debug)]
pub struct SharedEntry {
    /// The same on every machine that has it.
    pub key: Address,
    /// The entry.
    pub entry: Archived,
    /// Its masked text.
    pub text: String,
}

/// Something to forget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Erasure {
    /// By its name.
    Session(String),
    /// Wherever it occurs.
    Text(Address),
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
        let (mut batch, mut size, mut reached) = (Vec::new(), 0, Vec::new());
        let mut flush = |batch: Vec<SharedEntry>, reached: Vec<[i64; 2]>| {
            if !batch.is_empty() {
                send(&batch)?;
            }
            let sql = "UPDATE sessions SET last_shared = min(last_entry, max(last_shared, ?2)) WHERE id = ?1";
            let mark = || {
                reached.iter().try_for_each(|&values| self.database.write(sql, values).map(drop))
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

    /// `None` if it has just been forgotten.
    fn for_team(&self, entry: Archived) -> Result<Option<SharedEntry>> {
        self.database.snapshot(|| {
            let sql = "SELECT key, occurrence FROM entries WHERE id = ? AND original = ?";
            let numbers = self.database.row(sql, [entry.id, entry.original], |row| {
                Ok([row.get::<_, i64>(0)?, row.get(1)?].map(i64::to_le_bytes))
            })?;
            let Some([key, occurrence]) = numbers else { return Ok(None) };
            let names = [entry.session.as_bytes(), entry.agent.as_bytes(), &key, &occurrence];
            Ok(Some(SharedEntry {
                key: Address::derived("piton shared entry", &names),
                text: self.text(&entry)?,
                entry,
            }))
        })
    }

    /// Has all of a project's entries sent again.
    pub fn unshare(&self, project: &str) -> Result<()> {
        let sql = "UPDATE sessions SET last_shared = 0 WHERE project = ?";
        self.database.change(|| self.database.write(sql, [project]).map(drop))
    }

    /// Keeps erasures until the team has them. `name` is the team's for the project they were made in.
    pub fn queue_erasures(&self, name: &str, erasures: &[Erasure]) -> Result<()> {
        let sql = "INSERT INTO erasures (project, session, address) VALUES (?, ?, ?)";
        self.database.change(|| {
            erasures.iter().try_for_each(|erasure| {
                self.database
                    .write(sql, params![name, erasure.session(), erasure.text().map(|it| it.0)])
                    .map(drop)
            })
        })
    }

    /// Each with its number and its project's name, oldest first.
    pub fn queued_erasures(&self) -> Result<Vec<(i64, String, Erasure)>> {
        self.database.rows("SELECT * FROM erasures ORDER BY id", [], |row| {
            let erasure = match row.get(2)? {
                Some(session) => Erasure::Session(session),
                None => Erasure::Text(Address(row.get(3)?)),
            };
            Ok((row.get(0)?, row.get(1)?, erasure))
        })
    }

    /// Notes that the team has those up to a number.
    pub fn dequeue_erasures(&self, last: i64) -> Result<()> {
        self.database
            .change(|| self.database.write("DELETE FROM erasures WHERE id <= ?", [last]).map(drop))
    }

    /// The texts that a project has of those erased.
    pub fn erased_texts(&self, project: &str, erasures: &[Erasure]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for address in erasures.iter().filter_map(Erasure::text) {
            let values = [address.0.to_vec().into(), project.to_owned().into()];
            for entry in self.select("o.address = ? AND s.project = ? LIMIT 1", values)? {
                texts.push(self.text(&entry)?);
            }
        }
        Ok(texts)
    }

    /// Carries out the team's erasures, in that project alone.
    pub fn erase_for_team(&self, project: &str, erasures: &[Erasure]) -> Result<Erased> {
        let addresses = erasures
            .iter()
            .filter_map(Erasure::text)
            .map(|it| format!("{:032x}", u128::from_be_bytes(it.0)));
        let sessions = erasures.iter().filter_map(Erasure::session);
        let wanted = json!({"project": project, "sessions": Vec::from_iter(sessions), "texts": Vec::from_iter(addresses)});
        self.forget(
            "(session IN (SELECT id FROM sessions WHERE project = ?1 ->> 'project' AND name IN (SELECT value FROM json_each(?1, '$.sessions')))
             OR original IN (SELECT id FROM originals WHERE address IN (SELECT unhex(value) FROM json_each(?1, '$.texts')))
                 AND session IN (SELECT id FROM sessions WHERE project = ?1 ->> 'project'))",
            wanted.to_string(),
        )
    }
}

impl Erasure {
    /// The name, if it is a session.
    pub fn session(&self) -> Option<&str> {
        if let Self::Session(name) = self { Some(name) } else { None }
    }

    /// The address, if it is a text.
    pub fn text(&self) -> Option<Address> {
        if let Self::Text(address) = self { Some(*address) } else { None }
    }
}
