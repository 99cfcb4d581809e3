//! How many tokens a request may have.

use axum::http::request::Parts;
use bytes::Bytes;
use piton_core::wire::{Dialect, Request, Window};

use crate::{ProxyConfig, upstream};

/// The most tokens to forward: the user's threshold, or else one that suits the request's model.
pub(crate) fn threshold_for(
    config: &ProxyConfig,
    parts: &Parts,
    request: &Request<Bytes>,
) -> usize {
    if config.is_threshold_set {
        return config.cut.threshold;
    }
    // Only the clouds' routes name the model in the path.
    let in_path = upstream::model_in(parts);
    let model = in_path.as_deref().unwrap_or(&request.model);
    let is_extended = has_beta(parts, "context-1m");
    let window = Window::of(model, request.dialect, is_extended);
    // Anthropic itself takes an API key, or a login's token with its beta.
    let is_gateway = request.dialect == Dialect::Anthropic
        && !parts.headers.contains_key("x-api-key")
        && !has_beta(parts, "oauth-");
    if (in_path.is_some() || is_gateway) && !is_extended {
        return window.through_a_gateway().threshold();
    }
    window.threshold()
}

fn has_beta(parts: &Parts, name: &str) -> bool {
    let mut lists = parts.headers.get_all("anthropic-beta").iter();
    lists.any(|list| list.to_str().is_ok_and(|list| list.contains(name)))
}
