//! A second way to address a request, for when the upstream does not know it the first way.

use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use reqwest::{Request, Response};

use crate::relay::header_text;
use crate::{Upstream, cloud};

/// The first segments of routes that most servers have under `/v1`, and some have at their root.
const VERSIONED: [&str; 5] = ["messages", "chat", "responses", "models", "projects"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    /// `/v1` before a path that starts with this segment. SDKs differ in whether they add it to a
    /// base URL or expect it there, and one variable gives all of them theirs.
    Versioned(&'static str),
    /// The `Host` header that the client sent, which its signature covers.
    SignedHost,
}

impl Variant {
    pub fn of(upstream: &Upstream, parts: &Parts) -> Option<Self> {
        if cloud::has_aws_signature(parts) {
            return Some(Self::SignedHost);
        }
        let first = parts.uri.path().split('/').nth(1)?;
        let segment = VERSIONED.into_iter().find(|&segment| segment == first)?;
        let has_version = upstream.url().path().split('/').any(|segment| segment == "v1");
        (!has_version).then_some(Self::Versioned(segment))
    }

    /// Sends a request the way that last worked, or else as it came. If the upstream does not know
    /// it that way, the other way is tried.
    pub async fn send(
        self,
        upstream: &Upstream,
        parts: &Parts,
        request: Request,
    ) -> reqwest::Result<Response> {
        let (is_known, spare) = (self.is_known_for(upstream), request.try_clone());
        let first = self.send_one(is_known, upstream, parts, request).await?;
        let Some(spare) = spare.filter(|_| is_miss(&first)) else { return Ok(first) };
        match self.send_one(!is_known, upstream, parts, spare).await {
            Ok(second) if !is_miss(&second) => {
                if second.status().is_success() {
                    upstream.variants.lock().insert(self, !is_known);
                }
                Ok(second)
            }
            _ => Ok(first),
        }
    }

    fn is_known_for(self, upstream: &Upstream) -> bool {
        let learned = upstream.variants.lock().get(&self).copied();
        learned.unwrap_or_else(|| match self {
            // A server of Anthropic's kind has its routes where Anthropic's SDK looks for them.
            Self::Versioned("messages") => upstream.url().path() == "/",
            Self::Versioned(_) => {
                [Upstream::ANTHROPIC, Upstream::OPENAI].contains(&&*upstream.to_string())
            }
            Self::SignedHost => false,
        })
    }

    async fn send_one(
        self,
        is_applied: bool,
        upstream: &Upstream,
        parts: &Parts,
        mut request: Request,
    ) -> reqwest::Result<Response> {
        let client = match self {
            _ if !is_applied => upstream.client()?,
            Self::Versioned(_) => {
                let base = upstream.url().path().trim_end_matches('/');
                request.url_mut().set_path(&format!("{base}/v1{}", parts.uri.path()));
                upstream.client()?
            }
            Self::SignedHost => {
                let host = parts.headers.get(header::HOST);
                request.headers_mut().extend(host.map(|host| (header::HOST, host.clone())));
                // HTTP/2 has the URL's host in place of the header.
                upstream.http1_client()?
            }
        };
        client.execute(request).await
    }
}

/// Whether a reply is one that servers give for a route that they do not have. Some gateways answer
/// 403, and some their home page.
fn is_miss(reply: &Response) -> bool {
    let is_page =
        header_text(reply.headers(), "content-type").is_some_and(|it| it.starts_with("text/html"));
    match reply.status() {
        StatusCode::FORBIDDEN | StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => true,
        status => status.is_success() && is_page,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_added_unasked_only_where_it_is_sure_to_be() {
        let is_added = |url: &str, path: &str| {
            let (parts, ()) = axum::http::Request::post(path).body(()).unwrap().into_parts();
            let upstream = url.parse().unwrap();
            Variant::of(&upstream, &parts).map(|variant| variant.is_known_for(&upstream))
        };
        assert_eq!(is_added(Upstream::ANTHROPIC, "/messages"), Some(true));
        assert_eq!(is_added(Upstream::OPENAI, "/responses"), Some(true));
        assert_eq!(is_added("https://api.anthropic.com/v1/", "/messages"), None);
        assert_eq!(is_added("https://gateway.example", "/messages"), Some(true));
        assert_eq!(is_added("https://gateway.example/claude", "/messages"), Some(false));
        assert_eq!(is_added("https://gateway.example", "/chat/completions"), Some(false));
    }
}
