//! Takes in one request with a history, and has it planned and sent.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use bytes::Bytes;
use piton_core::wire::Dialect;

use crate::attempt::Attempt;
use crate::body::{self, BodyError};
use crate::events::ProxyEvent;
use crate::relay::{self, error_response};
use crate::sending::Sending;
use crate::server::ServerState;
use crate::upstream::Purpose;
use crate::{LogLevel, dump};

enum Prepared {
    Ready(Box<Attempt>, Bytes),
    /// The request is forwarded unchanged.
    Unchanged,
    TooLarge,
}

pub(crate) async fn handle(
    state: Arc<ServerState>,
    mut parts: Parts,
    body: Body,
    dialect: Dialect,
    purpose: Purpose,
) -> Response {
    let raw = match body::read(body).await {
        Ok(raw) => raw,
        Err(BodyError::TooLarge) => return too_large(),
        Err(BodyError::Unreadable) => {
            return error_response(
                StatusCode::BAD_REQUEST,
                "invalid_request_error",
                "the request body could not be read to its end",
            );
        }
    };
    let parts_copy = parts.clone();
    let bytes = raw.clone();
    let prepared = blocking(&state, "the request was forwarded whole", move |state| {
        prepare(state, &parts_copy, &bytes, dialect, purpose)
    });
    let (attempt, body) = match prepared.await.unwrap_or(Prepared::Unchanged) {
        Prepared::Ready(attempt, body) => (*attempt, body),
        Prepared::Unchanged => return relay::pass(relay::send(&state, &parts, raw)).await,
        Prepared::TooLarge => return too_large(),
    };
    if state.compactor.is_over_budget(&attempt) {
        let message = format!(
            "this request cannot be cut to the threshold of {} tokens, and Piton runs with --strict",
            attempt.threshold
        );
        return error_response(StatusCode::BAD_REQUEST, "cliff_over_budget", &message);
    }
    // Usage and errors are read on their way back.
    parts.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    Sending::new(state, parts, raw, attempt, body).run().await
}

fn prepare(
    state: &ServerState,
    parts: &Parts,
    raw: &Bytes,
    dialect: Dialect,
    purpose: Purpose,
) -> piton_store::Result<Prepared> {
    let attempt = match body::decode(&parts.headers, raw) {
        Ok(plain) => state.compactor.prepare(parts, plain, dialect, purpose)?,
        Err(BodyError::TooLarge) => return Ok(Prepared::TooLarge),
        Err(BodyError::Unreadable) => None,
    };
    let Some(attempt) = attempt else {
        crate::bypass::report_unread(state, parts, raw);
        return Ok(Prepared::Unchanged);
    };
    let body = attempt.body();
    report(state, &attempt, &body);
    Ok(Prepared::Ready(Box::new(attempt), body))
}

/// Publishes and logs the event for an attempt.
pub(crate) fn report(state: &ServerState, attempt: &Attempt, body: &Bytes) {
    if attempt.purpose != Purpose::Answer || attempt.request.is_probe {
        return;
    }
    let event = state.events.publish(ProxyEvent::of(attempt));
    state.metrics.count(&event);
    state.backend.log(
        if attempt.usage_record.is_cut { LogLevel::News } else { LogLevel::Detail },
        &event.to_string(),
    );
    if let Some(folder) = &state.config.debug_dir
        && let Err(error) = dump::write(folder, &event, &attempt.request.body, body)
    {
        state
            .backend
            .log(LogLevel::Warning, &format!("cannot write to {}: {error}", folder.display()));
    }
}

fn too_large() -> Response {
    error_response(
        StatusCode::PAYLOAD_TOO_LARGE,
        "request_too_large",
        "the request is over Piton's limit of 256 MB",
    )
}

/// Runs `work` on a blocking thread. An error or a panic is logged after `consequence`.
pub(crate) async fn blocking<T: Send + 'static>(
    state: &Arc<ServerState>,
    consequence: &str,
    work: impl FnOnce(&ServerState) -> piton_store::Result<T> + Send + 'static,
) -> Option<T> {
    let shared = Arc::clone(state);
    let fault = match tokio::task::spawn_blocking(move || work(&shared)).await {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(fault)) => fault.to_string(),
        Err(_) => "an internal error, which is a bug in Piton".into(),
    };
    state.metrics.faults.fetch_add(1, Ordering::Relaxed);
    state.backend.log(LogLevel::Warning, &format!("{consequence}: {fault}"));
    None
}
