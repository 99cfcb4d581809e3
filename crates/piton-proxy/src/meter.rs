//! Reads the reported usage from a reply as it passes, and records it when the reply ends.

use async_stream::stream;
use axum::http::HeaderMap;
use bytes::Bytes;
use futures_util::Stream;
use piton_core::Address;
use piton_core::cut::UsageRecord;
use piton_core::wire::Usage;

use crate::archive_writer::ArchiveWriter;
use crate::attempt::Attempt;
use crate::aws_events::AwsEventBuffer;
use crate::body;
use crate::relay::header_text;
use crate::sse::SseBuffer;
use crate::thread::Correction;

/// A longer event or reply is passed on unread.
const MAX_BUFFERED_BYTES: usize = 8 << 20;

pub(crate) struct UsageMeter {
    thread: Address,
    usage_record: UsageRecord,
    correction: Correction,
    archive_writer: ArchiveWriter,
    is_stream: bool,
    /// The reply's headers if its body is compressed, or else empty.
    headers: HeaderMap,
    buffer: SseBuffer,
    aws_events: Option<AwsEventBuffer>,
}

impl UsageMeter {
    pub fn new(attempt: &Attempt, headers: &HeaderMap, archive_writer: ArchiveWriter) -> Self {
        Self {
            thread: attempt.thread_key,
            usage_record: attempt.usage_record,
            correction: attempt.correction.clone(),
            is_stream: header_text(headers, "content-type")
                .is_some_and(|kind| kind.starts_with("text/event-stream")),
            headers: if body::encoding(headers).is_some() {
                headers.clone()
            } else {
                HeaderMap::new()
            },
            buffer: SseBuffer::default(),
            aws_events: AwsEventBuffer::for_reply(headers),
            archive_writer,
        }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        if let Some(events) = &mut self.aws_events {
            events.push(chunk);
            while let Some(data) = self.aws_events.as_mut().and_then(AwsEventBuffer::next_data) {
                self.read_usage(&data);
            }
            return;
        }
        if self.buffer.buffered_len() > MAX_BUFFERED_BYTES {
            self.buffer = SseBuffer::default();
        }
        self.buffer.push(chunk);
        while self.is_stream
            && let Some(data) = self.buffer.next_data()
        {
            self.read_usage(&data);
        }
    }

    /// Streams the rest of the reply, reading usage from each chunk.
    pub fn relay(mut self, reply: reqwest::Response) -> impl Stream<Item = reqwest::Result<Bytes>> {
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
            && let Ok(whole) = body::decode(&self.headers, &self.buffer.rest())
        {
            self.read_usage(&whole);
        }
    }

    fn read_usage(&mut self, json: &[u8]) {
        let Some(usage) = Usage::read(json) else { return };
        let sent = if self.usage_record.is_shadow {
            self.usage_record.received
        } else {
            self.usage_record.forwarded
        };
        // Later figures may add up the rounds of a server's own tools.
        if self.usage_record.usage.is_none_or(|earlier| earlier.input() == 0)
            && let Some(ratio) = usage.correction(sent)
        {
            self.correction.set(ratio);
        }
        self.usage_record.usage = Some(self.usage_record.usage.unwrap_or_default().merged(usage));
    }
}

impl Drop for UsageMeter {
    fn drop(&mut self) {
        self.archive_writer.record_usage(self.thread, self.usage_record);
    }
}
