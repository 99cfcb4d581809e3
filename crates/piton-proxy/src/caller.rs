//! Who sent a request. Nothing that Piton remembers passes from one caller to another.

use axum::http::HeaderMap;
use axum::http::request::Parts;
use bytes::Bytes;
use piton_core::Address;
use piton_core::wire::{Dialect, Request};

use crate::relay::header_text;
use crate::{AgentId, ProxyConfig};

const CREDENTIAL_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
const SESSION_HEADERS: [&str; 5] = [
    "x-claude-code-session-id", "session-id", "session_id", "x-session-id", "x-opencode-session-id",
];
const AGENT_HEADERS: [&str; 2] = ["x-claude-code-agent-id", "thread-id"];

#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub agent_id: AgentId,
    /// A hash of the instance, the credential, the session and the agent.
    pub key: Address,
    /// True if the request has a session id or a cache key that identifies its session.
    pub is_named: bool,
}

/// The part of a caller's key that is known before the body is read.
pub(crate) fn key_of(config: &ProxyConfig, parts: &Parts, dialect: Dialect) -> Address {
    // Plans of one mode would be wrong in another.
    let mode =
        format!("{} {} {:?} {}", config.name, dialect.name(), config.cut.strategy, config.shadow);
    let key_in_query =
        parts.uri.query().unwrap_or_default().split('&').find(|pair| pair.contains("key="));
    let header = |name: &&str| parts.headers.get(*name).map_or(&[][..], |value| value.as_bytes());
    let headers =
        CREDENTIAL_HEADERS.iter().chain(&SESSION_HEADERS).chain(&AGENT_HEADERS).map(header);
    let values =
        [mode.as_bytes(), key_in_query.unwrap_or_default().as_bytes()].into_iter().chain(headers);
    Address::derived("piton caller", &Vec::from_iter(values))
}

impl Caller {
    pub fn new(key: Address, headers: &HeaderMap, request: &Request<Bytes>) -> Self {
        let first = |names: &[&str]| {
            names.iter().find_map(|name| header_text(headers, name)).map(str::to_owned)
        };
        let session = first(&SESSION_HEADERS).or_else(|| request.session.clone());
        let agent = first(&AGENT_HEADERS)
            .filter(|agent| Some(agent) != session.as_ref())
            .unwrap_or_default();
        let name = session.as_deref().or(request.cache_key.as_deref());
        Self {
            key: Address::derived("piton session", &[&key.0, name.unwrap_or_default().as_bytes()]),
            is_named: name.is_some(),
            agent_id: AgentId { session, agent },
        }
    }
}
