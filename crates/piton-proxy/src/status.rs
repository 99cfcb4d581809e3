//! The proxy's own routes. They have CliffCompaction's paths, so that its clients work.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_stream::stream;
use axum::Json;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use piton_core::Address;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;

use crate::relay::{error_response, header_text};
use crate::server::ServerState;
use crate::upstream::is_loopback;
use crate::{Fleet, metrics};

pub(crate) const PREFIX: &str = "/__cliff__/";
const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// The fields up to `uptime_s` are those of CliffCompaction. `docs/proxy-http.md` describes them all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProxyStatus {
    pub name: String,
    pub version: String,
    pub shadow: bool,
    pub strict: bool,
    pub threshold_tokens: usize,
    pub keep_recent: usize,
    pub store_entries: usize,
    pub store_bytes: usize,
    pub sessions_tracked: usize,
    pub code_stale: bool,
    pub watchers: usize,
    pub uptime_s: u64,
    pub settings: serde_json::Map<String, serde_json::Value>,
}

pub(crate) fn answer(state: Arc<ServerState>, parts: &Parts, route: &str) -> Response {
    match route {
        _ if is_cross_site(&state, parts) => error_response(
            StatusCode::FORBIDDEN,
            "permission_error",
            "web pages may not use Piton's routes",
        ),
        _ if !is_authorised(&state, parts) => {
            let message = "send the proxy's PITON_TOKEN as a bearer token";
            let refused = error_response(StatusCode::UNAUTHORIZED, "authentication_error", message);
            ([(header::WWW_AUTHENTICATE, "Bearer")], refused).into_response()
        }
        "health" if parts.method == Method::GET => {
            let team = state.backend.fleet().map(Fleet::is_connected);
            Json(serde_json::json!({"ok": true, "team_connected": team})).into_response()
        }
        "metrics" if parts.method == Method::GET => {
            ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], metrics::render(&state))
                .into_response()
        }
        "status" if parts.method == Method::GET => Json(status(&state)).into_response(),
        "events" if parts.method == Method::GET => events(state),
        _ => error_response(
            StatusCode::NOT_FOUND,
            "not_found_error",
            "Piton has only GET status, events, health and metrics here",
        ),
    }
}

fn is_authorised(state: &ServerState, parts: &Parts) -> bool {
    let Some(token) = &state.config.token else { return state.is_private };
    let given =
        header_text(&parts.headers, "authorization").and_then(|value| value.split_once(' '));
    // Hashes are compared, so the time taken says nothing of the token.
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && Address::of(given.trim()) == Address::of(token.trim())
    })
}

/// Whether a web page sent the request. With DNS rebinding a page counts as same-site, so on
/// loopback the `Host` header is checked too.
fn is_cross_site(state: &ServerState, parts: &Parts) -> bool {
    let header = |name| header_text(&parts.headers, name);
    let host = header("host").unwrap_or("localhost");
    let is_local_name = host.parse::<Authority>().is_ok_and(|host| is_loopback(host.host()));
    header("sec-fetch-site").is_some_and(|site| !matches!(site, "none" | "same-origin"))
        || header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host))
        || (state.is_private && !is_local_name)
}

fn status(state: &ServerState) -> ProxyStatus {
    let config = &state.config;
    let (store_entries, store_bytes) = state.compactor.memory_use();
    ProxyStatus {
        name: "piton".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        shadow: config.shadow,
        strict: config.strict,
        threshold_tokens: config.cut.threshold,
        keep_recent: config.cut.keep_recent,
        sessions_tracked: state.events.sessions(),
        code_stale: state.backend.is_outdated(),
        watchers: state.events.watchers(),
        uptime_s: state.started.elapsed().as_secs(),
        settings: config.shown.clone(),
        store_entries,
        store_bytes,
    }
}

fn events(state: Arc<ServerState>) -> Response {
    let (past, mut live) = state.events.subscribe();
    let mut is_stopping = state.is_stopping.subscribe();
    let encoded =
        |event| Ok::<_, Infallible>(sse::Event::default().json_data(event).unwrap_or_default());
    let events = stream! {
        for event in past {
            yield encoded(event);
        }
        loop {
            let next = tokio::select! {
                next = live.recv() => next,
                _ = is_stopping.wait_for(|&is| is) => break,
            };
            match next {
                Ok(event) => yield encoded(event),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => break,
            }
        }
    };
    Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)).into_response()
}
