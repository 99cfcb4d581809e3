//! Reads a connection URL as libpq does, but verifies TLS unless it is turned off.

use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Error, Result};

/// Option names that tell the start of a query from a question mark in a password.
const OPTIONS: [&str; 7] =
    ["application_name", "connect_timeout", "host", "password", "sslmode", "sslrootcert", "user"];

/// The URL of the team's database. It may hold a password, so it cannot be printed.
#[derive(Clone)]
pub struct Url {
    pub(crate) config: Config,
    /// A file of certificates to trust instead of the system's.
    roots: Option<String>,
}

impl Url {
    /// Parses a URL. `password` is used if the URL has none.
    pub fn parse(text: &str, password: Option<&str>) -> Result<Self> {
        let invalid = |cause: &str| Error::Url(cause.into());
        let (_, rest) = (text.trim().split_once("://"))
            .filter(|(scheme, _)| ["postgres", "postgresql"].contains(&&*scheme.to_lowercase()))
            .ok_or_else(|| invalid("is not PostgreSQL's"))?;
        // People paste passwords as they are, and a part of one must not be taken for a host.
        let options = OPTIONS.iter().filter_map(|name| rest.find(&format!("?{name}="))).min();
        let (login, place) = match rest[..options.unwrap_or(rest.len())].rfind('@') {
            Some(at) => (format!("{}@", rest[..at].replace('@', "%40")), &rest[at + 1..]),
            None => (String::new(), rest),
        };
        let (place, query) = place.split_once('?').unwrap_or((place, ""));
        let mut mode = None;
        let mut roots = None;
        let mut others = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value.to_lowercase()),
                Some(("sslrootcert", value)) => {
                    let path = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
                    roots = if path == "system" { None } else { Some(path.into_owned()) };
                }
                Some(("sslcert" | "sslkey", _)) => {
                    return Err(invalid("has a client certificate, which Piton cannot use"));
                }
                Some(("gssencmode", "disable" | "prefer")) => {}
                _ => others.push(pair.replace('@', "%40")),
            }
        }
        let mut config: Config = (format!("postgres://{login}{place}?{}", others.join("&"))
            .parse())
        .map_err(|_| invalid("has a port or an option that is not valid"))?;
        if config.get_hosts().is_empty() {
            return Err(invalid("names no host"));
        }
        let is_network = config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
        config.ssl_mode(match mode.as_deref() {
            None if !is_network => SslMode::Disable,
            Some("disable") => SslMode::Disable,
            Some("prefer" | "allow") => SslMode::Prefer,
            None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => return Err(invalid("has an unknown sslmode")),
        });
        if let (None, Some(password)) = (config.get_password(), password) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("piton");
        }
        Ok(Self { config, roots })
    }

    pub(crate) fn tls(&self) -> Result<MakeRustlsConnect> {
        let untrusted = |error: &dyn std::fmt::Display| Error::Untrusted(error.to_string());
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but aws-lc builds slowly"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| untrusted(&error))?;
        let mut roots = RootCertStore::empty();
        let builder = match &self.roots {
            _ if self.config.get_ssl_mode() == SslMode::Disable => {
                builder.with_root_certificates(roots)
            }
            None => builder.with_platform_verifier().map_err(|error| untrusted(&error))?,
            Some(path) => {
                let file = CertificateDer::pem_file_iter(path);
                roots.add_parsable_certificates(
                    file.map_err(|error| untrusted(&format!("{path}: {error}")))?.flatten(),
                );
                builder.with_root_certificates(roots)
            }
        };
        Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(text: &str) -> Config {
        Url::parse(text, Some("other")).unwrap().config
    }

    #[test]
    fn tls_is_required_on_a_network_unless_it_is_turned_off() {
        for (text, mode) in [
            ("postgres://db/piton", SslMode::Require),
            (
                " POSTGRESQL://me@127.0.0.1:5433/piton?sslmode=verify-full&connect_timeout=3\r\n",
                SslMode::Require,
            ),
            ("postgres://db/piton?sslmode=disable", SslMode::Disable),
            #[cfg(unix)]
            ("postgres:///piton?host=/run/postgresql", SslMode::Disable),
        ] {
            assert_eq!(config(text).get_ssl_mode(), mode, "{text}");
        }
    }

    #[test]
    fn a_password_is_taken_as_typed_and_never_shown() {
        let typed = config("postgres://me:p@s/s?w#rd@db/piton");
        assert_eq!(typed.get_password(), Some(&b"p@s/s?w#rd"[..]));
        assert_eq!(typed.get_hosts(), [Host::Tcp("db".into())]);
        assert_eq!(config("postgres://me@db/piton").get_password(), Some(&b"other"[..]));
        let in_query = config("postgres://db/piton?user=me@corp&gssencmode=disable");
        assert_eq!(
            (in_query.get_user(), in_query.get_hosts()),
            (Some("me@corp"), typed.get_hosts())
        );
        for bad in [
            "postgres://me:hunter2", "mysql://me:hunter2@db", "postgres://db?hunter2=1",
            "password=hunter2",
        ] {
            assert!(!Url::parse(bad, None).err().unwrap().to_string().contains("hunter2"));
        }
    }
}
