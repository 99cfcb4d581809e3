//! How many tokens a request may have.

use axum::http::request::Parts;
use bytes::Bytes;
use piton_core::wire::Request;

use crate::ProxyConfig;

/// The most tokens to forward.
pub(crate) fn threshold_for(config: &ProxyConfig, _: &Parts, _: &Request<Bytes>) -> usize {
    config.cut.threshold
}
