//! Adds entries to the team's history.

use piton_core::search::index_terms;
use piton_store::{ArchivedEntry, SharedEntry};

use crate::{Result, Team, label};

/// A tsvector holds a megabyte. A text with more terms is found by the first of them.
const MAX_TERMS: usize = 600_000;

impl Team {
    /// Returns how many were new to the team.
    pub(crate) fn send_entries(&self, project: &str, batch: &[SharedEntry]) -> Result<usize> {
        let entries = || batch.iter().map(|shared| &shared.entry);
        let labels = |field: fn(&ArchivedEntry) -> &str| {
            Vec::from_iter(entries().map(|it| label(field(it))))
        };
        let own_reference = |it: &ArchivedEntry| {
            (it.reference != it.address.reference()).then(|| i64::from(it.reference))
        };
        let added: Option<i64> = self.one(
            "SELECT piton.deposit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)",
            &[
                &project,
                &Vec::from_iter(batch.iter().map(|shared| shared.key.0)),
                &Vec::from_iter(entries().map(|entry| entry.address.0)),
                &Vec::from_iter(batch.iter().map(|shared| shared.text.as_bytes())),
                &Vec::from_iter(batch.iter().map(|shared| terms_of(&shared.text))),
                &labels(|entry| &entry.session),
                &labels(|entry| &entry.agent),
                &labels(|entry| entry.role.name()),
                &labels(|entry| &entry.tool.name),
                &Vec::from_iter(entries().map(|entry| entry.tool.paths.as_bytes())),
                &Vec::from_iter(entries().map(|entry| entry.at)),
                &Vec::from_iter(entries().map(|entry| entry.call.cast_signed())),
                &Vec::from_iter(entries().map(own_reference)),
                &Vec::from_iter(entries().map(|entry| entry.is_error)),
            ],
        )?;
        Ok(added.unwrap_or(0) as usize)
    }
}

pub(crate) fn terms_of(text: &str) -> String {
    let mut terms = index_terms(text);
    let end = terms.as_bytes().iter().take(MAX_TERMS).rposition(|&byte| byte == b' ');
    terms.truncate(end.unwrap_or(0));
    terms
}
