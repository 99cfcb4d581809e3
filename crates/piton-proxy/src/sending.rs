//! Sends a request until the provider accepts it, or nothing is left to try. Nothing is sent again
//! once the client has had any of the model's output.

use std::sync::Arc;

use async_stream::stream;
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use axum::http::request::Parts;
use axum::response::Response;
use bytes::Bytes;
use futures_util::Stream;
use piton_core::wire::{Refusal, RefusalCause, StreamEvent};

use crate::attempt::Attempt;
use crate::exchange::{blocking, report};
use crate::meter::UsageMeter;
use crate::opening::{MAX_ERROR_LEN, SentPreamble, has_type, is_plain_stream, peek};
use crate::retry::{Retries, Stage};
use crate::server::ServerState;
use crate::sse::SseBuffer;
use crate::upstream::{self, Purpose};
use crate::{LogLevel, relay};

const BETA_HEADER: &str = "anthropic-beta";

pub(crate) struct Sending {
    state: Arc<ServerState>,
    parts: Parts,
    /// The body as it came, which may be compressed.
    received: Bytes,
    attempt: Attempt,
    /// The body of `attempt`.
    body: Bytes,
    retries: Option<Retries>,
}

enum Verdict {
    Accepted,
    /// An error, with the refusal of the request's body if it is one.
    Error(Option<Refusal>),
}

impl Sending {
    pub fn new(
        state: Arc<ServerState>,
        parts: Parts,
        received: Bytes,
        attempt: Attempt,
        body: Bytes,
    ) -> Self {
        Self { state, parts, received, attempt, body, retries: None }
    }

    pub async fn run(mut self) -> Response {
        let reply = match self.send().await {
            Ok(reply) => reply,
            Err(error_response) => return error_response,
        };
        let (status, mut headers) = (reply.status(), reply.headers().clone());
        if self.attempt.purpose != Purpose::Answer {
            return relay::response(status, headers, reply.bytes_stream());
        }
        if is_plain_stream(&reply) {
            headers.remove(CONTENT_LENGTH);
            return relay::response(status, headers, self.stream(reply));
        }
        let meter = self.accept(&reply).await;
        relay::response(status, headers, meter.relay(reply))
    }

    /// Returns the first reply that is no error. If all are refusals, the client gets the one that
    /// says most about its own request.
    async fn send(&mut self) -> Result<reqwest::Response, Response> {
        let mut best: Option<(u8, Response)> = None;
        loop {
            let (parts, body) = self.outgoing();
            let reply = relay::send(&self.state, &parts, body).await?;
            let (reply, refusal) = match self.judge(reply).await {
                (reply, Verdict::Accepted) => return Ok(reply),
                (reply, Verdict::Error(refusal)) => (reply, refusal),
            };
            let response =
                relay::response(reply.status(), reply.headers().clone(), reply.bytes_stream());
            let Some(refusal) = refusal else { return Err(response) };
            let worth = self.worth_to_client(refusal.cause);
            let kept = best.take().filter(|&(other, _)| other > worth).unwrap_or((worth, response));
            if !self.retry(refusal).await {
                return Err(kept.1);
            }
            best = Some(kept);
        }
    }

    /// Ranks a refusal of the current attempt.
    fn worth_to_client(&self, cause: RefusalCause) -> u8 {
        let is_in_force = self.retries.as_ref().is_some_and(|it| it.stage == Stage::InForce);
        let has_new_plan = self.attempt.is_tentative() && !self.attempt.is_whole() && !is_in_force;
        match cause {
            // Without Piton neither would have come.
            _ if has_new_plan || cause == RefusalCause::StaleThinking => 0,
            // It would hide the real fault of a request that is short enough once it is cut.
            RefusalCause::TooLong(_) => 1,
            _ => 2,
        }
    }

    async fn judge(&self, reply: reqwest::Response) -> (reqwest::Response, Verdict) {
        let status = reply.status();
        if Refusal::may_have(status.as_u16()) {
            let (reply, start) = peek(reply).await;
            return (reply, Verdict::Error(Refusal::read(status.as_u16(), &start)));
        }
        if !status.is_success() {
            return (reply, Verdict::Error(None));
        }
        // A gateway that has sent its headers early can only put an error in the body.
        if !has_type(&reply, "application/json") {
            return (reply, Verdict::Accepted);
        }
        let (reply, start) = peek(reply).await;
        if memchr::memmem::find(&start, b"\"error\"").is_none() {
            return (reply, Verdict::Accepted);
        }
        match StreamEvent::read(&start) {
            StreamEvent::Preamble | StreamEvent::Output => (reply, Verdict::Accepted),
            error => (reply, Verdict::Error(Refusal::in_event(error, &start))),
        }
    }

