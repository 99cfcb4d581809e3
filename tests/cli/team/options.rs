//! libpq's other options, its files and its variables, each beside `psql`.

use std::net::TcpListener;

use super::beside_psql::Outcome::{Fails, Plain};
use super::beside_psql::{Clients, set_mode};
use crate::postgres::{PASSWORD, Postgres};
use crate::sandbox::assert_has;

const NO_PASSWORD: &str = "postgres://admin@localhost:PORT/postgres?sslmode=disable";

#[test]
#[ignore = "needs PostgreSQL"]
fn the_password_file_is_read_unless_others_can_read_it() {
    let clients = Clients::start();
    assert_has(&clients.expect(Fails, NO_PASSWORD), &["asks for a password", ".pgpass"]);
    clients.server.sql(r"ALTER ROLE admin PASSWORD 'a:b\c'");
    let lines = [
        "#localhost:*:*:*:wrong",
        "127.0.0.1:*:*:*:wrong",
        "*:1:*:*:wrong",
        "",
        "*:*:other:*:wrong",
        r"localhost:PORT:*:admin:a\:b\\c",
        "*:*:*:*:wrong",
    ];
    let lines = clients.expand(&lines.join("\r\n"));
    let file = clients.at_home(".pgpass", &lines);
    clients.expect(Plain, NO_PASSWORD);
    clients.expect(Plain, &format!("{NO_PASSWORD}&hostaddr=127.0.0.1"));
    clients.expect(Fails, &format!("{NO_PASSWORD}&host=127.0.0.1"));
    clients.expect(Fails, &format!("PGPASSWORD=wrong; {NO_PASSWORD}"));
    set_mode(&file, 0o640);
    assert_has(&clients.expect(Fails, NO_PASSWORD), &[".pgpass is ignored", "chmod 600"]);
    let other = clients.at_home("other", &lines);
    clients.expect(Plain, &format!("PGPASSFILE={}; {NO_PASSWORD}", other.display()));
    clients.expect(Plain, &format!("{NO_PASSWORD}&passfile={}", other.display()));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_string_comes_before_a_service_and_a_service_before_the_variables() {
    let clients = Clients::start();
    let login = format!("PGUSER=admin; PGPASSWORD={PASSWORD}; PGDATABASE=postgres");
    let variables = format!("{login}; PGHOST=localhost; PGPORT=PORT; PGSSLMODE=disable");
    clients.expect(Plain, &format!("{variables}; PGAPPNAME=mine; postgres://"));
    assert_has(&clients.last_login(), &["application_name=mine"]);
    clients.expect(Plain, &format!("{variables}; PGUSER=nobody; user = 'admin' dbname=postgres"));
    clients.expect(Fails, &format!("{variables}; PGOPTIONS=-c unknown=1; postgres://"));
    clients.expect(Plain, "host=DIR port=PORT user=admin dbname=postgres");

    let service = "[other]\nuser=nobody\n\n[team]\n# Ours\nhost=localhost\nport=PORT\n\
        sslmode=disable\napplication_name=served\n[broken]\nhost = localhost\n[odd]\npool=1\n";
    let file = clients.at_home(".pg_service.conf", clients.expand(service));
    clients.expect(Plain, &format!("{login}; PGSSLMODE=require; service=team"));
    assert_has(&clients.last_login(), &["application_name=served"]);
    clients.expect(Plain, &format!("{login}; PGSERVICE=team; postgres://?application_name=own"));
    assert_has(&clients.last_login(), &["application_name=own"]);
    for (name, words) in [("none", "no known service"), ("broken", "line 11"), ("odd", "pool in")] {
        let said = clients.expect(Fails, &format!("{variables}; service={name}"));
        assert_has(&said, &[words, ".pg_service.conf"]);
    }
    std::fs::rename(file, clients.path("pg_service.conf")).unwrap();
    for place in ["PGSERVICEFILE=DIR/pg_service.conf", "PGSYSCONFDIR=DIR"] {
        clients.expect(Plain, &format!("{login}; {place}; postgres://?service=team"));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn hosts_are_tried_in_turn_until_one_is_of_the_wanted_kind() {
    let (clients, standby) = (Clients::start(), Postgres::start());
    standby.machine().ok(&["sync"]);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    standby.run("pg_ctl", &["stop", "-D", "data"]);
    let url = |first: u16, query: &str| {
        format!("?host=127.0.0.1,localhost&port={first},PORT&sslmode=disable&{query}")
    };
    clients.expect(Plain, &url(standby.port, ""));
    clients.expect(Plain, &url(silent.local_addr().unwrap().port(), "connect_timeout=2"));

    standby.run("touch", &["data/standby.signal"]);
    standby.resume("");
    for kind in ["read-write", "primary"] {
        let query = format!("target_session_attrs={kind}&application_name={kind}");
        clients.expect(Plain, &url(standby.port, &query));
        assert_has(&clients.last_login(), &[kind]);
    }
    let primary = "?sslmode=disable&target_session_attrs";
    clients.expect(Plain, &format!("{primary}=prefer-standby"));
    for kind in ["read-only", "standby"] {
        assert_has(&clients.expect(Fails, &format!("{primary}={kind}")), &[kind]);
    }
    // A wrong password ends the search, though the second host would take it.
    clients.server.sql("ALTER ROLE admin PASSWORD 'changed'");
    clients.expect(Fails, &url(standby.port, "password=changed"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_other_options_are_accepted_and_a_bad_one_is_named() {
    let clients = Clients::start();
    clients.need_psql_17();
    for options in [
        "client_encoding=LATIN1&fallback_application_name=x&options=-c%20geqo%3Doff",
        "keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3",
        "keepalives=0&tcp_user_timeout=9000&connect_timeout=0&load_balance_hosts=random",
        "gssencmode=disable&krbsrvname=x&gsslib=gssapi&gssdelegation=0&replication=false",
        "sslcompression=0&sslsni=0&channel_binding=prefer&sslcert=&sslrootcert=",
    ] {
        clients.expect(Plain, &format!("?sslmode=disable&{options}"));
    }
    for option in [
        "pool_size=5",
        "sslmode=on",
        "port=70000",
        "port=1,2",
        "hostaddr=localhost",
        "connect_timeout=5s",
        "keepalives_count=many",
        "channel_binding=yes",
        "target_session_attrs=writer",
        "ssl_min_protocol_version=1.2",
        "sslnegotiation=direct",
        "require_auth=md5,!password",
    ] {
        let said = clients.expect(Fails, &format!("?sslmode=disable&{option}"));
        assert_has(&said, &[option.split('=').next().unwrap(), "the team's URL"]);
    }
    let said = clients.expect(Fails, "PGHOST=DIR/nowhere; postgres:///postgres");
    assert_has(&said, &["cannot be reached", "/nowhere"]);
    assert_has(&clients.expect(Fails, "PGSSLMODE=on; ?"), &["PGSSLMODE", "verify-full"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_that_logs_in_in_another_way_than_required_is_refused() {
    let clients = Clients::start();
    clients.need_psql_17();
    let expect = |allowed: &str, refused: &str| {
        clients.expect(Plain, &format!("?sslmode=disable&{allowed}"));
        clients.expect(Fails, &format!("?sslmode=disable&{refused}"))
    };
    expect("require_auth=md5,scram-sha-256", "require_auth=!scram-sha-256");
    expect("channel_binding=disable", "channel_binding=require");
    expect("host=DIR&require_auth=none", "host=DIR&require_auth=scram-sha-256");
    let owner = clients.server.command("id").arg("-un").output().unwrap().stdout;
    let owner = String::from_utf8(owner).unwrap();
    expect(&format!("host=DIR&requirepeer={}", owner.trim()), "host=DIR&requirepeer=another");
    clients.admit("host", "password");
    clients.restart("");
    let said = expect("require_auth=!none", "require_auth=scram-sha-256");
    assert_has(&said, &["require_auth", "which is password"]);
}
