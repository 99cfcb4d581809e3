//! Reads whole bodies, up to a limit, and undoes their compression.

use std::io::Read;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use bytes::Bytes;
use futures_util::StreamExt;
use parking_lot::Mutex;

use crate::relay::header_text;

pub(crate) const MAX_BYTES: usize = 256 << 20;
/// The most memory that is kept for later bodies.
const MAX_SPARE_BYTES: usize = 32 << 20;
/// The allocator reuses a smaller buffer by itself.
const MIN_SPARE_BYTES: usize = 128 << 10;

/// The buffers of earlier bodies, oldest first. The system hands out new memory a page at a time,
/// which takes longer than receiving a body into it.
static SPARE_BUFFERS: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// A body's memory, which becomes a spare buffer once the body is done with.
struct Buffer(Vec<u8>);

impl Buffer {
    fn with_capacity(length: usize) -> Self {
        let mut spare = SPARE_BUFFERS.lock();
        let fits = |buffer: &Vec<u8>| (length..=2 * length).contains(&buffer.capacity());
        match spare.iter().rposition(fits) {
            Some(index) => Self(spare.remove(index)),
            // A history grows with each request.
            None => Self(Vec::with_capacity(length + length / 4)),
        }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if !(MIN_SPARE_BYTES..=MAX_SPARE_BYTES).contains(&self.0.capacity()) {
            return;
        }
        self.0.clear();
        let mut spare = SPARE_BUFFERS.lock();
        spare.push(std::mem::take(&mut self.0));
        while spare.iter().map(Vec::capacity).sum::<usize>() > MAX_SPARE_BYTES {
            spare.remove(0);
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum BodyError {
    TooLarge,
    /// The sender disconnected, or the encoding is unknown or corrupt.
    Unreadable,
}

pub(crate) async fn read(body: Body) -> Result<Bytes, BodyError> {
    let announced =
        usize::try_from(body.size_hint().lower()).ok().filter(|&length| length <= MAX_BYTES);
    let mut buffer = Buffer::with_capacity(announced.ok_or(BodyError::TooLarge)?);
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| BodyError::Unreadable)?;
        if buffer.0.len() + chunk.len() > MAX_BYTES {
            return Err(BodyError::TooLarge);
        }
        buffer.0.extend_from_slice(&chunk);
    }
    Ok(Bytes::from_owner(buffer))
}

pub(crate) fn encoding(headers: &HeaderMap) -> Option<String> {
    header_text(headers, "content-encoding")
        .map(str::to_ascii_lowercase)
        .filter(|name| name != "identity")
}

pub(crate) fn decode(headers: &HeaderMap, body: &Bytes) -> Result<Bytes, BodyError> {
    let decoder: Box<dyn Read> = match encoding(headers).as_deref() {
        None => return Ok(body.clone()),
        Some("gzip" | "x-gzip") => Box::new(flate2::bufread::MultiGzDecoder::new(&body[..])),
        Some("deflate") => Box::new(flate2::bufread::ZlibDecoder::new(&body[..])),
        Some("zstd") => {
            Box::new(zstd::Decoder::with_buffer(&body[..]).map_err(|_| BodyError::Unreadable)?)
        }
        Some(_) => return Err(BodyError::Unreadable),
    };
    let mut plain = Vec::new();
    decoder
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut plain)
        .map_err(|_| BodyError::Unreadable)?;
    if plain.len() > MAX_BYTES { Err(BodyError::TooLarge) } else { Ok(plain.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_is_reused_without_its_earlier_body() {
        let length = 3 * MIN_SPARE_BYTES;
        let mut first = Buffer::with_capacity(length);
        first.0.resize(length, b'a');
        let capacity = first.0.capacity();
        drop(first);
        let second = Buffer::with_capacity(length + 1000);
        assert_eq!((second.0.len(), second.0.capacity()), (0, capacity));
    }
}