    /// The headers and the body to send for the current attempt.
    fn outgoing(&self) -> (Parts, Bytes) {
        let mut parts = self.parts.clone();
        if self.retries.is_some() {
            // It was used for another body.
            parts.headers.remove("idempotency-key");
        }
        let is_last_resort = self.retries.as_ref().is_some_and(|it| it.stage > Stage::Cleared);
        if self.state.config.shadow || (is_last_resort && self.attempt.is_whole()) {
            return (parts, self.received.clone());
        }
        parts.headers.remove(CONTENT_ENCODING);
        parts.headers.remove(CONTENT_LENGTH);
        if let Some(beta) = self.attempt.plan.beta(&self.attempt.request) {
            let lines = parts.headers.get_all(BETA_HEADER).iter().filter_map(|it| it.to_str().ok());
            let others = lines.flat_map(|line| line.split(',')).filter(|it| it.trim() != beta);
            if let Ok(value) = HeaderValue::try_from(Vec::from_iter(others.chain([beta])).join(","))
            {
                parts.headers.insert(BETA_HEADER, value);
            }
        }
        (parts, self.body.clone())
    }

    /// Relays events. Until the first output, a refusal is still answered by another request, whose
    /// events then carry on the same stream.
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
                        StreamEvent::Output => break 'opening,
                        error => {
                            let refusal = Refusal::in_event(error, &data);
                            let Some(next) = self.resend(refusal, sent_preamble.count > 0).await else {
                                yield Ok(events.rest());
                                for await chunk in reply.bytes_stream() {
                                    yield chunk;
                                }
                                return;
                            };
                            reply = next;
                            events = SseBuffer::default();
                            seen = Vec::new();
                            sent_preamble.restart();
                        }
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

    /// Answers an `error` event. Returns the stream of the first further attempt that gets one.
    async fn resend(
        &mut self,
        refusal: Option<Refusal>,
        is_announced: bool,
    ) -> Option<reqwest::Response> {
        let mut refusal = refusal?;
        // Providers check a request before they announce a reply, except for its size.
        if is_announced && refusal.cause == RefusalCause::Invalid {
            refusal.cause = RefusalCause::Unclear { status: 200 };
        }
        if !self.retry(refusal).await {
            return None;
        }
        self.send().await.ok().filter(is_plain_stream)
    }

    /// Goes on to the next attempt. Returns false if there is none.
    async fn retry(&mut self, refusal: Refusal) -> bool {
        let (mut attempt, refused) = (self.attempt.clone(), self.body.clone());
        let mut retries = self.retries.clone().unwrap_or_default();
        let next = blocking(&self.state, "the provider's refusal was passed on", move |state| {
            let before = (retries.stage, attempt.rung);
            let Some(body) = retries.next(&state.compactor, &mut attempt, refused, refusal)? else {
                return Ok(None);
            };
            if (retries.stage, attempt.rung) != before {
                report(state, &attempt, &body);
            }
            Ok(Some((attempt, body, Some(retries))))
        });
        let Some(Some(next)) = next.await else { return false };
        (self.attempt, self.body, self.retries) = next;
        true
    }

    /// Stores the accepted plan, frees the request's body, and returns a meter for the reply.
    async fn accept(self, reply: &reqwest::Response) -> UsageMeter {
        let Self { state, parts, attempt, retries, .. } = self;
        let meter =
            UsageMeter::new(&attempt, reply.headers(), state.compactor.archive_writer.clone());
        if attempt.is_tentative() || attempt.caller.login.is_some() {
            blocking(&state, "a cut was not stored", move |state| {
                state.compactor.accept(&attempt, retries.is_some())?;
                retries.map_or(Ok(()), |retries| learn(state, &parts, &attempt, &retries))
            })
            .await;
        }
        meter
    }
}

/// Remembers the shape that the provider took after a refusal, and tells the user what happened.
fn learn(
    state: &ServerState,
    parts: &Parts,
    attempt: &Attempt,
    retries: &Retries,
) -> piton_store::Result<()> {
    let upstream = upstream::choose(&state.config, parts);
    let model = attempt.model();
    let reason = retries.reason.as_deref().unwrap_or_default();
    let refused = format!("{upstream} refused a request to {model} as Piton had changed it");
    if retries.is_reshaped {
        let (before, shape) = (state.compactor.remember_shape(attempt)?, attempt.plan.shape);
        if before != shape {
            let line = format!("{refused}, so Piton now {}", shape.changes_from(before));
            state.log_once(LogLevel::Notice, &line);
        }
    }
    let outcome = match retries.stage {
        Stage::Proposed => return Ok(()),
        Stage::Cleared => "only old tool results were taken out",
        Stage::InForce | Stage::Original if attempt.is_whole() => "it went as the agent sent it",
        Stage::InForce | Stage::Original => "it went without the new cut or rules",
    };
    state.warn_once(&format!("{refused} ({reason}), so {outcome}; Piton tries again later"));
    Ok(())
}
