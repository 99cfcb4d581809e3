//! The HTTP settings that downloads and chats share.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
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
