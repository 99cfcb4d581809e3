//! One request with a history: rewritten, sent, and sent again smaller if it was too large.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use async_stream::stream;
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use piton_core::wire::{Dialect, Overflow, StreamEvent};

use crate::body::{self, BodyError};
use crate::compactor::Attempt;
use crate::events::ProxyEvent;
use crate::meter::UsageMeter;
use crate::relay::{self, error_response, header_text};
use crate::server::ServerState;
use crate::sse::SseBuffer;
use crate::upstream::Purpose;
use crate::{LogLevel, dump};

/// An error body or a first event longer than this is not examined for a context overflow.
const MAX_ERROR_LEN: usize = 4 << 20;

struct Exchange {
    state: Arc<ServerState>,
    parts: Arc<Parts>,
    attempt: Attempt,
}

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
    let body = if state.config.shadow {
        raw
    } else {
        drop(raw);
        parts.headers.remove(header::CONTENT_ENCODING);
        parts.headers.remove(header::CONTENT_LENGTH);
        body
    };
    if purpose != Purpose::Answer {
        return relay::pass(relay::send(&state, &parts, body)).await;
    }
    if state.compactor.is_over_budget(&attempt) {
        let message = format!(
            "this request cannot be cut to the threshold of {} tokens, and Piton runs with --strict",
            attempt.threshold
        );
        return error_response(StatusCode::BAD_REQUEST, "cliff_over_budget", &message);
    }
    // Usage and errors are read on their way back.
    parts.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    Exchange { state, parts: Arc::new(parts), attempt }
        .run(body)
        .await
        .unwrap_or_else(|error_response| error_response)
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
    let Some(attempt) = attempt else { return Ok(Prepared::Unchanged) };
    let body = attempt.body();
    if purpose == Purpose::Answer {
        report(state, &attempt, &body);
    }
    Ok(Prepared::Ready(Box::new(attempt), body))
}

