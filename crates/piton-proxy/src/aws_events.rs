//! Splits the binary stream in which Bedrock wraps a model's events.

use axum::http::HeaderMap;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::{Buf, BytesMut};
use serde::Deserialize;

use crate::relay::header_text;

const CONTENT_TYPE: &str = "application/vnd.amazon.eventstream";
/// The lengths of the frame and of its headers, and a checksum of those.
const PRELUDE_LEN: usize = 12;
const CHECKSUM_LEN: usize = 4;
/// A longer frame is taken for damage, after which nothing more is read.
const MAX_FRAME_LEN: usize = 16 << 20;

pub(crate) struct AwsEventBuffer(BytesMut);

#[derive(Deserialize)]
struct Payload {
    /// The model's event, in Base64.
    bytes: String,
}

impl AwsEventBuffer {
    /// `None` unless the headers are those of such a stream.
    pub fn for_reply(headers: &HeaderMap) -> Option<Self> {
        (header_text(headers, "content-type")? == CONTENT_TYPE).then(|| Self(BytesMut::new()))
    }

    pub fn push(&mut self, chunk: &[u8]) {
        if self.0.len() <= MAX_FRAME_LEN {
            self.0.extend_from_slice(chunk);
        }
    }

    /// The model's event in the next whole frame. It is empty for a frame of another kind.
    pub fn next_data(&mut self) -> Option<Vec<u8>> {
        let mut prelude = self.0.get(..PRELUDE_LEN)?;
        let (length, headers_len) = (prelude.get_u32() as usize, prelude.get_u32() as usize);
        if length < PRELUDE_LEN + CHECKSUM_LEN || length > self.0.len() {
            return None;
        }
        let frame = self.0.split_to(length);
        let payload = frame[PRELUDE_LEN..length - CHECKSUM_LEN].get(headers_len..);
        let payload = payload.and_then(|json| serde_json::from_slice::<Payload>(json).ok());
        Some(payload.and_then(|it| BASE64_STANDARD.decode(it.bytes).ok()).unwrap_or_default())
    }
}
