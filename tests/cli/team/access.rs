//! Roles, row-level security and passwords.

use super::found;
use crate::history::Transcript;
use crate::postgres::{PASSWORD, Postgres, SHOP, connect, set_remote, set_url};
use crate::sandbox::{assert_has, assert_lacks};

/// The shop has a rule and a session, and the roles are those of the manual.
fn with_roles() -> Postgres {
    let server = Postgres::start();
    let owner = server.machine();
    owner.ok(&["rules", "add", "--team", "never force push"]);
    owner.ok(&["import", Transcript::new(&owner, "s").user("the vault code is 6543").save()]);
    owner.ok(&["sync", "--archive"]);
    let manual = std::fs::read_to_string("docs/team.md").unwrap();
    server.sql(
        &manual
            .split("```")
            .find_map(|block| block.strip_prefix("sql"))
            .unwrap()
            .replace("'…'", &format!("'{PASSWORD}'")),
    );
    server.sql(&format!("CREATE ROLE eve LOGIN PASSWORD '{PASSWORD}'; INSERT INTO piton.members VALUES ('example.com/acme/blog', 'eve')"));
    server
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_member_of_one_project_gets_nothing_of_another() {
    let server = with_roles();
    let (ann, eve) = (server.machine(), server.machine());
    connect(&ann, "ann", server.port);
    connect(&eve, "eve", server.port);
    ann.ok(&["rules", "add", "--team", "never rebase"]);
    let reference = found(&ann, &["vault"]).remove(0);
    assert_eq!(server.sql("SELECT changed_by FROM piton.rules ORDER BY change"), "admin\nann");

    assert_has(&eve.error(&["sync"]), &["not a member of", SHOP]);
    assert_has(&eve.error(&["search", "--team", "vault"]), &["not a member of", SHOP]);
    assert_has(&eve.ok(&["status"]), &["your role is not a member of it"]);
    eve.ok(&["sync", "--all"]);
    for query in [&["vault", "--all"][..], &["--exact", "vault", "--all"]] {
        assert!(found(&eve, query).is_empty());
    }
    eve.error(&["show", &reference]);
    set_remote(&eve, "git@example.com:acme/blog.git");
    eve.ok(&["rules", "add", "--team", "no emoji"]);
    let matches = "piton.matches('{vault}', 9, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false)";
    for table in [
        &format!("piton.rules WHERE project = '{SHOP}'"),
        "piton.entries",
        "piton.originals",
        matches,
    ] {
        assert_eq!(
            server.sql_as("eve", &format!("SELECT count(*) FROM {table}")).stdout,
            b"0\n",
            "{table}"
        );
    }
    for sql in [
        "INSERT INTO piton.members VALUES ('*', 'eve')",
        &format!("UPDATE piton.rules SET project = '{SHOP}'"),
    ] {
        assert!(!server.sql_as("eve", sql).status.success(), "{sql}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_read_only_member_reads_all_and_changes_nothing() {
    let server = with_roles();
    let ci = server.machine();
    connect(&ci, "ci", server.port);
    ci.ok(&["sync"]);
    assert_has(&ci.error(&["rules", "drop", "3m6m"]), &["may only read"]);
    assert_has(&ci.error(&["rules", "add", "--team", "never rebase"]), &["for you alone"]);
    assert_eq!(ci.rules(), ["never force push", "never rebase"]);
    ci.ok(&["sync"]);
    assert_has(&ci.ok(&["forget", "--exact", "vault"]), &["The team keeps its copy"]);
    ci.ok(&["import", Transcript::new(&ci, "t").user("hello").save()]);
    assert_has(&ci.error(&["sync", "--archive"]), &["may not change"]);
    for sql in [
        "UPDATE piton.rules SET is_active = false",
        "DELETE FROM piton.rules",
        &format!("INSERT INTO piton.erasures VALUES ('{SHOP}', 's')"),
    ] {
        server.sql_as("ci", sql);
    }
    assert_eq!(
        server.sql(
            "SELECT count(*), (SELECT count(*) FROM piton.entries) FROM piton.rules WHERE is_active"
        ),
        "1|1"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_command_shows_the_password() {
    let server = Postgres::start();
    let ann = server.machine();
    for (ending, fault) in [
        ("", "no trusted TLS"),
        ("?sslmode=disable&user=nobody", "password authentication failed"),
        ("?pool=1", "pool in the team's URL"),
    ] {
        set_url(
            &ann,
            &format!("postgres://admin:{PASSWORD}@localhost:{}/postgres{ending}", server.port),
        );
        assert_has(&ann.error(&["sync"]), &[fault]);
        for words in [&["sync"][..], &["status"], &["status", "--json"], &["doctor"]] {
            let output = ann.run(words);
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert_lacks(&said, &[PASSWORD]);
        }
    }
}
