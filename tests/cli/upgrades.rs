//! What earlier releases stored opens whole.

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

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
    session.expect("", &["curl example.com", "git push -f", "touch tests/a.py"]);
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
            "stand:\nnow add a discount field",
        ],
    );
    assert_lacks(&brief, &["curl"]);
    let rules = sandbox.json(&["rules", "list", "--all"]);
    let dropped = rules.iter().find(|rule| rule["state"] == "lifted").unwrap();
    let prompt = sandbox.ok(&["show", dropped["prompt"].as_str().unwrap()]);
    assert_eq!(prompt, "Add a cart page. Use pnpm, not npm. Never use curl.\n");
}