fn report(state: &ServerState, attempt: &Attempt, body: &Bytes) {
    if attempt.request.is_probe {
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
async fn blocking<T: Send + 'static>(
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

impl Exchange {
    async fn run(mut self, body: Bytes) -> Result<Response, Response> {
        let mut reply = relay::send(&self.state, &self.parts, body).await?;
        while Overflow::may_have(reply.status().as_u16()) {
            let (status, headers) = (reply.status(), reply.headers().clone());
            let (read, overflow) = read_error(&mut reply).await;
            match self.shrink(overflow).await {
                Some(body) => reply = relay::send(&self.state, &self.parts, body).await?,
                None => {
                    let whole = futures_util::stream::iter(read).chain(reply.bytes_stream());
                    return Ok(relay::response(status, headers, whole));
                }
            }
        }
        let (status, mut headers) = (reply.status(), reply.headers().clone());
        if !status.is_success() {
            return Ok(relay::response(status, headers, reply.bytes_stream()));
        }
        if is_plain_stream(&reply) {
            headers.remove(header::CONTENT_LENGTH);
            return Ok(relay::response(status, headers, self.stream(reply)));
        }
        let meter = self.accept(&reply).await;
        Ok(relay::response(status, headers, meter.relay(reply)))
    }

    /// Relays events. Until the first output, a refusal for size is still answered by a smaller
    /// request, whose events then carry on the same stream.
    fn stream(
        mut self,
        mut reply: reqwest::Response,
    ) -> impl Stream<Item = reqwest::Result<Bytes>> {
        stream! {
            let mut events = SseBuffer::default();
            let mut sent_preamble = SentPreamble::default();
            let mut seen = Vec::new();
            'opening: while events.buffered_len() < MAX_ERROR_LEN {
                match reply.chunk().await {
                    Ok(Some(chunk)) => events.push(&chunk),
                    Ok(None) => break,
                    Err(error) => {
                        yield Ok(events.rest());
                        yield Err(error);
                        return;
                    }
                }
                while let Some((length, data)) = events.peek() {
                    match StreamEvent::read(&data) {
                        StreamEvent::Preamble => {
                            let event = events.take(length);
                            seen.extend_from_slice(&event);
                            if sent_preamble.is_new(&data) {
                                yield Ok(event);
                            }
                        }
                        StreamEvent::Overflow(overflow) => match self.resend(overflow).await {
                            Some(next) => {
                                reply = next;
                                events = SseBuffer::default();
                                seen = Vec::new();
                                sent_preamble.restart();
                            }
                            None => {
                                yield Ok(events.rest());
                                for await chunk in reply.bytes_stream() {
                                    yield chunk;
                                }
                                return;
                            }
                        },
                        StreamEvent::Refusal | StreamEvent::Output => break 'opening,
                    }
                }
            }
            let mut meter = self.accept(&reply).await;
            let rest = events.rest();
            meter.feed(&seen);
            meter.feed(&rest);
            yield Ok(rest);
            for await chunk in meter.relay(reply) {
                yield chunk;
            }
        }
    }

    /// Retries with smaller requests. Returns the event stream of the first one that gets one.
    async fn resend(&mut self, overflow: Overflow) -> Option<reqwest::Response> {
        let mut overflow = Some(overflow);
        loop {
            let body = self.shrink(overflow).await?;
            let mut reply = relay::send(&self.state, &self.parts, body).await.ok()?;
            if !Overflow::may_have(reply.status().as_u16()) {
                let is_stream = reply.status().is_success() && is_plain_stream(&reply);
                return if is_stream { Some(reply) } else { None };
            }
            overflow = read_error(&mut reply).await.1;
        }
    }

    async fn shrink(&mut self, overflow: Option<Overflow>) -> Option<Bytes> {
        let overflow = overflow?;
        let refused = self.attempt.clone();
        let smaller = blocking(&self.state, "the provider's refusal was passed on", move |state| {
            Ok(state.compactor.shrink(&refused, overflow)?.map(|attempt| {
                let body = attempt.body();
                report(state, &attempt, &body);
                (attempt, body)
            }))
        });
        let (attempt, body) = smaller.await??;
        self.attempt = attempt;
        Some(body)
    }

    /// Stores the accepted plan, frees the request's body, and returns a meter for the reply.
    async fn accept(self, reply: &reqwest::Response) -> UsageMeter {
        let Self { state, mut attempt, .. } = self;
        let meter =
            UsageMeter::new(&attempt, reply.headers(), state.compactor.archive_writer.clone());
        if attempt.is_tentative {
            blocking(&state, "a cut was not stored", move |state| {
                state.compactor.accept(&mut attempt)
            })
            .await;
        }
        meter
    }
}

/// How many opening events the client has had, so that a second stream does not repeat them.
#[derive(Default)]
struct SentPreamble {
    count: usize,
    to_skip: usize,
}

impl SentPreamble {
    fn is_new(&mut self, data: &[u8]) -> bool {
        if data.is_empty() || memchr::memmem::find(data, b"\"ping\"").is_some_and(|at| at < 16) {
            return true;
        }
        let is_new = self.to_skip == 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        self.count += usize::from(is_new);
        is_new
    }

    fn restart(&mut self) {
        self.to_skip = self.count;
    }
}

fn is_plain_stream(reply: &reqwest::Response) -> bool {
    let kind = header_text(reply.headers(), "content-type").unwrap_or_default();
    kind.starts_with("text/event-stream") && body::encoding(reply.headers()).is_none()
}

/// Reads the start of an error body. Returns it unchanged, with any context overflow that it
/// reports.
async fn read_error(
    reply: &mut reqwest::Response,
) -> (Vec<reqwest::Result<Bytes>>, Option<Overflow>) {
    let mut bytes = Vec::new();
    while bytes.len() < MAX_ERROR_LEN {
        match reply.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            Ok(None) => break,
            Err(error) => return (vec![Ok(bytes.into()), Err(error)], None),
        }
    }
    let bytes = Bytes::from(bytes);
    let plain = body::decode(reply.headers(), &bytes).unwrap_or_default();
    (vec![Ok(bytes)], Overflow::read(reply.status().as_u16(), &plain))
}
