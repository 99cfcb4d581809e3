//! Looks at the opening of a reply, which may be an error, before the client gets it.

use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::{Instant, timeout_at};

use crate::body;
use crate::relay::header_text;

/// An error body or a first event longer than this is not examined.
pub(crate) const MAX_ERROR_LEN: usize = 4 << 20;
/// How long a body is held back, so that a client does not give up waiting for the headers.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// How many opening events the client has had, so that a second stream does not repeat them.
#[derive(Default)]
pub(crate) struct SentPreamble {
    pub count: usize,
    to_skip: usize,
}

impl SentPreamble {
    pub fn is_new(&mut self, data: &[u8]) -> bool {
        if data.is_empty() || memchr::memmem::find(data, b"\"ping\"").is_some_and(|at| at < 16) {
            return true;
        }
        let is_new = self.to_skip == 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        self.count += usize::from(is_new);
        is_new
    }

    pub fn restart(&mut self) {
        self.to_skip = self.count;
    }
}

/// True for a stream of events that is not compressed.
pub(crate) fn is_plain_stream(reply: &reqwest::Response) -> bool {
    has_type(reply, "text/event-stream") && body::encoding(reply.headers()).is_none()
}

pub(crate) fn has_type(reply: &reqwest::Response, kind: &str) -> bool {
    header_text(reply.headers(), "content-type").is_some_and(|it| it.starts_with(kind))
}

/// Returns a reply that is the same as `reply`, and the start of its body, decompressed.
pub(crate) async fn peek(mut reply: reqwest::Response) -> (reqwest::Response, Bytes) {
    let deadline = Instant::now() + MAX_WAIT;
    // Some servers label a stream of events as JSON.
    let is_events =
        |start: &[u8]| [&b"data:"[..], b"event:", b":"].iter().any(|it| start.starts_with(it));
    let (mut start, mut has_ended, mut fault) = (Vec::new(), false, None);
    while !has_ended && fault.is_none() && start.len() < MAX_ERROR_LEN && !is_events(&start) {
        match timeout_at(deadline, reply.chunk()).await {
            Ok(Ok(Some(chunk))) => start.extend_from_slice(&chunk),
            Ok(Ok(None)) => has_ended = true,
            Ok(Err(error)) => fault = Some(error),
            Err(_) => break,
        }
    }
    let (start, status, headers) = (Bytes::from(start), reply.status(), reply.headers().clone());
    let plain = body::decode(&headers, &start).unwrap_or_default();
    let mut same = axum::http::Response::new(if has_ended {
        reqwest::Body::from(start)
    } else {
        let read = futures_util::stream::iter([Ok(start)].into_iter().chain(fault.map(Err)));
        reqwest::Body::wrap_stream(read.chain(reply.bytes_stream()))
    });
    (*same.status_mut(), *same.headers_mut()) = (status, headers);
    (same.into(), plain)
}
