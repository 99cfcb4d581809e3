//! What earlier releases stored opens whole.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, is_stored};

/// How every password starts that the first release left in clear.
pub const LEAKED: &str = "Tr0ub4dor";

/// Gives a sandbox the data folder that the first release wrote. Returns the ids and references that
/// it showed, and two requests with what its proxy forwarded for them.
pub fn restore_first_release(sandbox: &Sandbox) -> Value {
    std::fs::create_dir(sandbox.data()).unwrap();
    for (file, dump) in [
        ("ledger.db", include_str!("../fixtures/release-1/ledger.sql")),
        ("archive.db", include_str!("../fixtures/release-1/archive.sql")),
        ("proxy.db", include_str!("../fixtures/release-1/proxy.sql")),
    ] {
        let dump = dump.replace("{root}", sandbox.root.to_str().unwrap());
        rusqlite::Connection::open(sandbox.data().join(file))
            .unwrap()
            .execute_batch(&dump)
            .unwrap();
    }
    sandbox.write("../home/old.jsonl", include_str!("../fixtures/release-1/old.jsonl"));
    serde_json::from_str(include_str!("../fixtures/release-1/expected.json")).unwrap()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|it| it.as_str().unwrap())
}

#[test]
fn the_first_releases_data_folder_opens_whole_and_its_secrets_are_masked() {
    let sandbox = Sandbox::new();
    let known = restore_first_release(&sandbox);
    assert!(is_stored(&sandbox, LEAKED));
    let session = sandbox.session("old");
    session.expect("deny", &["git push origin main", "make clean", "git push --force"]);
    for id in strings(&known["rules"]) {
        assert_lacks(&sandbox.ok(&["rules", "show", id]), &[LEAKED]);
    }
    for reference in strings(&known["prompts"]).chain(strings(&known["entries"])) {
        assert_lacks(&sandbox.ok(&["show", reference]), &[LEAKED]);
    }
    assert!(!is_stored(&sandbox, LEAKED));
    assert_eq!(sandbox.json(&["search", "--exact", "DB_PORT=5432"]).len(), 1);
    assert_eq!(sandbox.json(&["search", "--regex", r"PORT=\d{4}"]).len(), 1);
    // The first release filed these under "pag" and "not".
    assert_eq!(["pages", "note"].map(|word| sandbox.json(&["search", word]).len()), [2, 1]);

    // Nothing is archived twice, nothing forgotten returns, and a misplaced prompt is in order again.
    std::fs::copy(sandbox.home.join("old.jsonl"), sandbox.home.join("copy.jsonl")).unwrap();
    assert_eq!(sandbox.json(&["import", "../home/copy.jsonl"])[0]["added"], 0);
    let entries = sandbox.json(&["export", "old"]);
    let texts = Vec::from_iter(entries.iter().map(|entry| entry["text"].as_str().unwrap()));
    insta::assert_snapshot!(texts.join("\n\n"));
    let brief = session.compact();
    assert_eq!(brief.matches("the password for staging is [REDACTED").count(), 1, "{brief}");
    assert!(!is_stored(&sandbox, LEAKED) && !is_stored(&sandbox, "quokka"));
}

#[cfg(unix)]
#[test]
#[ignore = "needs PostgreSQL"]
fn the_first_releases_team_database_opens_whole_and_its_secrets_are_masked() {
    let server = crate::postgres::Postgres::start();
    let schema = include_str!("../../crates/piton-team/src/migrations/0001_team.sql");
    let rows = include_str!("../fixtures/release-1/team.sql");
    server.sql(&format!(
        "SET ROLE admin; {schema}; DELETE FROM piton.store; RESET ROLE; SET session_replication_role = replica; {rows}
         CREATE ROLE member LOGIN PASSWORD '{}'; INSERT INTO piton.members VALUES ('*', 'member');",
        crate::postgres::PASSWORD
    ));
    assert_has(&server.dump(), &[LEAKED]);
    let (old, new) = (server.machine(), server.machine());
    let known = restore_first_release(&old);
    crate::postgres::connect(&new, "member", server.port);
    assert_has(&new.error(&["sync"]), &["have its owner run `piton sync`"]);

    assert_eq!(old.json(&["sync", "--archive"])[0]["entries_sent"], 0);
    assert_lacks(&server.dump().to_lowercase(), &[&LEAKED.to_lowercase()]);
    new.ok(&["sync"]);
    for words in ["Never force push.", "mysql -u root -p[REDACTED"] {
        assert_eq!(new.id_of(words), old.id_of(words));
    }
    for reference in strings(&known["entries"]) {
        assert_eq!(new.ok(&["show", reference]), old.ok(&["show", reference]));
    }
    assert_eq!(["5432", "pages"].map(|word| new.json(&["search", "--team", word]).len()), [1, 2]);
    assert_eq!(server.sql("SELECT session FROM piton.plans"), "clean");
}

#[test]
fn a_ledger_of_schema_1_keeps_everything_and_gains_checks() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "- Never run `make clean`.\n- Never force push.\n");
    std::fs::create_dir(sandbox.data()).unwrap();
    let dump =
        include_str!("../fixtures/ledger-1.sql").replace("{root}", sandbox.root.to_str().unwrap());
    rusqlite::Connection::open(sandbox.ledger()).unwrap().execute_batch(&dump).unwrap();

    let session = sandbox.session("old");
    session.expect("deny", &["npm ci", "git commit --amend", "make clean", "touch gen/a"]);
    session.expect("", &["curl example.com"]);
    session.expect("pause", &["git push -f"]);
    let brief = session.compact();
    assert_has(
        &brief,
        &[
            "Use pnpm, not npm.",
            "never amend",
            "write British English",
            "migrations are append-only",
            "Do not change the tests.",
            "Add a cart page.",
            "User: now add a discount field",
        ],
    );
    assert_lacks(&brief, &["curl"]);
    let rules = sandbox.json(&["rules", "list", "--all"]);
    let dropped = rules.iter().find(|rule| rule["state"] == "lifted").unwrap();
    let prompt = sandbox.ok(&["show", dropped["prompt"].as_str().unwrap()]);
    assert_eq!(prompt, "Add a cart page. Use pnpm, not npm. Never use curl.\n");
}
