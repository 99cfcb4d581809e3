//! `piton rules test`.

use serde_json::{Value, json};

use crate::audit_written::{STUBS, project};
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const TESTS: &str = r#"[[check]]
rule = "Run `npm test` before you commit."
run = ["git commit"]
changed = ["src/**"]
needs = ["npm test"]
fires = ["write src/a.ts", "git commit -m x"]
passes = ["write src/a.ts", "npm test", "git commit -m x"]
"#;

/// Archives a session for each command, which runs between an edit and a commit.
fn archive(sandbox: &Sandbox, commands: &[&str]) {
    for (number, command) in commands.iter().enumerate() {
        let mut transcript = Transcript::new(sandbox, &format!("s{number}"));
        for _ in 0..10 * number {
            transcript.line(json!({"type": "permission-mode"}));
        }
        transcript.user(&format!("Fix bug {number}.")).edit(&sandbox.project, "src/a.ts");
        transcript.bash(command, "ok").commit(&format!("fix-{number}")).assistant("Done.").save();
    }
    sandbox.ok(&["import", "--all"]);
}

fn figures(check: &Value) -> Value {
    json!([
        check["examples"], check["hits"], check["sessions"], check["of_sessions"],
        check["step_taken"]
    ])
}

#[test]
fn hits_come_with_what_an_agent_needs_to_revise_the_check() {
    let sandbox = project();
    sandbox.write(".piton/rules.toml", format!("{TESTS}\n{STUBS}"));
    archive(&sandbox, &["npm test", "make verify", "make verify V=1"]);
    insta::with_settings!({filters => vec![(r"\b[0-9a-z]{10}\b(\n|\))", "ID$1")]}, {
        insta::assert_snapshot!(sandbox.ok(&["rules", "test"]));
    });
    let [tests, stubs] = <[Value; 2]>::try_from(sandbox.json(&["rules", "test"])).unwrap();
    assert_eq!(tests["rule"], "Run `npm test` before you commit.");
    assert_eq!(
        (figures(&tests), figures(&stubs)),
        (json!([true, 2, 2, 3, 1]), json!([true, 0, 0, 3, 0]))
    );
    assert_has(&sandbox.ok(&["show", tests["calls"][0]["ref"].as_str().unwrap()]), &["fix-2"]);

    let hits = |arguments: &[&str]| {
        sandbox.json(&[&["rules", "test"], arguments].concat())[0]["hits"].take()
    };
    let latest = tests["calls"][0]["at"].as_str().unwrap();
    assert_eq!([hits(&["--since", latest]), hits(&["--until", latest]), hits(&["9"])], [1, 1, 0]);
    assert_has(&sandbox.error(&["rules", "test", "zzz"]), &["no check"]);
}

#[test]
fn a_step_that_nobody_takes_is_a_question_for_the_user() {
    let sandbox = project();
    sandbox.write(".piton/rules.toml", TESTS);
    archive(&sandbox, &["make a", "make b", "make c", "make d"]);
    let text = sandbox.ok(&["rules", "test"]);
    assert_has(&text, &["4 of 4 sessions (100%)", "almost never taken", "ask the user", "fix-1"]);
    assert_lacks(&text, &["fix-0"]);
    assert_has(&sandbox.ok(&["rules", "test", "1"]), &["fix-0", "run since: `make a`"]);
}

#[test]
fn the_archive_serves_when_transcripts_are_gone_and_a_forgotten_session_stays_out() {
    let sandbox = project();
    sandbox.write(".piton/rules.toml", TESTS);
    archive(&sandbox, &["npm test", "make verify", "make other"]);
    sandbox.ok(&["forget", "--session", "s2"]);
    let with_transcripts = sandbox.json(&["rules", "test"]);
    assert_eq!(figures(&with_transcripts[0]), json!([true, 1, 1, 2, 1]));
    std::fs::remove_dir_all(sandbox.home.join(".claude/projects")).unwrap();
    assert_eq!(sandbox.json(&["rules", "test"]), with_transcripts);
    assert_has(&sandbox.ok(&["rules", "test"]), &["transcript of 2 sessions is gone"]);
}

#[test]
fn without_an_archive_it_fails_for_examples_and_errors_alone() {
    let sandbox = project();
    assert!(sandbox.json(&["rules", "test"]).is_empty());
    sandbox.write(".piton/rules.toml", TESTS.replace("before you commit", "at all times"));
    assert_has(&sandbox.ok(&["rules", "test"]), &["Examples hold", "Lapsed", "piton import"]);
    assert_eq!(sandbox.json(&["rules", "test"])[0]["lapsed"], true);

    let failure = |arguments: &[&str]| {
        let output = sandbox.run(arguments);
        assert_eq!(output.status.code(), Some(1));
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap())
    };
    sandbox.write(
        ".piton/rules.toml",
        TESTS.replace(r#"needs = ["npm test"]"#, r#"needs = ["make"]"#),
    );
    assert_has(&failure(&["rules", "test"])[0], &["Example fails on line 7", "`passes` fires"]);
    let check: Value = serde_json::from_str(&failure(&["rules", "test", "--json"])[0]).unwrap();
    assert_eq!(json!([check["examples"], check["hits"]]), json!([false, 0]));

    sandbox.write(".piton/rules.toml", format!("{TESTS}\n{}", STUBS.replace("needs", "neds")));
    let [out, errors] = failure(&["rules", "test"]);
    assert_has(&out, &["Line 1:", "1 error in the file"]);
    assert_has(&errors, &[".piton/rules.toml: line 13", "neds"]);
}
