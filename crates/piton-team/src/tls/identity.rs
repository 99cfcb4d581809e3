//! The client's certificate and key.

use std::fs::{self, Metadata};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pkcs8::EncryptedPrivateKeyInfoRef;
use pkcs8::der::{Decode, pem};
use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::sign::CertifiedKey;

use super::certificate::Certificate;
use super::read_certificates;
use crate::url::files;
use crate::{Error, Result, Url};

/// What the client shows a server that asks for a certificate.
#[derive(Debug, Default)]
pub(super) struct Identity {
    key: Option<Arc<CertifiedKey>>,
    was_sent: AtomicBool,
}

impl Identity {
    /// It is empty if there is no certificate file.
    pub fn load(url: &Url, provider: &CryptoProvider) -> Result<Self> {
        let is_wanted = |path: &Path| path.exists() && !url.options.is("sslcertmode", "disable");
        let Some(path) = url.tls_file("sslcert", "postgresql.crt").filter(|it| is_wanted(it))
        else {
            return Ok(Self::default());
        };
        let chain = read_certificates(&path)?;
        let certificate =
            Certificate::parse(&chain[0]).map_err(|error| Error::file(&path, &error))?;
        let key_path = url.tls_file("sslkey", "postgresql.key").unwrap_or_default();
        let unusable = |cause: &dyn std::fmt::Display| Error::file(&key_path, cause);
        let key =
            read_key(&key_path, url.options.get("sslpassword")).map_err(|it| unusable(&it))?;
        let key = provider.key_provider.load_private_key(key).map_err(|it| unusable(&it))?;
        if key.public_key().is_some_and(|public| public != certificate.public_key) {
            return Err(unusable(&format!("it is not the key of {}", path.display())));
        }
        Ok(Self { key: Some(Arc::new(CertifiedKey::new(chain, key))), ..Self::default() })
    }

    pub fn was_sent(&self) -> bool {
        self.was_sent.load(Ordering::Relaxed)
    }
}

impl ResolvesClientCert for Identity {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.was_sent.store(self.key.is_some(), Ordering::Relaxed);
        self.key.clone()
    }

    fn has_certs(&self) -> bool {
        self.key.is_some()
    }
}

/// Reads a key in PEM or DER.
fn read_key(
    path: &Path,
    password: Option<&str>,
) -> std::result::Result<PrivateKeyDer<'static>, String> {
    if is_exposed(&fs::metadata(path).map_err(|error| error.to_string())?) {
        return Err("others have access to this key, so run `chmod 600` on it".into());
    }
    let bytes = files::read(path).map_err(|error| error.to_string())?;
    let text = String::from_utf8_lossy(&bytes);
    if text.contains("Proc-Type: 4,ENCRYPTED") {
        return Err("its encryption is outdated, so convert it with `openssl pkcs8 -topk8`".into());
    }
    if let Some(encrypted) = encrypted_section(&text) {
        let password = password.ok_or("it is encrypted, and there is no sslpassword")?;
        let decrypt = || {
            let (_, der) = pem::decode_vec(encrypted.as_bytes()).ok()?;
            EncryptedPrivateKeyInfoRef::from_der(&der).ok()?.decrypt(password).ok()
        };
        let key = decrypt().ok_or("sslpassword does not decrypt it")?;
        return Ok(PrivatePkcs8KeyDer::from(key.as_bytes().to_vec()).into());
    }
    (PrivateKeyDer::from_pem_slice(&bytes).ok())
        .or_else(|| PrivateKeyDer::try_from(bytes.clone()).ok())
        .ok_or_else(|| "it holds no private key".into())
}

fn encrypted_section(text: &str) -> Option<&str> {
    const END: &str = "-----END ENCRYPTED PRIVATE KEY-----";
    text.get(text.find("-----BEGIN ENCRYPTED PRIVATE KEY-----")?..text.find(END)? + END.len())
}

/// A key that root owns may be read by its group.
fn is_exposed(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(metadata) == 0 {
        return files::permits(metadata, 0o037);
    }
    files::permits(metadata, 0o077)
}
