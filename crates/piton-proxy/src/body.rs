//! Reads whole bodies, up to a limit, and undoes their compression.

use std::io::Read;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use bytes::Bytes;
use futures_util::StreamExt;

use crate::relay::header_text;

pub(crate) const MAX_BYTES: usize = 256 << 20;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum BodyError {
    TooLarge,
    /// The sender disconnected, or the encoding is unknown or corrupt.
    Unreadable,
}

pub(crate) async fn read(body: Body) -> Result<Bytes, BodyError> {
    let announced =
        usize::try_from(body.size_hint().lower()).ok().filter(|&length| length <= MAX_BYTES);
    let mut bytes = Vec::with_capacity(announced.ok_or(BodyError::TooLarge)?);
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| BodyError::Unreadable)?;
        if bytes.len() + chunk.len() > MAX_BYTES {
            return Err(BodyError::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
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
