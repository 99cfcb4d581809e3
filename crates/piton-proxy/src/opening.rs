//! Looks at the opening of a reply, which may be an error, before the client gets it.

use bytes::Bytes;
use futures_util::StreamExt;

use crate::body;
use crate::relay::header_text;

/// An error body or a first event longer than this is not examined.
pub(crate) const MAX_ERROR_LEN: usize = 4 << 20;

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
    let mut start = Vec::new();
    let last = loop {
        match reply.chunk().await {
            Ok(Some(chunk)) if start.len() < MAX_ERROR_LEN => start.extend_from_slice(&chunk),
            last => break last.transpose(),
        }
    };
    let (start, status, headers) = (Bytes::from(start), reply.status(), reply.headers().clone());
    let plain = body::decode(&headers, &start).unwrap_or_default();
    let mut same = axum::http::Response::new(match last {
        None => reqwest::Body::from(start),
        Some(last) => {
            let read = futures_util::stream::iter([Ok(start), last]);
            reqwest::Body::wrap_stream(read.chain(reply.bytes_stream()))
        }
    });
    (*same.status_mut(), *same.headers_mut()) = (status, headers);
    (same.into(), plain)
}
