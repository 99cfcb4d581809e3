//! Sends erasures to the team, and fetches those of teammates.

use piton_store::Erasure;

use crate::connection::address_in;
use crate::{Error, Result, Team, label};

impl Team {
    /// Records erasures in a project. A session or a whole text is erased there, and in any other
    /// project that has it and that the role may change.
    pub(crate) fn send_erasures(&self, project: &str, erasures: &[&Erasure]) -> Result<()> {
        self.query(
            "INSERT INTO piton.erasures (project, session, address, fingerprint)
             SELECT p.project, x.session, x.address, x.fingerprint FROM unnest($2, $3, $4) AS x (session, address, fingerprint), LATERAL (
                 SELECT $1 AS project UNION SELECT project FROM piton.entries WHERE session = x.session
                 UNION SELECT project FROM piton.entries WHERE address = x.address
             ) p WHERE ARRAY[p.project, '*'] && (SELECT piton.projects(true)) ORDER BY 1 ON CONFLICT DO NOTHING",
            &[
                &project,
                &Vec::from_iter(erasures.iter().map(|erasure| erasure.session().map(label))),
                &Vec::from_iter(erasures.iter().map(|erasure| erasure.text().map(|it| it.0))),
                &Vec::from_iter(erasures.iter().map(|erasure| erasure.fingerprint_json())),
            ],
        )
        .map(drop)
    }

    /// How many of the team's entries `erasures` cover, in the projects that the role may read.
    pub fn count_entries(&self, erasures: &[Erasure]) -> Result<i64> {
        let sql = "SELECT count(*) FROM piton.entries
                   WHERE (session = ANY ($1) OR address = ANY ($2)) AND role NOT IN ('index', 'aside')";
        let sessions = Vec::from_iter(erasures.iter().filter_map(Erasure::session).map(label));
        let addresses = Vec::from_iter(erasures.iter().filter_map(Erasure::text).map(|it| it.0));
        Ok(self.one(sql, &[&sessions, &addresses])?.unwrap_or(0))
    }

    /// A project's erasures after the sequence number `change`, each with its own number.
    pub(crate) fn erasures_since(&self, project: &str, change: i64) -> Result<Vec<(i64, Erasure)>> {
        let sql = "SELECT change, session, address, fingerprint FROM piton.erasures WHERE project = $1 AND change > $2 ORDER BY change";
        let rows = self.query(sql, &[&project, &change])?;
        let read = rows.iter().map(|row| {
            let erasure =
                Erasure::from_columns(row.try_get(1)?, address_in(row, 2).ok(), row.try_get(3)?)
                    .ok_or_else(|| Error::Refused("an erasure cannot be read".into()))?;
            Ok((row.try_get(0)?, erasure))
        });
        read.collect()
    }
}
