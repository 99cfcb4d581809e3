//! Where a request goes, and whether it holds a history.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{Method, Uri, header};
use parking_lot::Mutex;
use piton_core::wire::Dialect;
use reqwest::{Client, ClientBuilder, Url, redirect};

use crate::ProxyConfig;
use crate::cloud::{self, ModelCall};
use crate::variant::Variant;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A reply may take hours, so only the client limits the wait. An upstream that is gone is noticed
/// when it leaves so many TCP keepalive probes unanswered.
const PROBES: u32 = 5;
const PROBE_INTERVAL: Duration = Duration::from_secs(15);

/// Path segments that only one of the vendors has.
const ANTHROPIC_ONLY: [&str; 4] = ["messages", "complete", "api", "inference-profiles"];
const OPENAI_ONLY: [&str; 10] = [
    "chat", "responses", "completions", "embeddings", "audio", "images", "moderations", "threads",
    "conversations", "realtime",
];

/// The base URL of a model API. It is shown without any password or query.
#[derive(Clone)]
pub struct Upstream {
    base: Url,
    /// Whether requests go to the host that the cloud has for their region or service.
    has_sibling_hosts: bool,
    client: OnceLock<Client>,
    http1_client: OnceLock<Client>,
    /// Whether the upstream last needed each variant of a request.
    pub(crate) variants: Arc<Mutex<HashMap<Variant, bool>>>,
}

/// What a request with a history asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Answer,
    /// A token count. It gets the rewrite that an answer would, and nothing is stored.
    Count,
    /// The provider's own compaction. It gets the plan in force, and no new one.
    Compact,
}

impl Upstream {
    /// Anthropic's public API.
    pub const ANTHROPIC: &str = "https://api.anthropic.com";
    /// OpenAI's public API.
    pub const OPENAI: &str = "https://api.openai.com";

    /// The whole URL, which may hold a secret.
    pub fn url(&self) -> &Url {
        &self.base
    }

    /// Whether the upstream is on loopback.
    pub fn is_local(&self) -> bool {
        is_loopback(self.base.host_str().unwrap_or_default())
    }

    /// Makes it stand for all of a cloud's hosts, as an SDK's default address does.
    pub fn with_sibling_hosts(self) -> Self {
        Self { has_sibling_hosts: true, ..self }
    }

    pub(crate) fn without_path(mut self) -> Self {
        self.base.set_path("");
        self
    }

    pub(crate) fn url_for(&self, uri: &Uri) -> Url {
        let base = self.base.path().trim_end_matches('/');
        // SDKs want `/v1` in their base URL, so people give it here too.
        let base = match base.strip_suffix("/v1") {
            Some(stripped) if uri.path().starts_with("/v1/") => stripped,
            _ => base,
        };
        let mut url = self.base.clone();
        url.set_path(&format!("{base}{}", uri.path()));
        if self.has_sibling_hosts
            && let Some(host) = cloud::sibling_host(url.host_str().unwrap_or_default(), url.path())
        {
            _ = url.set_host(Some(&host));
        }
        let query = Vec::from_iter(self.base.query().into_iter().chain(uri.query())).join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        url
    }

    /// The HTTP client, built on first use since loading certificates takes time and memory.
    pub(crate) fn client(&self) -> reqwest::Result<&Client> {
        self.client_in(&self.client, |builder| builder)
    }

    pub(crate) fn http1_client(&self) -> reqwest::Result<&Client> {
        self.client_in(&self.http1_client, ClientBuilder::http1_only)
    }

