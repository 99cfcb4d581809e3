//! Reads the reported usage from a reply as it passes, and bills the request when the reply ends.

use async_stream::stream;
use axum::http::HeaderMap;
use bytes::Bytes;
use futures_util::Stream;
use piton_core::Address;
use piton_core::cut::UsageRecord;
use piton_core::wire::Usage;

use crate::archive_writer::ArchiveWriter;
use crate::body;
use crate::compactor::Attempt;
use crate::relay::text_of;
use crate::sse::Events;
use crate::thread::Correction;

/// A longer event or reply is passed on unread.
const MAX_HELD: usize = 8 << 20;

pub(crate) struct Meter {
    thread: Address,
    bill: UsageRecord,
    correction: Correction,
    archive_writer: ArchiveWriter,
    is_stream: bool,
    /// Kept only if they say how the body is compressed.
    headers: HeaderMap,
    held: Events,
}

impl Meter {
    pub fn new(attempt: &Attempt, headers: &HeaderMap, archive_writer: ArchiveWriter) -> Self {
        Self {
            thread: attempt.thread_key,
            bill: attempt.bill,
            correction: attempt.correction.clone(),
            is_stream: text_of(headers, "content-type")
                .is_some_and(|kind| kind.starts_with("text/event-stream")),
            headers: body::encoding(headers).map(|_| headers.clone()).unwrap_or_default(),
            held: Events::default(),
            archive_writer,
        }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        if self.held.held() > MAX_HELD {
            self.held = Events::default();
        }
        self.held.push(chunk);
        while self.is_stream
            && let Some(data) = self.held.next_data()
        {
            self.note(&data);
        }
    }

    /// The rest of the reply.
    pub fn around(
        mut self,
        reply: reqwest::Response,
    ) -> impl Stream<Item = reqwest::Result<Bytes>> {
        stream! {
            let mut left = reply.content_length();
            for await chunk in reply.bytes_stream() {
                if let Ok(chunk) = &chunk {
                    self.feed(chunk);
                    // The client may send its next request as soon as it has this chunk.
                    left = left.map(|left| left.saturating_sub(chunk.len() as u64));
                    if left == Some(0) {
                        self.finish();
                    }
                }
                yield chunk;
            }
            self.finish();
        }
    }

    fn finish(&mut self) {
        if !self.is_stream
            && let Ok(whole) = body::decode(&self.headers, &self.held.rest())
        {
            self.note(&whole);
        }
    }

    fn note(&mut self, json: &[u8]) {
        let Some(usage) = Usage::read(json) else { return };
        let sent = if self.bill.is_shadow { self.bill.received } else { self.bill.forwarded };
        // Later figures may add up the rounds of a server's own tools.
        if self.bill.usage.is_none_or(|earlier| earlier.input() == 0)
            && let Some(ratio) = usage.correction(sent)
        {
            self.correction.set(ratio);
        }
        self.bill.usage = Some(self.bill.usage.unwrap_or_default().merged(usage));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.archive_writer.bill(self.thread, self.bill);
    }
}
