//! The HTTP settings and the signs for a retry that downloads and chats share.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ureq::config::ConfigBuilder;
use ureq::http::{HeaderMap, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// Settings for requests to `url`. A failing status is a response like any other.
pub(crate) fn settings(url: &str) -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc builds slowly")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    let settings = ureq::Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("piton/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT));
    // A proxy cannot reach a server on this machine, and should not see what is sent to it.
    if is_loopback(url) { settings.proxy(None) } else { settings }
}

fn is_loopback(url: &str) -> bool {
    url.parse::<Uri>().ok().as_ref().and_then(Uri::host).is_some_and(|host| {
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

/// Describes a failed request without its address, which may hold a password.
pub(crate) fn cause(error: ureq::Error) -> String {
    match error {
        ureq::Error::BadUri(_) => "the address is not an http:// or https:// URL".into(),
        ureq::Error::Io(error) => error.to_string(),
        error => error.to_string(),
    }
}

pub(crate) fn is_busy(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429) || status.is_server_error()
}

pub(crate) fn is_dropped(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let ureq::Error::Io(error) = error else { return false };
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}

pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let asked = headers.get("retry-after")?.to_str().ok()?;
    match httpdate::parse_http_date(asked) {
        Ok(date) => Some(date.duration_since(SystemTime::now()).unwrap_or_default()),
        Err(_) => Duration::try_from_secs_f64(asked.parse().ok()?).ok(),
    }
}
