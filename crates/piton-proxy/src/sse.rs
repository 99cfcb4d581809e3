//! Splits a byte stream into server-sent events, without changing the bytes.

use bytes::{Bytes, BytesMut};

#[derive(Default)]
pub(crate) struct SseBuffer(BytesMut);

impl SseBuffer {
    pub fn push(&mut self, chunk: &[u8]) {
        self.0.extend_from_slice(chunk);
    }

    /// The number of buffered bytes.
    pub fn buffered_len(&self) -> usize {
        self.0.len()
    }

    /// The length and the data of the first event, once it is whole.
    pub fn peek(&self) -> Option<(usize, Vec<u8>)> {
        let mut data = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &self.0) {
            let line = self.0[start..end].trim_ascii_end();
            if line.is_empty() {
                return Some((end + 1, data));
            }
            data.extend_from_slice(
                line.strip_prefix(b"data:").unwrap_or_default().trim_ascii_start(),
            );
            start = end + 1;
        }
        None
    }

    pub fn take(&mut self, length: usize) -> Bytes {
        self.0.split_to(length).freeze()
    }

    /// The data of the next whole event.
    pub fn next_data(&mut self) -> Option<Vec<u8>> {
        let (length, data) = self.peek()?;
        self.take(length);
        Some(data)
    }

    pub fn rest(&mut self) -> Bytes {
        self.take(self.buffered_len())
    }
}
