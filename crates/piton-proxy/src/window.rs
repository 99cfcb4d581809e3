//! How many tokens a request may have.

use axum::http::request::Parts;
use bytes::Bytes;
use piton_core::wire::{Request, Window};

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
    let in_path = if request.model.is_empty() { upstream::model_in(parts) } else { None };
    let model = in_path.as_deref().unwrap_or(&request.model);
    let mut betas = parts.headers.get_all("anthropic-beta").iter();
    let is_extended = betas.any(|list| list.to_str().is_ok_and(|it| it.contains("context-1m")));
    Window::of(model, request.dialect, is_extended).threshold()
}
