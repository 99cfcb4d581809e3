//! Adds entries to the team's history.

use piton_store::{ArchivedEntry, SharedEntry};
use piton_text::words::{self, index_terms};

use crate::connection::text_in;
use crate::{Result, Team, label};

/// A tsvector holds a megabyte, so only this many bytes of a text's terms are indexed.
const MAX_TERMS_BYTES: usize = 600_000;
const REINDEX_BATCH_SIZE: i64 = 2000;

impl Team {
    /// Uploads entries. Returns how many were new to the team.
    pub(crate) fn send_entries(&self, project: &str, batch: &[SharedEntry]) -> Result<usize> {
        let entries = || batch.iter().map(|shared| &shared.entry);
        let labels = |field: fn(&ArchivedEntry) -> &str| {
            Vec::from_iter(entries().map(|it| label(field(it))))
        };
        let own_reference = |it: &ArchivedEntry| {
            if it.reference == it.address.reference() {
                None
            } else {
                Some(i64::from(it.reference))
            }
        };
        let added: Option<i64> = self.one(
            "SELECT piton.deposit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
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
                &Vec::from_iter(batch.iter().map(|shared| shared.is_hidden)),
            ],
        )?;
        Ok(added.unwrap_or(0) as usize)
    }

    /// Rebuilds the terms of every text, the newest first. Each batch is committed with the
    /// progress so far, so a later connection resumes from there.
    pub(crate) fn reindex(&self) -> Result<()> {
        self.query(
            "UPDATE piton.store SET terms_revision = $1, stale_to = (SELECT coalesce(max(id), 0) FROM piton.originals)
             WHERE terms_revision != $1",
            &[&i64::from(words::REVISION)],
        )?;
        let select = "SELECT id, text FROM piton.originals WHERE id <= (SELECT stale_to FROM piton.store) ORDER BY id DESC LIMIT $1";
        loop {
            let mut ids = Vec::<i64>::new();
            let mut terms = Vec::new();
            let mut lengths = Vec::new();
            for row in self.query(select, &[&REINDEX_BATCH_SIZE])? {
                let text = text_in(&row, 1)?;
                ids.push(row.try_get(0)?);
                terms.push(terms_of(&text));
                lengths.push(text.len() as i64);
            }
            // A text whose length has changed meanwhile was redacted, and has new terms already.
            self.query(
                "WITH done AS (
                     UPDATE piton.originals o SET terms = new.terms FROM (
                         SELECT id, bytes, array_to_tsvector(array_remove(string_to_array(terms, ' '), '')) AS terms
                         FROM unnest($1, $2, $3) AS given (id, terms, bytes)
                     ) new WHERE o.id = new.id AND length(o.text) = new.bytes AND o.terms != new.terms
                 )
                 UPDATE piton.store SET stale_to = least(stale_to, $4)",
                &[&ids, &terms, &lengths, &ids.last().map_or(0, |id| id - 1)],
            )?;
            if ids.is_empty() {
                return Ok(());
            }
        }
    }
}

pub(crate) fn terms_of(text: &str) -> String {
    let mut terms = index_terms(text);
    let end = terms.as_bytes().iter().take(MAX_TERMS_BYTES).rposition(|&byte| byte == b' ');
    terms.truncate(end.unwrap_or(0));
    terms
}
