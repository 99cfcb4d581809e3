//! `.piton/rules.toml`: the checks that a project writes for its rules.

mod confirming;
mod format;
mod loading;
mod protection;
mod skill;

use serde_json::json;

use crate::sandbox::{Reply, Sandbox, Session};

const FILE: &str = ".piton/rules.toml";

/// In German, so that Piton guesses no check from them.
const RULES: &str = "\
# Regeln

- Lasttests kosten Geld. Überlass sie **einem Menschen**.
- Der Linter muss vor jedem Einchecken durchlaufen.
";

const LOAD_TESTS: &str = r#"[[check]]
rule = "Lasttests kosten Geld."
run = ["k6 run", "just load*"]
then = "deny"
fires = "k6 run smoke.js"
passes = "k6 version"
"#;

const LINT: &str = r#"[[check]]
rule = "Der Linter muss vor jedem Einchecken durchlaufen."
run = "git commit"
changed = ["**/*.rs", "!tests/**"]
needs = ["just lint", "cargo clippy *", "eslint"]
fires = ["write src/a.rs", "git commit -m x"]
passes = ["write src/a.rs", "just lint", "git commit -m x"]
"#;

fn project(rules: &str, checks: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", rules);
    sandbox.write(FILE, checks);
    sandbox
}

/// A check with examples that only have to be there.
fn check(rule: &str, keys: &str) -> String {
    format!("[[check]]\nrule = {}\n{keys}\nfires = 'a'\npasses = 'b'\n", json!(rule))
}

fn write(session: &Session<'_>, path: &str, text: &str) -> Reply {
    session.call("Write", json!({"file_path": path, "content": text}))
}

#[track_caller]
fn assert_paused(reply: &Reply) {
    assert!(reply.reason.starts_with("Piton paused"), "{reply:?}");
}
