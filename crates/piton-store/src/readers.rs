//! What each context window has been given, so that nothing is sent twice between compactions.

use std::collections::BTreeSet;

use piton_core::Id;
use rusqlite::params;

use crate::{Ledger, Micros, Result, SessionId};

/// One context window.
#[derive(Clone, Copy, Debug)]
pub struct ContextWindow<'a> {
    /// Its session.
    pub session: SessionId,
    /// The subagent's id, or empty for the main agent.
    pub agent: &'a str,
}

/// What has been delivered to a context window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivered {
    /// Everything said up to this time has been offered to the agent.
    pub briefed_at: Micros,
    /// When the window was started or last compacted. The agent has seen what was said since.
    pub began_at: Micros,
    /// True if some rule in scope did not fit, so that prompts and calls must retrieve their own.
    pub is_partial: bool,
    /// The rules delivered since the last compaction, each as [`Id::for_paths`] identifies it.
    pub rules: BTreeSet<Id>,
}

impl Delivered {
    /// Whether a rule was delivered, for these paths or for all work.
    pub fn has(&self, id: Id, paths: &[String]) -> bool {
        self.rules.contains(&id) || self.rules.contains(&id.for_paths(paths))
    }
}

impl Ledger {
    /// What has been delivered to a context window, if anything.
    pub fn given(&self, window: ContextWindow<'_>) -> Result<Option<Delivered>> {
        let sql = "SELECT briefed_at, rules, began_at, is_partial FROM readers WHERE session = ? AND agent = ?";
        self.row(sql, params![window.session.0, window.agent], |row| {
            let rules = unpack_ids(row.get_ref(1)?.as_blob()?).collect();
            Ok(Delivered {
                briefed_at: row.get(0)?,
                began_at: row.get(2)?,
                is_partial: row.get(3)?,
                rules,
            })
        })
    }

    /// Removes the record of what has been delivered to a context window.
    pub fn forget_given(&self, window: ContextWindow<'_>) -> Result<()> {
        let sql = "DELETE FROM readers WHERE session = ? AND agent = ?";
        self.write(sql, params![window.session.0, window.agent]).map(drop)
    }

    /// Replaces the record of what has been delivered to a context window.
    pub fn set_given(&self, window: ContextWindow<'_>, delivered: &Delivered) -> Result<()> {
        let ids = pack_ids(&delivered.rules);
        let values = params![
            window.session.0, window.agent, delivered.briefed_at, ids, delivered.began_at,
            delivered.is_partial
        ];
        self.write("INSERT OR REPLACE INTO readers VALUES (?, ?, ?, ?, ?, ?, NULL)", values)
            .map(drop)
    }

    /// When a digest took the place of the window's history, if nothing was delivered since.
    pub fn digested_at(&self, window: ContextWindow<'_>) -> Result<Option<Micros>> {
        let sql = "SELECT digested_at FROM readers WHERE session = ? AND agent = ?";
        Ok(self.row(sql, params![window.session.0, window.agent], |row| row.get(0))?.flatten())
    }

    pub fn set_digested_at(&self, window: ContextWindow<'_>, at: Option<Micros>) -> Result<()> {
        let sql = "UPDATE readers SET digested_at = ? WHERE session = ? AND agent = ?";
        self.write(sql, params![at, window.session.0, window.agent]).map(drop)
    }
}

/// Ids as little-endian 64-bit integers.
pub(crate) fn pack_ids<'a>(ids: impl IntoIterator<Item = &'a Id>) -> Vec<u8> {
    ids.into_iter().flat_map(|&id| i64::from(id).to_le_bytes()).collect()
}

pub(crate) fn unpack_ids(bytes: &[u8]) -> impl Iterator<Item = Id> {
    bytes.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes).into())
}
