//! Who sent a request. Nothing that Piton remembers passes from one caller to another.

use axum::http::request::Parts;
use bytes::Bytes;
use piton_core::Address;
use piton_core::wire::{Chain, Dialect, Request};

use crate::login::{self, Login};
use crate::relay::header_text;
use crate::{AgentId, ProxyConfig, upstream};

const CREDENTIAL_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
const SESSION_HEADERS: [&str; 5] = [
    "x-claude-code-session-id", "session-id", "session_id", "x-session-id", "x-opencode-session-id",
];
const AGENT_HEADERS: [&str; 2] = ["x-claude-code-agent-id", "thread-id"];

#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub agent_id: AgentId,
    /// A hash of the instance, the session's first credential, the session and the agent.
    pub key: Address,
    /// True if the request has a session id or a cache key that identifies its session.
    pub is_named: bool,
    /// Set if the session is named, and its credential may be refreshed.
    pub login: Option<Login>,
}

/// The part of a caller's key that is known before the body is read. Headers that hold the token
/// `without` count as empty.
pub(crate) fn key_of(
    config: &ProxyConfig,
    parts: &Parts,
    dialect: Dialect,
    without: Option<&str>,
) -> Address {
    // Plans of one mode would be wrong in another.
    let mode =
        format!("{} {} {:?} {}", config.name, dialect.name(), config.cut.strategy, config.shadow);
    let key_in_query =
        parts.uri.query().unwrap_or_default().split('&').find(|pair| pair.contains("key="));
    let header = |name: &&str| parts.headers.get(*name).map_or(&[][..], |value| value.as_bytes());
    let is_left_out = |value: &[u8]| without.is_some_and(|token| value.ends_with(token.as_bytes()));
    let credentials =
        CREDENTIAL_HEADERS.iter().map(header).map(|it| if is_left_out(it) { &[] } else { it });
    let names = SESSION_HEADERS.iter().chain(&AGENT_HEADERS).map(header);
    let values = [mode.as_bytes(), key_in_query.unwrap_or_default().as_bytes()];
    Address::derived(
        "piton caller",
        &Vec::from_iter(values.into_iter().chain(credentials).chain(names)),
    )
}

/// The key of an owner's history with this head.
pub(crate) fn thread_key(owner: Address, head: Chain) -> Address {
    Address::derived("piton thread", &[&owner.0, &head.to_le_bytes()])
}

impl Caller {
    /// `key` is from [`key_of`].
    pub fn new(
        config: &ProxyConfig,
        key: Address,
        parts: &Parts,
        request: &Request<Bytes>,
    ) -> Self {
        let first = |names: &[&str]| {
            names.iter().find_map(|name| header_text(&parts.headers, name)).map(str::to_owned)
        };
        let session = first(&SESSION_HEADERS).or_else(|| request.session.clone());
        let agent = first(&AGENT_HEADERS)
            .filter(|agent| Some(agent) != session.as_ref())
            .unwrap_or_default();
        let name = session.as_deref().or(request.cache_key.as_deref());
        let in_session = |key: Address| {
            Address::derived("piton session", &[&key.0, name.unwrap_or_default().as_bytes()])
        };
        let login = name.and(login::expiring_token(&parts.headers)).map(|token| {
            let session = in_session(key_of(config, parts, request.dialect, Some(token)));
            Login::new(session, token, &parts.headers, request)
        });
        // A client on another machine names a folder there.
        let folder =
            upstream::is_loopback(&config.host).then(|| request.working_folder()).flatten();
        // Without a session's id, only the folder tells two projects with one first prompt apart.
        let key = match folder.as_ref().filter(|_| session.is_none()) {
            Some(folder) => Address::derived("piton folder", &[&key.0, folder.as_bytes()]),
            None => key,
        };
        Self {
            key: in_session(key),
            is_named: name.is_some(),
            login,
            agent_id: AgentId { session, agent, folder },
        }
    }
}
