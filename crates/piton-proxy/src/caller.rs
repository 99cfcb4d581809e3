//! Who sent a request. Nothing that Piton remembers passes from one caller to another.

use axum::http::HeaderMap;
use axum::http::request::Parts;
use bytes::Bytes;
use piton_core::Address;
use piton_core::wire::{Dialect, Request};

use crate::relay::text_of;
use crate::{AgentId, ProxyConfig};

const CREDENTIALS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
const SESSIONS: [&str; 5] = [
    "x-claude-code-session-id", "session-id", "session_id", "x-session-id", "x-opencode-session-id",
];
const AGENTS: [&str; 2] = ["x-claude-code-agent-id", "thread-id"];

#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub reader: AgentId,
    /// A hash of the instance, the credential, the session and the agent.
    pub key: Address,
    /// Whether anything tells its session from others.
    pub is_named: bool,
}

/// As much of a caller's key as is known before the body is read.
pub(crate) fn key_of(config: &ProxyConfig, parts: &Parts, dialect: Dialect) -> Address {
    // Plans of one mode would be wrong in another.
    let mode =
        format!("{} {} {:?} {}", config.name, dialect.name(), config.cut.strategy, config.shadow);
    let key_in_query =
        parts.uri.query().unwrap_or_default().split('&').find(|pair| pair.contains("key="));
    let header = |name: &&str| parts.headers.get(*name).map_or(&[][..], |value| value.as_bytes());
    let headers = CREDENTIALS.iter().chain(&SESSIONS).chain(&AGENTS).map(header);
    let values =
        [mode.as_bytes(), key_in_query.unwrap_or_default().as_bytes()].into_iter().chain(headers);
    Address::derived("piton caller", &Vec::from_iter(values))
}

impl Caller {
    pub fn new(key: Address, headers: &HeaderMap, request: &Request<Bytes>) -> Self {
        let first = |names: &[&str]| {
            names.iter().find_map(|name| text_of(headers, name)).map(str::to_owned)
        };
        let session = first(&SESSIONS).or_else(|| request.session.clone());
        let agent =
            first(&AGENTS).filter(|agent| Some(agent) != session.as_ref()).unwrap_or_default();
        let name = session.as_deref().or(request.cache_key.as_deref());
        Self {
            key: Address::derived("piton session", &[&key.0, name.unwrap_or_default().as_bytes()]),
            is_named: name.is_some(),
            reader: AgentId { session, agent },
        }
    }
}
