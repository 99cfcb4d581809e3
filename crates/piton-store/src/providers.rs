//! What the proxy's journal remembers of providers and logins. All of it is hashes and numbers.

use piton_core::Address;
use piton_core::cut::Shape;
use piton_core::wire::Chain;
use rusqlite::params;

use crate::{Journal, Result};

/// The last history that a provider accepted in one thread.
#[derive(Clone, Copy, Debug)]
pub struct LastHistory {
    pub thread: Address,
    /// The key of the thread's session.
    pub session: Address,
    /// How many messages it had.
    pub length: usize,
    pub chain: Chain,
    /// True if the host asked for its summary.
    pub asks_for_summary: bool,
}

impl Journal {
    /// The shape that a provider has been found to take.
    pub fn shape_for(&self, provider: Address) -> Result<Option<Shape>> {
        let sql = "SELECT shape FROM shapes WHERE provider = ?";
        let json: Option<String> = self.database().row(sql, [provider.0], |row| row.get(0))?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub fn set_shape(&self, provider: Address, shape: Shape) -> Result<()> {
        let json = serde_json::to_string(&shape).map_err(std::io::Error::from)?;
        self.replace("shapes VALUES (?, ?)", params![provider.0, json])
    }

    /// The last history of each thread of a login, under whichever token.
    pub fn last_histories(&self, login: Address) -> Result<Vec<LastHistory>> {
        let sql = "SELECT session, length, chain, asks_for_summary, thread FROM last_histories WHERE login = ?";
        self.database().rows(sql, [login.0], |row| {
            Ok(LastHistory {
                thread: Address(row.get(4)?),
                session: Address(row.get(0)?),
                length: row.get::<_, u32>(1)? as usize,
                chain: Chain::from_be_bytes(row.get(2)?),
                asks_for_summary: row.get(3)?,
            })
        })
    }

    pub fn set_last_history(&self, login: Address, last: LastHistory) -> Result<()> {
        let LastHistory { thread, session, length, chain, asks_for_summary } = last;
        let (length, chain) = (length as i64, chain.to_be_bytes());
        self.replace(
            "last_histories VALUES (?, ?, ?, ?, ?, ?)",
            params![thread.0, session.0, login.0, length, chain, asks_for_summary],
        )
    }

    /// The session that goes on under `key`, after a refresh of its token.
    pub fn refreshed_session(&self, key: Address) -> Result<Option<Address>> {
        let sql = "SELECT session FROM refreshed WHERE key = ?";
        self.database().row(sql, [key.0], |row| row.get(0).map(Address))
    }

    /// Notes that `session` goes on under `key`.
    pub fn set_refreshed(&self, key: Address, session: Address) -> Result<()> {
        self.replace("refreshed VALUES (?, ?)", params![key.0, session.0])
    }

    fn replace(&self, row: &str, values: impl rusqlite::Params) -> Result<()> {
        let database = self.database();
        database.change(|| database.write(&format!("REPLACE INTO {row}"), values).map(drop))
    }
}