    fn client_in<'a>(
        &self,
        cell: &'a OnceLock<Client>,
        adjust: fn(ClientBuilder) -> ClientBuilder,
    ) -> reqwest::Result<&'a Client> {
        if let Some(client) = cell.get() {
            return Ok(client);
        }
        let mut builder = adjust(client_builder())
            .connect_timeout(CONNECT_TIMEOUT)
            .tcp_keepalive(PROBE_INTERVAL)
            .tcp_keepalive_interval(PROBE_INTERVAL)
            .tcp_keepalive_retries(PROBES);
        #[cfg(target_os = "linux")]
        {
            // This replaces the count of probes, and also holds while a request is being sent.
            builder = builder.tcp_user_timeout(PROBE_INTERVAL * (PROBES + 1));
        }
        // A proxy cannot reach a server on this machine, and should not see what is sent to it.
        if self.is_local() {
            builder = builder.no_proxy();
            if self.base.scheme() == "http" {
                builder = builder.tls_certs_only([]);
            }
        }
        let client = builder.build()?;
        Ok(cell.get_or_init(|| client))
    }
}

pub(crate) fn client_builder() -> ClientBuilder {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc builds slowly")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    Client::builder().redirect(redirect::Policy::none())
}

pub(crate) fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Describes a failed request without its address, which may hold a secret.
pub(crate) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

impl FromStr for Upstream {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let base =
            Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self {
            base: base.ok_or("it is not an http:// or https:// URL")?,
            has_sibling_hosts: false,
            client: OnceLock::new(),
            http1_client: OnceLock::new(),
            variants: Arc::default(),
        })
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.base.origin().ascii_serialization(),
            self.base.path().trim_end_matches('/')
        )
    }
}

impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The dialect and purpose of a request that may hold a history.
pub(crate) fn history_in(parts: &Parts) -> Option<(Dialect, Purpose)> {
    const ROUTES: [(&str, Dialect, Purpose); 6] = [
        ("/messages", Dialect::Anthropic, Purpose::Answer),
        ("/messages/count_tokens", Dialect::Anthropic, Purpose::Count),
        ("/chat/completions", Dialect::Chat, Purpose::Answer),
        ("/responses", Dialect::Responses, Purpose::Answer),
        ("/responses/input_tokens", Dialect::Responses, Purpose::Count),
        ("/responses/compact", Dialect::Responses, Purpose::Compact),
    ];
    let path = parts.uri.path().trim_end_matches('/');
    if parts.method != Method::POST || path.contains("/threads/") {
        return None;
    }
    match ROUTES.iter().find(|(end, ..)| path.ends_with(end)) {
        Some(&(_, dialect, purpose)) => Some((dialect, purpose)),
        None => ModelCall::in_path(path)?.history(),
    }
}

/// The model that a request's path names.
pub(crate) fn model_in(parts: &Parts) -> Option<String> {
    ModelCall::in_path(parts.uri.path()).filter(|call| call.history().is_some())?.model()
}

/// Picks a request's upstream. An API key must not reach the other vendor, so the headers decide
/// for a route that both vendors have.
pub(crate) fn choose<'a>(config: &'a ProxyConfig, parts: &'a Parts) -> &'a Upstream {
    if let Some(mounted) = parts.extensions.get::<Arc<Upstream>>() {
        return mounted;
    }
    let cloud_dialect = ModelCall::in_path(parts.uri.path()).and_then(|call| call.history());
    let is_cloud_claude = matches!(cloud_dialect, Some((Dialect::Anthropic, _)));
    let has_segment =
        |names: &[&str]| parts.uri.path().split('/').any(|segment| names.contains(&segment));
    let has_header = |name: &str| parts.headers.contains_key(name);
    let is_anthropic_set = config.anthropic.to_string() != Upstream::ANTHROPIC;
    let is_openai_set = config.openai.to_string() != Upstream::OPENAI;
    let is_for_openai = if has_segment(&OPENAI_ONLY) && !is_cloud_claude {
        true
    } else if has_header("anthropic-version") || has_header("x-api-key") {
        false
    } else if is_anthropic_set != is_openai_set && !parts.uri.path().ends_with("/messages") {
        is_openai_set
    } else {
        has_header(header::AUTHORIZATION.as_str())
            && !has_segment(&ANTHROPIC_ONLY)
            && !is_cloud_claude
    };
    if is_for_openai { &config.openai } else { &config.anthropic }
}
