//! An X.509 certificate or revocation list, and the signature on it.

use std::net::IpAddr;

use rustls::pki_types::{
    CertificateDer, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use x509_cert::TbsCertificate;
use x509_cert::crl::TbsCertList;
use x509_cert::der::asn1::{AnyRef, BitStringRef};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{self, Decode, Encode, Tag, Tagged};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;

/// The three parts of a certificate or revocation list, as they were encoded.
#[derive(Debug)]
pub(super) struct Signed {
    body: Vec<u8>,
    algorithm: Vec<u8>,
    signature: Vec<u8>,
}

impl Signed {
    fn parse(bytes: &[u8]) -> der::Result<Self> {
        let [body, algorithm, signature] = <[AnyRef<'_>; 3]>::from_der(bytes)?;
        Ok(Self {
            body: body.to_der()?,
            algorithm: algorithm.value().into(),
            signature: signature.decode_as::<BitStringRef<'_>>()?.raw_bytes().into(),
        })
    }

    pub fn is_by(&self, issuer: &Certificate) -> bool {
        let mut algorithms = webpki::ALL_VERIFICATION_ALGS.iter();
        algorithms.any(|&algorithm| {
            *algorithm.signature_alg_id() == *self.algorithm
                && issuer.has_signed(algorithm, &self.body, &self.signature)
        })
    }
}

#[derive(Debug)]
pub(super) struct Certificate {
    pub der: CertificateDer<'static>,
    pub fields: TbsCertificate,
    pub signed: Signed,
    pub public_key: SubjectPublicKeyInfoDer<'static>,
}

impl Certificate {
    pub fn parse(der: &CertificateDer<'_>) -> der::Result<Self> {
        let signed = Signed::parse(der)?;
        let fields = TbsCertificate::from_der(&signed.body)?;
        let public_key = fields.subject_public_key_info.to_der()?.into();
        Ok(Self { der: der.clone().into_owned(), fields, signed, public_key })
    }

    pub fn has_signed(
        &self,
        algorithm: &dyn SignatureVerificationAlgorithm,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        webpki::RawPublicKeyEntity::try_from(&self.public_key)
            .is_ok_and(|key| key.verify_signature(algorithm, message, signature).is_ok())
    }

    /// Fails if the extension is malformed or repeated.
    pub fn extension<'a, T: Decode<'a> + AssociatedOid>(&'a self) -> Result<Option<T>, String> {
        let found =
            self.fields.get().map_err(|error| format!("a certificate is malformed: {error}"));
        Ok(found?.map(|(_, extension)| extension))
    }

    /// Names are compared as text, in any letter case and string type.
    pub fn is_named(&self, name: &Name) -> bool {
        self.fields.subject.to_string().eq_ignore_ascii_case(&name.to_string())
    }

    pub fn is_self_issued(&self) -> bool {
        self.is_named(&self.fields.issuer)
    }

    pub fn is_current(&self, now: UnixTime) -> bool {
        let validity = self.fields.validity;
        let [start, end] = [validity.not_before, validity.not_after].map(seconds);
        (start..=end).contains(&now.as_secs())
    }

    /// Checks a host as libpq does. The common name counts unless there is an alternative name of
    /// the host's kind, and an address may also be written as a DNS name.
    pub fn check_host(&self, host: &str) -> Result<(), String> {
        let address = host.parse::<IpAddr>().ok();
        let mut names = Vec::new();
        let mut has_hosts_kind = false;
        for name in self.extension::<SubjectAltName>()?.map(|names| names.0).unwrap_or_default() {
            match name {
                GeneralName::DnsName(name) => {
                    has_hosts_kind |= address.is_none();
                    names.push(name.to_string());
                }
                GeneralName::IpAddress(bytes) => {
                    has_hosts_kind |= address.is_some();
                    names.extend(address_of(bytes.as_bytes()).map(|it| it.to_string()));
                }
                _ => {}
            }
        }
        if !has_hosts_kind {
            names.extend(self.common_name());
        }
        let host = address.map_or(host.into(), |address| address.to_string());
        if names.iter().any(|name| matches_host(name, &host)) {
            return Ok(());
        }
        Err(format!("its certificate is for {names:?}, and not for the URL's host"))
    }

    fn common_name(&self) -> Option<String> {
        let mut parts = self.fields.subject.0.iter().flat_map(|part| part.0.iter());
        let name = parts.find(|part| part.oid == COMMON_NAME)?;
        String::from_utf8(name.value.value().into()).ok()
    }
}

#[derive(Debug)]
pub(super) struct RevocationList {
    pub fields: TbsCertList,
    pub signed: Signed,
}

impl RevocationList {
    pub fn parse(bytes: &[u8]) -> der::Result<Self> {
        let signed = Signed::parse(bytes)?;
        // A list of version 1 leaves its version out, which `TbsCertList` does not allow for.
        let mut fields = Vec::<AnyRef<'_>>::from_der(&signed.body)?;
        if fields.first().is_some_and(|first| first.tag() != Tag::Integer) {
            fields.insert(0, AnyRef::new(Tag::Integer, &[0])?);
        }
        Ok(Self { fields: TbsCertList::from_der(&fields.to_der()?)?, signed })
    }

    pub fn is_current(&self, now: UnixTime) -> bool {
        let end = self.fields.next_update.map_or(u64::MAX, seconds);
        (seconds(self.fields.this_update)..=end).contains(&now.as_secs())
    }

    pub fn revokes(&self, certificate: &Certificate) -> bool {
        let mut revoked = self.fields.revoked_certificates.iter().flatten();
        revoked.any(|entry| entry.serial_number == certificate.fields.serial_number)
    }
}

fn seconds(time: x509_cert::time::Time) -> u64 {
    time.to_unix_duration().as_secs()
}

fn address_of(bytes: &[u8]) -> Option<IpAddr> {
    let version_4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
    version_4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
}

/// A leading `*` stands for one label.
fn matches_host(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((label, rest))) => {
            !label.is_empty() && !domain.is_empty() && rest.eq_ignore_ascii_case(domain)
        }
        _ => name.eq_ignore_ascii_case(host),
    }
}
