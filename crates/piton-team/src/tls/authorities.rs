//! Verifies a server's certificate against a file of authorities, by OpenSSL's rules.
//!
//! `webpki` refuses what PostgreSQL's manual tells people to make: self-signed certificates, those
//! of X.509 version 1, and those with only a common name.

use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::oid::db::rfc5280 as oid;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, NameConstraints,
};

use super::certificate::{Certificate, RevocationList};

const MAX_CHAIN_LEN: usize = 10;
/// A certificate with any other critical extension is refused.
const KNOWN_EXTENSIONS: [ObjectIdentifier; 10] = [
    oid::ID_CE_BASIC_CONSTRAINTS,
    oid::ID_CE_KEY_USAGE,
    oid::ID_CE_EXT_KEY_USAGE,
    oid::ID_CE_SUBJECT_ALT_NAME,
    oid::ID_CE_NAME_CONSTRAINTS,
    oid::ID_CE_CRL_DISTRIBUTION_POINTS,
    oid::ID_CE_CERTIFICATE_POLICIES,
    oid::ID_CE_POLICY_CONSTRAINTS,
    oid::ID_CE_POLICY_MAPPINGS,
    oid::ID_CE_INHIBIT_ANY_POLICY,
];

#[derive(Debug)]
pub(super) struct Authorities {
    pub certificates: Vec<Certificate>,
    /// If false, a chain must go on to a self-signed certificate.
    pub trusts_intermediates: bool,
    /// `None` if revocation is not checked.
    pub revocation_lists: Option<Vec<RevocationList>>,
}

impl Authorities {
    /// Verifies a server's certificate, and that it is for `host` if one is given. `sent` are the
    /// other certificates that the server has sent.
    pub fn verify(
        &self,
        leaf: &Certificate,
        sent: &[CertificateDer<'_>],
        host: Option<&str>,
        now: UnixTime,
    ) -> Result<(), String> {
        let sent = Vec::from_iter(sent.iter().flat_map(Certificate::parse));
        let chain = self.chain(leaf, &sent, now)?;
        let mut is_constrained = false;
        for (index, certificate) in chain.iter().enumerate() {
            check_usable(certificate, now)?;
            if index > 0 {
                check_authority(certificate, &chain[1..index], index + 1 == chain.len())?;
                self.check_not_revoked(chain[index - 1], certificate, now)?;
                is_constrained |= certificate.extension::<NameConstraints>()?.is_some();
            }
        }
        let for_tls =
            KeyUsages::DigitalSignature | KeyUsages::KeyEncipherment | KeyUsages::KeyAgreement;
        if leaf.extension::<KeyUsage>()?.is_some_and(|usage| usage.0.is_disjoint(for_tls)) {
            return Err("its certificate is not meant for a server".into());
        }
        if is_constrained {
            check_name_constraints(&chain, host, now).map_err(|error| error.to_string())?;
        }
        host.map_or(Ok(()), |host| leaf.check_host(host))
    }

    /// The certificates from `leaf` up to a trusted one, each signed by the next.
    fn chain<'a>(
        &'a self,
        leaf: &'a Certificate,
        sent: &'a [Certificate],
        now: UnixTime,
    ) -> Result<Vec<&'a Certificate>, String> {
        let mut chain = vec![leaf];
        while chain.len() <= MAX_CHAIN_LEN {
            let last = chain[chain.len() - 1];
            let is_listed = self.certificates.iter().any(|known| known.der == last.der);
            if is_listed && (self.trusts_intermediates || last.is_self_issued()) {
                return Ok(chain);
            }
            let issuers = self.certificates.iter().chain(sent).filter(|issuer| {
                issuer.is_named(&last.fields.issuer)
                    && chain.iter().all(|link| link.der != issuer.der)
                    && last.signed.is_by(issuer)
            });
            // A renewed authority may stand beside its expired certificate.
            let Some(issuer) = issuers.min_by_key(|issuer| !issuer.is_current(now)) else { break };
            chain.push(issuer);
        }
        Err("its certificate is not signed by a trusted authority".into())
    }

    fn check_not_revoked(
        &self,
        certificate: &Certificate,
        issuer: &Certificate,
        now: UnixTime,
    ) -> Result<(), String> {
        let Some(lists) = &self.revocation_lists else { return Ok(()) };
        let lists = Vec::from_iter(lists.iter().filter(|list| {
            issuer.is_named(&list.fields.issuer)
                && list.is_current(now)
                && list.signed.is_by(issuer)
        }));
        if lists.is_empty() {
            Err(format!("there is no current revocation list from {}", issuer.fields.subject))
        } else if lists.iter().any(|list| list.revokes(certificate)) {
            Err(format!("the certificate of {} is revoked", certificate.fields.subject))
        } else {
            Ok(())
        }
    }
}

/// The checks for every certificate of a chain.
fn check_usable(certificate: &Certificate, now: UnixTime) -> Result<(), String> {
    let purposes = certificate.extension::<ExtendedKeyUsage>()?;
    let mut extensions = certificate.fields.extensions.iter().flatten();
    let fault = if !certificate.is_current(now) {
        "has expired or is not valid yet"
    } else if purposes.is_some_and(|purposes| !purposes.0.contains(&oid::ID_KP_SERVER_AUTH)) {
        "is not meant for a server"
    } else if extensions.any(|it| it.critical && !KNOWN_EXTENSIONS.contains(&it.extn_id)) {
        "has an unknown critical extension"
    } else {
        return Ok(());
    };
    Err(format!("the certificate of {} {fault}", certificate.fields.subject))
}

/// Checks that `issuer` may sign certificates, with the authorities `below` between it and the
/// server's. Only a root may lack basic constraints.
fn check_authority(
    issuer: &Certificate,
    below: &[&Certificate],
    is_root: bool,
) -> Result<(), String> {
    let usage = issuer.extension::<KeyUsage>()?;
    let depth = below.iter().filter(|it| !it.is_self_issued()).count();
    let is_authority = match issuer.extension::<BasicConstraints>()? {
        Some(limits) => {
            limits.ca && limits.path_len_constraint.is_none_or(|max| depth <= max.into())
        }
        None => {
            is_root
                && issuer.is_self_issued()
                && (issuer.fields.extensions.is_none() || usage.is_some())
        }
    };
    if is_authority && usage.is_none_or(|usage| usage.key_cert_sign()) {
        return Ok(());
    }
    Err(format!("{} may not sign its certificate", issuer.fields.subject))
}

/// An authority that is limited to some names is left to `webpki`, which ignores common names.
fn check_name_constraints(
    chain: &[&Certificate],
    host: Option<&str>,
    now: UnixTime,
) -> Result<(), rustls::Error> {
    let leaf = ParsedCertificate::try_from(&chain[0].der)?;
    let mut between = Vec::from_iter(chain[1..].iter().map(|link| link.der.clone()));
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(between.pop());
    let algorithms = webpki::ALL_VERIFICATION_ALGS;
    rustls::client::verify_server_cert_signed_by_trust_anchor(
        &leaf, &roots, &between, now, algorithms,
    )?;
    match host.map(ServerName::try_from) {
        Some(Ok(name)) => rustls::client::verify_server_name(&leaf, &name),
        Some(Err(_)) => Err(rustls::Error::UnsupportedNameType),
        None => Ok(()),
    }
}
