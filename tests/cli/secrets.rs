//! Secrets are masked on every way in, and what surrounds them is kept.

use serde_json::{Value, json};

use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const MARKER: &str = "[REDACTED:SECRET]";

/// Imports a transcript of the session `s`, and returns the texts of its entries.
fn archived(sandbox: &Sandbox, transcript: &Transcript) -> Vec<String> {
    sandbox.ok(&["import", transcript.save()]);
    let entries = sandbox.json(&["export", "s"]);
    entries.iter().map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_secret_is_masked_in_prompts_calls_and_results_alike() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    for form in [
        "DB_PASSWORD=\"§\"",
        "{\"password\": \"§\"}",
        "- name: DB_PASSWORD\n  value: §",
        "mysql -u root -p§ app",
        "the password for staging is §",
    ] {
        let text = form.replace('§', "Tr0ub4dor!x");
        transcript.user(&text).bash(&text, &text);
    }
    let texts = archived(&sandbox, &transcript);
    assert_eq!(texts.len(), 15);
    for text in texts {
        assert_has(&text, &[MARKER]);
        assert_lacks(&text, &["Tr0ub4dor"]);
    }
}

#[test]
fn a_written_file_loses_only_its_secret() {
    let sandbox = Sandbox::new();
    let write = |password: &str| json!({"file_path": ".env", "content": format!("DB_PASSWORD={password}\nDB_PORT=5432\n")});
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript.call("Write", write("Tr0ub4dor"), "ok");
    let call: Value = serde_json::from_str(&archived(&sandbox, &transcript)[0]).unwrap();
    assert_eq!(call, write(MARKER));
}

#[test]
fn a_rule_keeps_its_public_values() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("Always sign releases with GPG key 3AA5C34371567BD2.");
    session.say("Never change the password reset/v2 endpoint.");
    session.say("The USDC token is 0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48, never use another.");
    assert_has(&session.compact(), &["3AA5C34371567BD2", "reset/v2", "0xA0b86991"]);
}

#[test]
fn a_stopped_command_is_logged_without_its_password() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let commands = [
        "mysql -u root -pswordfish app",
        "curl -u ann:swordfish a.example",
        "docker login -p swordfish",
    ];
    session.say("never use mysql\nnever use curl\nnever use docker");
    session.expect("deny", &commands);
    let log = sandbox.ok(&["log", "--json"]);
    assert_has(&log, &[MARKER]);
    assert_lacks(&log, &["swordfish"]);
}
