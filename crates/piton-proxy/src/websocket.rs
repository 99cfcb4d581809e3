//! WebSocket connections, which pass through unread.

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use crate::bypass::Bypass;
use crate::relay::{self, error_response, header_text};
use crate::server::ServerState;
use crate::upstream;

pub(crate) fn is_upgrade(parts: &Parts) -> bool {
    header_text(&parts.headers, "upgrade").is_some_and(|it| it.eq_ignore_ascii_case("websocket"))
}

pub(crate) async fn handle(state: &ServerState, mut parts: Parts) -> Response {
    let path = parts.uri.path().trim_end_matches('/');
    let (is_responses, is_realtime) = (path.ends_with("/responses"), path.ends_with("/realtime"));
    let wants_http = is_responses && falls_back_to_http(&parts.headers);
    let is_handshake = parts.headers.contains_key(header::SEC_WEBSOCKET_KEY);
    let client = match parts.extensions.remove::<OnUpgrade>() {
        Some(client) if is_handshake && !wants_http => client,
        _ => {
            let message = "use HTTP for this request, so that Piton can cut its history";
            return error_response(
                StatusCode::UPGRADE_REQUIRED,
                "websocket_not_supported",
                message,
            );
        }
    };
    let upstream = upstream::choose(&state.config, &parts);
    let handshake = async {
        let request = upstream.http1_client()?.get(upstream.url_for(&parts.uri));
        request.headers(with_upgrade(&parts.headers)).send().await
    };
    let reply = match handshake.await {
        Ok(reply) if reply.status() == StatusCode::SWITCHING_PROTOCOLS => reply,
        Ok(refusal) => return relay::pass(async { Ok(refusal) }).await,
        Err(error) => return relay::bad_gateway(state, upstream, error),
    };
    if is_responses || is_realtime {
        Bypass::WebSocket.report(state);
    }
    let mut response = Response::new(Body::empty());
    *response.status_mut() = StatusCode::SWITCHING_PROTOCOLS;
    *response.headers_mut() = with_upgrade(reply.headers());
    tokio::spawn(async move {
        if let (Ok(client), Ok(mut server)) = tokio::join!(client, reply.upgrade()) {
            _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut server).await;
        }
    });
    response
}

/// Codex takes status 426 as the sign to use HTTP at once, and then sends its whole history.
fn falls_back_to_http(headers: &HeaderMap) -> bool {
    let names_codex = |name| {
        header_text(headers, name).is_some_and(|it| it.to_ascii_lowercase().starts_with("codex"))
    };
    names_codex("originator")
        || names_codex("user-agent")
        || headers.contains_key("x-codex-turn-metadata")
}

fn with_upgrade(headers: &HeaderMap) -> HeaderMap {
    let mut headers = relay::end_to_end(headers.clone());
    headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
    headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
    headers
}
