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

/// What a reader has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivered {
    /// Everything said up to this time has been offered to it.
    pub briefed_at: Micros,
    /// When it was started or last compacted. It has itself seen what was said since.
    pub began_at: Micros,
    /// Whether some rule in scope found no room, so that prompts and calls must bring theirs.
    pub is_partial: bool,
    /// The rules delivered since its last compaction, each by its id for its paths.
    pub rules: BTreeSet<Id>,
}

impl Delivered {
    /// Whether the reader has a rule, for these paths or for all work.
    pub fn has(&self, id: Id, paths: &[String]) -> bool {
        self.rules.contains(&id) || self.rules.contains(&id.for_paths(paths))
    }
}

impl Ledger {
    /// What the reader has, if it has been given anything.
    pub fn given(&self, reader: ContextWindow<'_>) -> Result<Option<Delivered>> {
        let sql = "SELECT briefed_at, rules, began_at, is_partial FROM readers WHERE session = ? AND agent = ?";
        self.row(sql, params![reader.session.0, reader.agent], |row| {
            let (ids, _) = row.get_ref(1)?.as_blob()?.as_chunks();
            let rules = ids.iter().map(|&bytes| i64::from_le_bytes(bytes).into()).collect();
            Ok(Delivered {
                briefed_at: row.get(0)?,
                began_at: row.get(2)?,
                is_partial: row.get(3)?,
                rules,
            })
        })
    }

    /// Replaces the record of what the reader has.
    pub fn set_given(&self, reader: ContextWindow<'_>, given: &Delivered) -> Result<()> {
        let ids: Vec<u8> = given.rules.iter().flat_map(|&id| i64::from(id).to_le_bytes()).collect();
        let values = params![
            reader.session.0, reader.agent, given.briefed_at, ids, given.began_at, given.is_partial
        ];
        self.write("INSERT OR REPLACE INTO readers VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }
}
