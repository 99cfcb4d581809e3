//! TLS with libpq's options. Files are read at each connection, so a renewed one needs no restart.

mod authorities;
mod certificate;
mod identity;
mod verifier;

use std::path::Path;
use std::sync::Arc;

use identity::Identity;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres::tls::{MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres_rustls::MakeRustlsConnect;
use verifier::Verifier;

use crate::dial::Socket;
use crate::url::{Options, files};
use crate::{Error, Result, Url};

/// Checks the options that depend on each other.
pub(crate) fn check(options: &Options) -> Result<()> {
    let mode = options.get("sslmode").unwrap_or("verify-full");
    if options.is("sslrootcert", "system") && mode != "verify-full" {
        return Err(options.fault("sslmode", "is too weak for sslrootcert=system; use verify-full"));
    }
    if options.is("sslnegotiation", "direct") && ["disable", "allow", "prefer"].contains(&mode) {
        return Err(options.fault("sslmode", "is too weak for sslnegotiation=direct; use require"));
    }
    versions(options).map(drop)
}

fn versions(options: &Options) -> Result<Vec<&'static SupportedProtocolVersion>> {
    const NAMES: [&str; 4] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
    let minor = |option: &str, default: usize| {
        let Some(text) = options.get(option) else { return Ok(default) };
        (NAMES.iter().position(|name| name.eq_ignore_ascii_case(text)))
            .ok_or_else(|| options.invalid(option, "use TLSv1.2 or TLSv1.3"))
    };
    let range = minor("ssl_min_protocol_version", 2)?..=minor("ssl_max_protocol_version", 3)?;
    let known = [(2, &TLS12), (3, &TLS13)].into_iter();
    let versions = Vec::from_iter(known.filter(|(minor, _)| range.contains(minor)).map(|it| it.1));
    if versions.is_empty() {
        let advice = "use at least TLSv1.2, and no less than ssl_min_protocol_version";
        return Err(options.invalid("ssl_max_protocol_version", advice));
    }
    Ok(versions)
}

/// Encrypts a socket to `host`.
pub(crate) async fn handshake(
    url: &Url,
    host: &str,
    socket: Socket,
) -> Result<impl TlsStream + Send + Unpin + use<>> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc builds slowly")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let identity = Arc::new(Identity::load(url, &provider)?);
    let mut config = ClientConfig::builder_with_provider(Arc::clone(&provider))
        .with_protocol_versions(&versions(&url.options)?)
        .map_err(|error| Error::Untrusted(error.to_string()))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier::new(url, host, provider)?))
        .with_client_cert_resolver(identity.clone());
    config.alpn_protocols = vec![b"postgresql".into()];
    config.enable_sni = url.options.get("sslsni").is_none_or(|value| value.starts_with('1'));

    let mut maker = MakeRustlsConnect::new(config);
    let Ok(connector) = MakeTlsConnect::<Socket>::make_tls_connect(&mut maker, host);
    let stream = connector.connect(socket).await.map_err(|error| {
        Error::Untrusted(match error.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(rustls::Error::General(fault)) => fault.clone(),
            _ => error.to_string(),
        })
    })?;
    if url.options.is("sslcertmode", "require") && !identity.was_sent() {
        return Err(Error::Login("sslcertmode=require, but no certificate was exchanged".into()));
    }
    Ok(stream)
}

/// The sections of one kind in a PEM file.
fn read_pem<T: PemObject>(path: &Path) -> Result<Vec<T>> {
    let bytes = files::read(path).map_err(|error| Error::file(path, &error))?;
    let sections: std::result::Result<_, _> = T::pem_slice_iter(&bytes).collect();
    sections.map_err(|_| Error::file(path, &"it is not valid PEM"))
}

/// At least one certificate.
fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = read_pem(path)?;
    if certificates.is_empty() {
        return Err(Error::file(path, &"it holds no certificate in PEM"));
    }
    Ok(certificates)
}
