//! Decides what a server's certificate is checked against, and checks it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};

use super::authorities::Authorities;
use super::certificate::{Certificate, RevocationList};
use super::{read_certificates, read_pem};
use crate::{Result, Url};

type TlsResult<T> = std::result::Result<T, rustls::Error>;

/// With neither a file's authorities nor the system's, it accepts any certificate.
#[derive(Debug)]
pub(super) struct Verifier {
    provider: Arc<CryptoProvider>,
    host: String,
    from_file: Option<Authorities>,
    /// Whether a certificate from the file's authorities must name the host. One from the system's
    /// always must, since anybody can get one.
    checks_host: bool,
    trusts_system: bool,
}

impl Verifier {
    /// This follows libpq, with two exceptions. With no mode it verifies in full. And where libpq
    /// gives up for want of a default root file, it uses the system's authorities.
    pub fn new(url: &Url, host: &str, provider: Arc<CryptoProvider>) -> Result<Self> {
        let (mode, given) = (url.options.get("sslmode"), url.options.get("sslrootcert"));
        let must_verify = !matches!(mode, Some("allow" | "prefer" | "require"));
        let is_system = given == Some("system");
        let file = (url.tls_file("sslrootcert", "root.crt"))
            .filter(|path| !is_system && (path.exists() || (must_verify && given.is_some())));
        Ok(Self {
            provider,
            host: host.into(),
            checks_host: matches!(mode, None | Some("verify-full")),
            trusts_system: must_verify && (file.is_none() || (mode.is_none() && given.is_none())),
            from_file: file.map(|path| read_authorities(url, &path)).transpose()?,
        })
    }

    fn verify_by_system(
        &self,
        der: &CertificateDer<'_>,
        sent: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
    ) -> std::result::Result<(), String> {
        let verdict = rustls_platform_verifier::Verifier::new(Arc::clone(&self.provider))
            .and_then(|system| system.verify_server_cert(der, sent, name, &[], now));
        match verdict {
            Ok(_) => Ok(()),
            // Linux has only a file of authorities, which libpq reads like any other.
            Err(_) if cfg!(target_os = "linux") => {
                let found = rustls_native_certs::load_native_certs().certs;
                let system = Authorities {
                    certificates: found.iter().flat_map(Certificate::parse).collect(),
                    trusts_intermediates: false,
                    revocation_lists: None,
                };
                let leaf = parse(der).map_err(|error| error.to_string())?;
                system.verify(&leaf, sent, Some(&self.host), now)
            }
            Err(error) => Err(error.to_string()),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        sent: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> TlsResult<ServerCertVerified> {
        let by_system = || self.verify_by_system(der, sent, name, now);
        let verdict = match &self.from_file {
            Some(authorities) => {
                let host = self.checks_host.then_some(self.host.as_str());
                let verdict = authorities.verify(&parse(der)?, sent, host, now);
                verdict.or_else(|fault| match self.trusts_system && by_system().is_ok() {
                    true => Ok(()),
                    false => Err(fault),
                })
            }
            None if self.trusts_system => by_system(),
            None => Ok(()),
        };
        verdict.map(|()| ServerCertVerified::assertion()).map_err(rustls::Error::General)
    }

    // The usual functions for these two signatures cannot read a certificate of version 1.
    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        let certificate = parse(der)?;
        let schemes = self.provider.signature_verification_algorithms.mapping.iter();
        let mut algorithms =
            schemes.filter(|(scheme, _)| *scheme == signed.scheme).flat_map(|(_, all)| *all);
        if algorithms.any(|&it| certificate.has_signed(it, message, signed.signature())) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> TlsResult<HandshakeSignatureValid> {
        let algorithms = &self.provider.signature_verification_algorithms;
        verify_tls13_signature_with_raw_key(message, &parse(der)?.public_key, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

fn parse(der: &CertificateDer<'_>) -> TlsResult<Certificate> {
    Certificate::parse(der).map_err(|_| CertificateError::BadEncoding.into())
}

fn read_authorities(url: &Url, path: &Path) -> Result<Authorities> {
    Ok(Authorities {
        certificates: read_certificates(path)?.iter().flat_map(Certificate::parse).collect(),
        trusts_intermediates: url.options.get("sslmode").is_none(),
        revocation_lists: read_revocation_lists(url)?,
    })
}

/// `None` unless there is a file of lists or a folder is named.
fn read_revocation_lists(url: &Url) -> Result<Option<Vec<RevocationList>>> {
    let folder = url.options.get("sslcrldir");
    let file = match folder {
        Some(_) => url.options.get("sslcrl").map(PathBuf::from),
        None => url.tls_file("sslcrl", "root.crl"),
    };
    let mut paths = Vec::from_iter(file.filter(|path| path.exists()));
    if let Some(folder) = folder {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        paths.extend(entries.map(|entry| entry.path()).filter(|path| is_hashed_list(path)));
    } else if paths.is_empty() {
        return Ok(None);
    }
    let mut lists = Vec::new();
    for path in paths {
        let found = read_pem::<CertificateRevocationListDer<'_>>(&path)?;
        lists.extend(found.iter().flat_map(|der| RevocationList::parse(der)));
    }
    Ok(Some(lists))
}

/// `openssl rehash` gives lists names such as `1a2b3c4d.r0`.
fn is_hashed_list(path: &Path) -> bool {
    let number = path.extension().and_then(|extension| extension.to_str()?.strip_prefix('r'));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}
