//! What another proxy needs of the journal to carry a session on.

use piton_core::Address;
use piton_core::wire::Chain;
use rusqlite::params;

use crate::{Journal, Result};

/// What the team has for a thread.
#[derive(Clone, Debug, Default)]
pub struct Handover {
    /// The length and chain of each history that has a plan, and the address of that plan's JSON.
    pub plans: Vec<(usize, Chain, Address)>,
    /// The session's [state](Journal::session_state), if it is not the one that was known.
    pub state: Option<String>,
}

/// A plan on its way to the team.
#[derive(Clone, Copy, Debug)]
pub struct SharedPlan<'a> {
    /// Its thread.
    pub thread: Address,
    /// The archive's name for its session.
    pub session: &'a str,
    /// Of the history that it was made for.
    pub length: usize,
    /// Of the same.
    pub chain: Chain,
    /// The plan.
    pub json: &'a str,
    /// The address of the plan for that history that it replaces. Any other stands.
    pub replaces: Option<Address>,
}

impl Journal {
    /// A named session's threads with their prompts, as JSON. Other releases read it, so it may
    /// only gain fields.
    pub fn session_state(&self, session: Address) -> Result<String> {
        let sql = "SELECT json_group_array(json_object('thread', hex(thread), 'preamble', hex(preamble), 'is_main', is_main,
                       'active_at', active_at, 'is_summarised', is_summarised, 'prompts', json((
                           SELECT json_group_array(json_array(message, reference, text) ORDER BY id)
                           FROM prompts p WHERE p.thread = t.thread))) ORDER BY thread)
                   FROM threads t WHERE session = ?";
        Ok(self.database().row(sql, [session.0], |row| row.get(0))?.unwrap_or_default())
    }

    /// Takes over those threads of a state that were not active here since.
    pub fn merge_session(&self, session: Address, name: &str, state: &str) -> Result<()> {
        let database = self.database();
        let sql = "SELECT unhex(value ->> 'thread'), value FROM json_each(?) WHERE value ->> 'active_at' >=
                   coalesce((SELECT active_at FROM threads WHERE thread = unhex(value ->> 'thread')), 0)";
        database.change(|| {
            database.lock()?;
            let newer: Vec<([u8; 16], String)> = database.rows(sql, [state], |row| Ok((row.get(0)?, row.get(1)?)))?;
            for (key, thread) in newer {
                database.write(
                    "REPLACE INTO threads VALUES (?1, ?2, unhex(?3 ->> 'preamble'), ?3 ->> 'is_main', ?3 ->> 'active_at', ?3 ->> 'is_summarised')",
                    params![key, session.0, thread],
                )?;
                database.write("INSERT OR IGNORE INTO thread_names VALUES (?, ?)", params![key, name])?;
                database.write("DELETE FROM prompts WHERE thread = ?", [key])?;
                database.write(
                    "INSERT INTO prompts (thread, message, reference, text)
                     SELECT ?1, value ->> 0, value ->> 1, value ->> 2 FROM json_each(?2, '$.prompts') ORDER BY key",
                    params![key, thread],
                )?;
            }
            Ok(())
        })
    }
}
