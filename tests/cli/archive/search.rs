//! `search`, `show`, `sessions`, `outline` and `export`.

use super::{archived, column, import, search};
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has};

#[test]
fn words_find_inflections_parts_of_identifiers_and_cjk() {
    let sandbox = archived();
    for (query, excerpt) in [
        ("refusing connections", "Error: connection refused on port 6543"),
        ("parse total", "fn parseCartTotal() {"),
        ("PARSECARTTOTAL", "fn parseCartTotal() {"),
        ("max_retries", "max_retries(3)"),
        ("过期", "缓存已经过期"),
    ] {
        assert_eq!(search(&sandbox, "", query)[0]["excerpt"], excerpt, "{query}");
    }
}

#[test]
fn a_query_is_text_and_never_syntax() {
    let sandbox = archived();
    for query in ["\"NEAR", "NEAR(a OR", "a.b*", "=>", "terms: -near ^or", "'; DROP TABLE near; --"]
    {
        assert!(
            column(&search(&sandbox, "", query), "excerpt").contains(&"see a.b* (\"NEAR\") => OR"),
            "{query}"
        );
    }
    assert_eq!(search(&sandbox, "--exact", "a.b* (").len(), 1);
    assert_eq!(search(&sandbox, "--exact", "port 65.3").len(), 0);
    assert_eq!(search(&sandbox, "--regex", r"(?i)PORT 65.3$").len(), 1);
    assert_has(&sandbox.error(&["search", "--regex", "a("]), &["unclosed group"]);
}

#[test]
fn filters_narrow_a_search() {
    let sandbox = archived();
    import(
        &sandbox,
        Transcript::new(&sandbox, "s2").with("cwd", "/elsewhere").user("the other database").save(),
    );
    for (options, query, roles) in [
        ("--exact", "database", vec!["user", "assistant"]),
        ("--exact --all", "database", vec!["user", "assistant", "user"]),
        ("--session s2", "database", vec!["user"]),
        ("--role Assistant", "database", vec!["assistant"]),
        ("--since 2026-09-21T14:20Z", "database", vec!["user"]),
        ("--until 2026-09-21T14:20Z", "database", vec!["assistant"]),
        ("--regex --tool bash", "restart|started", vec!["result", "call"]),
        ("--regex --path cart.rs", ".", vec!["result", "call"]),
        ("--regex --limit 1", ".", vec!["result"]),
    ] {
        assert_eq!(column(&search(&sandbox, options, query), "role"), roles, "{options}");
    }
    assert_has(&sandbox.error(&["search", "--since", "soon", "x"]), &["invalid time `soon`"]);
}

#[test]
fn show_gives_lines_and_neighbours() {
    let sandbox = archived();
    let hit = search(&sandbox, "", "max_retries").remove(0);
    let reference = hit["ref"].as_str().unwrap();
    assert_eq!(
        sandbox.ok(&["show", reference, "--lines", &hit["line"].to_string()]),
        "    max_retries(3)\n"
    );
    assert_eq!(
        column(&sandbox.json(&["show", &reference[..6], "--around", "1"]), "role"),
        ["call", "result", "call"]
    );
    assert_has(&sandbox.error(&["show", reference, "--lines", "9-"]), &["only 3 lines"]);
}

#[test]
fn output() {
    let sandbox = archived();
    let commands =
        ["sessions", "search database", "outline --calls", "outline --turn 2 --json", "export"];
    let shown = commands
        .map(|line| format!("$ piton {line}\n{}", sandbox.ok(&Vec::from_iter(line.split(' ')))));
    // The record of the compaction names the scratch folder.
    insta::with_settings!({filters => [(r"## \w+ `record.*\n\n.*\n.*", "## RECORD\n")]}, {
        insta::assert_snapshot!(shown.join("\n"));
    });
}

#[test]
fn a_word_finds_its_other_forms() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript
        .user("We deployed on Monday.")
        .assistant("Deploying again.")
        .user("It copies files.");
    import(&sandbox, transcript.save());
    for query in ["deploy", "deployment", "deploys"] {
        assert_eq!(search(&sandbox, "", query).len(), 2, "{query}");
    }
    assert_eq!(search(&sandbox, "", "copying").len(), 1);
}
