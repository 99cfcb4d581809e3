//! Reads whole bodies, up to a limit, and undoes their compression.

use std::io::Read;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use bytes::Bytes;
use futures_util::StreamExt;

use crate::relay::text_of;

pub(crate) const LARGEST: usize = 256 << 20;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    TooLarge,
    /// The sender broke off, or the encoding is unknown or damaged.
    Unreadable,
}

pub(crate) async fn read(body: Body) -> Result<Bytes, Fault> {
    let announced =
        usize::try_from(body.size_hint().lower()).ok().filter(|&length| length <= LARGEST);
    let mut bytes = Vec::with_capacity(announced.ok_or(Fault::TooLarge)?);
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Fault::Unreadable)?;
        if bytes.len() + chunk.len() > LARGEST {
            return Err(Fault::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

pub(crate) fn encoding(headers: &HeaderMap) -> Option<String> {
    text_of(headers, "content-encoding")
        .map(str::to_ascii_lowercase)
        .filter(|name| name != "identity")
}

pub(crate) fn decode(headers: &HeaderMap, body: &Bytes) -> Result<Bytes, Fault> {
    let decoder: Box<dyn Read> = match encoding(headers).as_deref() {
        None => return Ok(body.clone()),
        Some("gzip" | "x-gzip") => Box::new(flate2::bufread::MultiGzDecoder::new(&body[..])),
        Some("deflate") => Box::new(flate2::bufread::ZlibDecoder::new(&body[..])),
        Some("zstd") => {
            Box::new(zstd::Decoder::with_buffer(&body[..]).map_err(|_| Fault::Unreadable)?)
        }
        Some(_) => return Err(Fault::Unreadable),
    };
    let mut plain = Vec::new();
    decoder.take(LARGEST as u64 + 1).read_to_end(&mut plain).map_err(|_| Fault::Unreadable)?;
    if plain.len() > LARGEST { Err(Fault::TooLarge) } else { Ok(plain.into()) }
}
