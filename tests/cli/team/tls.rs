//! TLS with a real PostgreSQL, each case beside `psql`.

use std::fs;

use super::beside_psql::Outcome::{Fails, Plain, Tls};
use super::beside_psql::{Clients, set_mode};
use crate::sandbox::assert_has;

const MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const VERIFIED: &str = "sslmode=verify-full&sslrootcert=DIR/ca.crt";
const FOR_LOCALHOST: &[&str] = &["subjectAltName=DNS:localhost"];

/// A server with a certificate for `localhost` from the authority `ca`. `other` is another authority.
fn with_tls() -> Clients {
    let clients = Clients::start();
    clients.issue_authority("ca", "ca");
    clients.issue_authority("other", "other");
    clients.issue("db", "db", "ca", FOR_LOCALHOST);
    clients.serve("db", "");
    clients
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_sslmode_encrypts_verifies_and_falls_back_as_in_psql() {
    let clients = with_tls();
    let expect = |start: &str, outcomes: [_; 6]| {
        for (mode, outcome) in MODES.iter().zip(outcomes) {
            clients.expect(outcome, &format!("{start}sslmode={mode}"));
        }
    };
    expect("?", [Plain, Plain, Tls, Tls, Fails, Fails]);
    expect("?sslrootcert=DIR/ca.crt&", [Plain, Plain, Tls, Tls, Tls, Tls]);
    expect("@127.0.0.1?sslrootcert=DIR/ca.crt&", [Plain, Plain, Tls, Tls, Tls, Fails]);
    expect("?sslrootcert=DIR/other.crt&", [Plain, Plain, Plain, Fails, Fails, Fails]);
    expect("?sslrootcert=DIR/missing.crt&", [Plain, Plain, Tls, Tls, Fails, Fails]);
    expect("?sslrootcert=DIR/db.key&", [Plain, Plain, Plain, Fails, Fails, Fails]);
    expect("?host=DIR&", [Plain; 6]);
    for spelling in ["?ssl=true", "?requiressl=1", "PGREQUIRESSL=1; ?", "PGSSLMODE=require; ?"] {
        clients.expect(Tls, spelling);
    }

    clients.admit("hostssl", "scram-sha-256");
    clients.serve("db", "");
    expect("?sslrootcert=DIR/ca.crt&", [Fails, Tls, Tls, Tls, Tls, Tls]);
    let said = clients.expect(Fails, "?sslmode=prefer&password=wrong");
    assert_has(&said, &["password authentication failed"]);
    clients.admit("hostnossl", "scram-sha-256");
    clients.serve("db", "");
    expect("?sslrootcert=DIR/ca.crt&", [Plain, Plain, Plain, Fails, Fails, Fails]);
    clients.restart("");
    expect("?sslrootcert=DIR/ca.crt&", [Plain, Plain, Plain, Fails, Fails, Fails]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn with_no_sslmode_the_server_is_verified_where_psql_would_trust_it() {
    let clients = with_tls();
    for unverified in ["?", "@127.0.0.1?sslrootcert=DIR/ca.crt", "?sslrootcert=DIR/missing.crt"] {
        assert_eq!(clients.psql(unverified).0, Tls);
        clients.expect_of_piton(Fails, unverified);
    }
    clients.expect(Tls, "?sslrootcert=DIR/ca.crt");
    clients.expect(Tls, "SSL_CERT_FILE=DIR/ca.crt; ?");
    clients.install("other.crt", "root.crt");
    clients.expect_of_piton(Tls, "SSL_CERT_FILE=DIR/ca.crt; ?");
    clients.install("ca.crt", "root.crt");
    clients.expect(Tls, "?");
    clients.restart("");
    assert_eq!(clients.psql("?").0, Plain);
    assert_has(&clients.expect_of_piton(Fails, "?"), &["no trusted TLS", "sslmode=disable"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn authorities_come_from_the_url_a_variable_the_home_folder_or_the_system() {
    let clients = with_tls();
    clients.need_psql_17();
    clients.expect(Tls, "PGSSLROOTCERT=DIR/ca.crt; ?sslmode=verify-full");
    clients.expect(Tls, &format!("PGSSLROOTCERT=DIR/other.crt; ?{VERIFIED}"));
    clients.expect(Fails, "?sslrootcert=system");
    for (outcome, url) in [
        (Tls, "?sslrootcert=system"),
        (Fails, "@127.0.0.1?sslrootcert=system"),
        (Fails, "?sslrootcert=system&sslmode=require"),
        (Fails, "@127.0.0.1?sslmode=verify-ca"),
    ] {
        clients.expect(outcome, &format!("SSL_CERT_FILE=DIR/ca.crt; {url}"));
    }
    // With no root file, psql gives up and Piton turns to the system.
    let without_file = "SSL_CERT_FILE=DIR/ca.crt; ?sslmode=verify-full";
    assert_eq!(clients.psql(without_file).0, Fails);
    clients.expect_of_piton(Tls, without_file);

    clients.install("other.crt", "root.crt");
    clients.expect(Fails, without_file);
    clients.expect(Fails, "?sslmode=require");
    clients.append("other", &["ca"]);
    let both = fs::read_to_string(clients.path("other.crt")).unwrap();
    clients.at_home(".postgresql/root.crt", format!("\u{feff}{}", both.replace('\n', "\r\n")));
    clients.expect(Tls, "@127.0.0.1?sslmode=require");
    clients.expect(Tls, "?sslmode=verify-full");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_certificates_of_the_postgresql_manual_are_accepted() {
    let clients = with_tls();
    clients.need_psql_17();
    clients.openssl("req -new -x509 -nodes -text -subj /CN=localhost -out own.crt -keyout own.key");
    clients.issue("own-1", "localhost", "own-1", &[]);
    clients.issue("version-1", "localhost", "ca", &[]);
    clients.issue("root-1", "root", "root-1", &[]);
    clients.issue("under-root-1", "localhost", "root-1", &[]);
    clients.issue_authority("middle", "ca");
    clients.issue("chained", "localhost", "middle", &[]);
    clients.append("chained", &["middle"]);
    for (name, root) in [
        ("own", "own"),
        ("own-1", "own-1"),
        ("version-1", "ca"),
        ("under-root-1", "root-1"),
        ("chained", "ca"),
    ] {
        clients.serve(name, "");
        let verified = format!("?sslmode=verify-full&sslrootcert=DIR/{root}.crt");
        clients.expect(Tls, "?sslmode=require");
        clients.expect(Tls, &format!("{verified}&channel_binding=require"));
        clients.expect(Tls, &format!("{verified}&ssl_max_protocol_version=TLSv1.2"));
        assert_has(&clients.last_login(), &["TLSv1.2"]);
        clients.expect(Tls, &format!("SSL_CERT_FILE=DIR/{root}.crt; ?sslrootcert=system"));
        clients.expect(Fails, &format!("@127.0.0.1{verified}"));
        clients.expect(Fails, "?sslmode=verify-ca&sslrootcert=DIR/other.crt");
    }
    clients.expect(Fails, "?sslmode=verify-ca&sslrootcert=DIR/middle.crt");
    clients.expect_of_piton(Tls, "?sslrootcert=DIR/middle.crt");
    clients.serve("db", "-c ssl_max_protocol_version=TLSv1.2");
    clients.expect(Fails, "?sslmode=require&ssl_min_protocol_version=tlsv1.3");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_host_is_matched_against_the_same_names_as_in_psql() {
    let clients = with_tls();
    for (common_name, alternatives, matching, others) in [
        ("*.a.test", "email:a@b.test", &["DB.a.test"][..], &["a.test", "x.db.a.test"][..]),
        ("cn.test", "DNS:a.test,DNS:*.b.test", &["a.test", "x.b.test"], &["cn.test", "b.test"]),
        ("cn.test", "IP:127.0.0.1,IP:::1", &["cn.test", "127.0.0.1", "0::1"], &["127.0.0.2"]),
        ("127.0.0.2", "DNS:127.0.0.3", &["127.0.0.2", "127.0.0.3"], &["127.0.0.1"]),
        ("127.0.0.2", "IP:127.0.0.3", &["127.0.0.3"], &["127.0.0.2"]),
    ] {
        clients.issue("db", common_name, "ca", &[&format!("subjectAltName={alternatives}")]);
        clients.serve("db", "");
        for (outcome, hosts) in [(Tls, matching), (Fails, others)] {
            for host in hosts {
                clients.expect(outcome, &format!("?host={host}&hostaddr=127.0.0.1&{VERIFIED}"));
            }
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_chain_that_psql_refuses_is_refused() {
    let clients = with_tls();
    let is_refused = |reason: &str| {
        clients.serve("db", "");
        assert_has(&clients.expect(Fails, &format!("?{VERIFIED}")), &[reason]);
    };
    clients.openssl("x509 -req -in db.csr -out db.crt -CA ca.crt -CAkey ca.key -days -1");
    is_refused("has expired");
    for (extension, reason) in [
        ("extendedKeyUsage=clientAuth", "not meant for a server"),
        ("keyUsage=cRLSign", "not meant for a server"),
        ("1.2.3.4=critical,DER:05:00", "unknown critical extension"),
    ] {
        clients.issue("db", "localhost", "ca", &[extension]);
        is_refused(reason);
    }
    clients.issue("namesake", "ca", "namesake", &["basicConstraints=CA:TRUE"]);
    clients.issue("db", "localhost", "namesake", &[]);
    clients.append("db", &["namesake"]);
    is_refused("not signed by a trusted authority");

    for (extensions, reason) in [
        (&[][..], "may not sign"),
        (&["basicConstraints=CA:FALSE"], "may not sign"),
        (&["basicConstraints=CA:TRUE", "keyUsage=digitalSignature"], "may not sign"),
        (&["basicConstraints=CA:TRUE", "nameConstraints=permitted;DNS:a.test"], "NameConstraint"),
    ] {
        clients.issue("middle", "middle", "ca", extensions);
        clients.issue("db", "db", "middle", FOR_LOCALHOST);
        clients.append("db", &["middle"]);
        is_refused(reason);
    }
    clients.issue("db", "db.a.test", "middle", &["subjectAltName=DNS:db.a.test"]);
    clients.append("db", &["middle"]);
    clients.serve("db", "");
    clients.expect(Tls, &format!("?host=db.a.test&hostaddr=127.0.0.1&{VERIFIED}"));

    clients.issue("upper", "upper", "ca", &["basicConstraints=CA:TRUE,pathlen:0"]);
    clients.issue_authority("middle", "upper");
    clients.issue("db", "db", "middle", FOR_LOCALHOST);
    clients.append("db", &["middle", "upper"]);
    is_refused("may not sign");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_revoked_certificate_is_refused() {
    let clients = with_tls();
    fs::write(clients.path("ca.cnf"), "[ca]\ndefault_ca=c\n[c]\ndatabase=index\n").unwrap();
    clients.server.run("touch", &["index"]);
    clients.server.run("mkdir", &["lists"]);
    let as_authority = |name: &str, action: &str| {
        let signer = format!("-cert {name}.crt -keyfile {name}.key -md sha256");
        clients.openssl(&format!("ca -config ca.cnf {signer} {action}"));
    };
    as_authority("other", "-gencrl -crldays 1 -out other.crl");
    as_authority("ca", "-gencrl -crldays 1 -out lists/empty.crl");
    clients.openssl("rehash lists");
    as_authority("ca", "-revoke db.crt");
    as_authority("ca", "-gencrl -crldays 1 -out revoked.crl");
    for (outcome, option) in [
        (Tls, "sslcrl=DIR/lists/empty.crl"),
        (Tls, "sslcrl=DIR/missing.crl"),
        (Tls, "sslcrldir=DIR/lists"),
        (Fails, "sslcrldir=DIR/data"),
        (Fails, "sslcrl=DIR/other.crl"),
        (Fails, "sslcrl=DIR/revoked.crl"),
    ] {
        clients.expect(outcome, &format!("?{VERIFIED}&{option}"));
    }
    clients.install("revoked.crl", "root.crl");
    assert_has(&clients.expect(Fails, &format!("?{VERIFIED}")), &["is revoked"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_client_certificate_logs_in() {
    let clients = with_tls();
    clients.need_psql_17();
    clients.issue_authority("middle", "ca");
    clients.issue("ann", "admin", "middle", &[]);
    clients.append("ann", &["middle"]);
    clients.issue("stranger", "admin", "other", &[]);
    let url = "postgres://admin@localhost:PORT/postgres?sslmode=require";
    let anns = format!("{url}&sslcert=DIR/ann.crt&sslkey=DIR/ann");
    let unasked = clients.expect(Fails, &format!("{anns}.key&sslcertmode=require"));
    assert_has(&unasked, &["sslcertmode"]);

    clients.admit("hostssl", "cert");
    clients.serve("db", "-c ssl_ca_file=../ca.crt");
    clients.openssl("pkey -in ann.key -outform DER -out ann.der");
    clients.openssl("pkey -in ann.key -traditional -out ann.ec");
    clients.openssl("pkey -in ann.key -aes256 -passout pass:sesame -out ann.aes");
    clients.openssl("pkey -in ann.key -des3 -passout pass:sesame -out ann.des");
    for key in ["key&sslcertmode=require", "der", "ec", "aes", "des"] {
        clients.expect(Tls, &format!("{anns}.{key}&sslpassword=sesame"));
    }
    clients.expect(Tls, &format!("PGSSLCERT=DIR/ann.crt; PGSSLKEY=DIR/ann.key; {url}"));
    for (text, reason) in [
        (url.into(), "requires a valid client certificate"),
        (format!("{anns}.aes&sslpassword=wrong"), "sslpassword"),
        (format!("{anns}.missing"), "ann.missing"),
        (format!("{url}&sslcert=DIR/ann.crt&sslkey=DIR/db.key"), "is not the key of"),
        (format!("{url}&sslcert=DIR/stranger.crt&sslkey=DIR/stranger.key"), "database"),
    ] {
        assert_has(&clients.expect(Fails, &text), &[reason]);
    }

    clients.install("ann.crt", "postgresql.crt");
    let key = clients.install("ann.key", "postgresql.key");
    clients.expect(Tls, url);
    clients.expect(Fails, &format!("{url}&sslcertmode=disable"));
    set_mode(&key, 0o644);
    assert_has(&clients.expect(Fails, url), &["postgresql.key", "chmod 600"]);
}
