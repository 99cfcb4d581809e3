//! The journal data that another proxy needs to continue a session.

use piton_core::Address;
use piton_core::wire::Chain;
use rusqlite::params;

use crate::{Journal, Result};

/// What the team's database holds for a thread.
#[derive(Clone, Debug, Default)]
pub struct Handover {
    /// The length and chain of each history that has a plan, and the address of that plan's JSON.
    pub plans: Vec<(usize, Chain, Address)>,
    /// The session's [state](Journal::session_state), if it differs from the one last seen.
    pub state: Option<String>,
}

/// A plan to publish to the team.
#[derive(Clone, Copy, Debug)]
pub struct SharedPlan<'a> {
    pub thread: Address,
    /// The session's name in the archive.
    pub session: &'a str,
    /// The number of messages in the history that the plan was made for.
    pub length: usize,
    /// The hash chain of the history that the plan was made for.
    pub chain: Chain,
    pub json: &'a str,
    /// The address of the plan that this one replaces. If the team has a different plan for the
    /// same history, that one wins.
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

    /// Imports the threads of a session's state, except those that were active here more recently.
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
