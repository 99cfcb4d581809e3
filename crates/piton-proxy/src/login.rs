//! Follows a session through a refresh of its token.
//!
//! A session's name is no secret, so a new token has to show that it holds the session: its history
//! must go on from the last one that the provider accepted, or have the same start and account. An API key never takes a session over.

use axum::http::HeaderMap;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use bytes::Bytes;
use piton_core::Address;
use piton_core::wire::Request;
use piton_store::{Journal, LastHistory, Result};
use serde_json::Value;

use crate::caller::thread_key;
use crate::relay::header_text;

/// A named session of one account, under whichever token.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Login {
    key: Address,
    /// True if the token or the request says whose it is.
    has_account: bool,
}

/// Which session a request belongs to.
pub(crate) enum Owner {
    /// The one that its own token started.
    Own,
    /// One that an earlier token started.
    Earlier(Address),
    /// Its own, though it follows a summary and another token has used the session's name.
    Unproven,
}

/// The request's bearer token, unless that is an API key.
pub(crate) fn expiring_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header_text(headers, "authorization")?.split_once(' ')?;
    let token = token.trim_start();
    let is_key = token.starts_with("sk-") && !token.starts_with("sk-ant-oat");
    (scheme.eq_ignore_ascii_case("bearer") && !is_key).then_some(token)
}

impl Login {
    /// `session` is the key that the session would have without `token`.
    pub fn new(
        session: Address,
        token: &str,
        headers: &HeaderMap,
        request: &Request<Bytes>,
    ) -> Self {
        let workspace = header_text(headers, "chatgpt-account-id").unwrap_or_default();
        let subject = subject_of(token).unwrap_or_default();
        let names =
            [&session.0[..], request.account.as_bytes(), workspace.as_bytes(), subject.as_bytes()];
        Self {
            key: Address::derived("piton login", &names),
            has_account: !request.account.is_empty() || !subject.is_empty(),
        }
    }

    /// Finds the session of a request whose token gives it the key `own`.
    pub fn owner(self, own: Address, request: &Request<Bytes>, journal: &Journal) -> Result<Owner> {
        if let Some(session) = journal.refreshed_session(own)? {
            return Ok(Owner::Earlier(session));
        }
        let histories = journal.last_histories(self.key)?;
        if histories.is_empty() || histories.iter().any(|last| last.session == own) {
            return Ok(Owner::Own);
        }
        let follows_summary = request.follows_summary();
        let goes_on = |last: &&LastHistory| {
            let extends =
                last.length < request.length() && request.chain(last.length) == Some(last.chain);
            let starts_alike = thread_key(last.session, request.head_chain()) == last.thread;
            // Nothing of a history is left after its summary.
            let is_summary = last.asks_for_summary && follows_summary;
            extends || (self.has_account && (starts_alike || is_summary))
        };
        let Some(last) = histories.iter().find(goes_on) else {
            return Ok(if follows_summary { Owner::Unproven } else { Owner::Own });
        };
        journal.set_refreshed(own, last.session)?;
        Ok(Owner::Earlier(last.session))
    }

    /// Records a history that the provider has accepted, if the model has had a part in it. Anyone
    /// could guess a first prompt.
    pub fn record(
        self,
        thread: Address,
        session: Address,
        request: &Request<Bytes>,
        journal: &Journal,
    ) -> Result<()> {
        if !request.has_turns() && !request.follows_summary() {
            return Ok(());
        }
        let last = LastHistory {
            thread,
            session,
            length: request.length(),
            chain: request.chain(request.length()).unwrap_or_default(),
            asks_for_summary: request.asks_for_summary(),
        };
        journal.set_last_history(self.key, last)
    }
}

/// The issuer and subject of a JSON Web Token. Its signature is not checked.
fn subject_of(token: &str) -> Option<String> {
    let claims =
        BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    Some(format!("{} {}", claims["iss"], claims.get("sub")?))
}
