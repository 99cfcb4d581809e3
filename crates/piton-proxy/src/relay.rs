//! Forwards requests and replies, removing only hop-by-hop headers.

use std::future::Future;

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use serde_json::json;

use crate::server::ServerState;
use crate::variant::Variant;
use crate::{LogLevel, Upstream, body, upstream};

const MAX_HELD_BYTES: u64 = 32 << 20;

const HOP_BY_HOP: [&str; 10] = [
    "connection", "expect", "host", "keep-alive", "proxy-authenticate", "proxy-authorization",
    "proxy-connection", "te", "transfer-encoding", "upgrade",
];

/// Sends a request upstream. A failure to get any reply is Piton's own 502.
pub(crate) async fn send(
    state: &ServerState,
    parts: &Parts,
    body: impl Into<reqwest::Body>,
) -> Result<reqwest::Response, Response> {
    let upstream = upstream::choose(&state.config, parts);
    let reply = async {
        let client = upstream.client()?;
        let request = client.request(parts.method.clone(), upstream.url_for(&parts.uri));
        let request = request.headers(end_to_end(parts.headers.clone())).body(body).build()?;
        match Variant::of(upstream, parts) {
            Some(variant) => variant.send(upstream, parts, request).await,
            None => client.execute(request).await,
        }
    };
    reply.await.map_err(|error| bad_gateway(state, upstream, error))
}

pub(crate) fn bad_gateway(
    state: &ServerState,
    upstream: &Upstream,
    error: reqwest::Error,
) -> Response {
    let message = format!("Piton cannot reach {upstream}: {}", upstream::cause(error));
    state.backend.log(LogLevel::Warning, &message);
    error_response(StatusCode::BAD_GATEWAY, "upstream_error", &message)
}

/// Forwards a request that Piton has no part in, and relays the reply.
pub(crate) async fn forward(state: &ServerState, parts: &Parts, body: Body) -> Response {
    // A body that may have to be sent twice is read first.
    let has_variant = Variant::of(upstream::choose(&state.config, parts), parts).is_some();
    let is_small = body.size_hint().exact().is_some_and(|length| length <= MAX_HELD_BYTES);
    let body = if body.is_end_stream() {
        reqwest::Body::from("")
    } else if has_variant && is_small {
        match body::read(body).await {
            Ok(bytes) => bytes.into(),
            Err(_) => return StatusCode::BAD_REQUEST.into_response(),
        }
    } else {
        reqwest::Body::wrap_stream(body.into_data_stream())
    };
    pass(send(state, parts, body)).await
}

/// Relays the reply to a request that Piton has no part in.
pub(crate) async fn pass(
    reply: impl Future<Output = Result<reqwest::Response, Response>>,
) -> Response {
    match reply.await {
        Ok(reply) => response(reply.status(), reply.headers().clone(), reply.bytes_stream()),
        Err(error_response) => error_response,
    }
}

pub(crate) fn response(
    status: StatusCode,
    headers: HeaderMap,
    chunks: impl Stream<Item = reqwest::Result<Bytes>> + Send + 'static,
) -> Response {
    let flushed = chunks.then(|chunk| async {
        // An error closes the connection, and what came before it must get out first.
        if chunk.is_err() {
            tokio::task::yield_now().await;
        }
        chunk
    });
    let mut response = Response::new(Body::from_stream(flushed));
    *response.status_mut() = status;
    *response.headers_mut() = end_to_end(headers);
    response
}

/// An error of Piton's own, in a shape that the clients of both vendors read.
pub(crate) fn error_response(status: StatusCode, code: &str, message: &str) -> Response {
    let error = json!({"type": code, "code": code, "message": message});
    (status, Json(json!({"type": "error", "error": error}))).into_response()
}

pub(crate) fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim).filter(|text| !text.is_empty())
}

pub(crate) fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    let named = header_text(&headers, header::CONNECTION.as_str()).unwrap_or_default().to_owned();
    for name in named.split(',').map(str::trim).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
    headers
}
