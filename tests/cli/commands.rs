//! `piton rules`, `piton status` and the help.

use serde_json::json;

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, numbered_rules, spawn};

fn busy_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    sandbox.ok(&["rules", "add", "--user", "write British English"]);
    sandbox.ok(&["rules", "add", "--path", "db/**", "migrations are append-only"]);
    sandbox.write("CLAUDE.md", "# Shop\n\nIt sells tea.\n\nNever:\n- rebase\n");
    sandbox.write("web/CLAUDE.md", "Avoid inline styles.");
    sandbox.started("s").say("Add a cart. Never force push. Staging is production.");
    sandbox
}

#[test]
fn reports_read_well() {
    let sandbox = busy_project();
    let commands = [
        &["status"][..],
        &["rules", "list"],
        &["rules", "list", "web/CLAUDE.md"],
        &["rules", "list", "--json"],
        &["rules", "show", "3m6m"],
        &["rules", "export"],
    ];
    let shown: String = commands
        .iter()
        .map(|words| format!("$ piton {}\n{}\n", words.join(" "), sandbox.ok(words)))
        .collect();
    insta::with_settings!({filters => vec![(r"\d{4}-[\d-]+T[\d:]+Z", "[time]")]}, {
        insta::assert_snapshot!(shown.replace(sandbox.root.to_str().unwrap(), ""));
    });
}

#[test]
fn the_list_sums_up_rule_files_and_says_how_to_see_what_it_leaves_out() {
    let sandbox = busy_project();
    sandbox.write("CLAUDE.md", numbered_rules(500) + "- Never force push.\n");
    for n in 0..40 {
        sandbox.write(&format!("lib{n}/CLAUDE.md"), format!("Never rename module {n}."));
    }
    let listed = sandbox.ok(&["rules", "list"]);
    let (own, files) = listed.split_once("Rule files").unwrap();
    assert_has(own, &["write British English", "Never force push."]);
    assert_has(files, &["501 items", "more; `piton status` names them"]);
    assert!(listed.lines().count() < 60, "{listed}");

    let everything = ["service 499 ", "module 39.", "write British English"];
    for flag in ["--files", "--all", "--json"] {
        assert_has(&sandbox.ok(&["rules", "list", flag]), &everything);
    }
    assert_eq!(sandbox.json(&["rules", "list", "./lib7/../CLAUDE.md"]).len(), 501);
    assert_has(&sandbox.error(&["rules", "list", "README.md"]), &["not a rule file"]);

    // Pasted into a prompt, none of it is the user's words.
    let other = Sandbox::new();
    other.started("s").say(&listed);
    assert_eq!(other.json(&["rules", "list", "--all"]), [json!(null); 0]);
}

#[test]
fn help_has_examples() {
    let sandbox = Sandbox::new();
    let commands = [
        "", "init", "uninstall", "status", "brief", "show", "hook", "rules", "rules add",
        "rules list", "rules show", "rules drop", "rules keep", "rules import", "rules export",
    ];
    let help = |command: &&str| {
        sandbox.ok(&command.split_whitespace().chain(["--help"]).collect::<Vec<_>>())
    };
    assert!(commands.iter().map(help).all(|text| text.contains("Example")));
    insta::assert_snapshot!(commands.iter().map(help).collect::<Vec<_>>().join("\n----\n"));
}

#[test]
fn colour_follows_the_environment_and_never_a_rule_file() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Never \x1b]0;title\x07 rebase.");
    let list = |variables: &[(&str, &str)]| {
        String::from_utf8(
            sandbox
                .command(PITON)
                .args(["rules", "list", "--files"])
                .envs(variables.iter().copied())
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    assert_has(&list(&[("CLICOLOR_FORCE", "1")]), &["\x1b[36m"]);
    assert_lacks(&list(&[("CLICOLOR_FORCE", "1")]), &["\x1b]"]);
    assert_lacks(&list(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), &["\x1b"]);
}

#[test]
fn adding_a_rule_twice_keeps_one_and_keeps_it_as_text() {
    let sandbox = Sandbox::new();
    let rule = "'); DROP TABLE rules; -- %s \"é\"\n  second line";
    assert_eq!(sandbox.json(&["rules", "add", rule])[0]["text"], rule);
    sandbox.ok(&["rules", "add", rule]);
    assert_eq!(sandbox.rules(), [rule]);
}

#[test]
fn keep_makes_a_sessions_words_a_pinned_project_rule() {
    let sandbox = busy_project();
    let kept = sandbox.json(&["rules", "keep", &sandbox.id_of("Staging")]).remove(0);
    assert_eq!((&kept["scope"], &kept["pinned"]), (&json!("project"), &json!(true)));
    let brief = sandbox.session("next").start("startup").context;
    let saved = brief.split("In an earlier session").next().unwrap();
    assert_has(saved, &["Staging is production."]);
    assert_lacks(saved, &["force push"]);
    assert_eq!(sandbox.rules().iter().filter(|rule| rule.contains("Staging")).count(), 1);
}

#[test]
fn a_file_in_the_project_is_followed_and_any_other_is_copied() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/style.md", "- Never one.");
    let outside = sandbox.write("../notes.md", "- Never two.\n- Never three.");
    sandbox.ok(&["rules", "import", "docs/style.md", "../notes.md"]);
    sandbox.write("docs/style.md", "- Never uno.");
    sandbox.write("../notes.md", "- Never three.\n- Never four.");
    assert_eq!(sandbox.rules(), ["Never two.", "Never three.", "Never uno."]);

    sandbox.ok(&["rules", "import", "../notes.md"]);
    std::fs::remove_file(outside).unwrap();
    assert_eq!(sandbox.rules(), ["Never three.", "Never four.", "Never uno."]);
    sandbox.ok(&["rules", "drop", "docs/style.md", "../notes.md"]);
    assert_eq!(sandbox.rules(), [""; 0]);
}

#[test]
fn an_export_imports_elsewhere() {
    let source = Sandbox::new();
    source.ok(&["rules", "add", "prices are in cents"]);
    source.ok(&[
        "rules", "add", "--path", "db/**", "--path", "*.{sql,ddl}", "migrations are append-only",
    ]);
    source.write("style.md", "Never:\n- rebase");
    source.ok(&["rules", "import", "style.md"]);
    let described = |sandbox: &Sandbox| {
        let mut rules: Vec<_> = sandbox
            .json(&["rules", "list"])
            .iter()
            .map(|rule| json!([rule["text"], rule["paths"], rule["kind"]]).to_string())
            .collect();
        rules.sort();
        rules
    };
    let import = |export: String| {
        let target = Sandbox::new();
        let output = spawn(target.command(PITON).args(["rules", "import", "-"]), export.as_bytes())
            .wait_with_output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        target
    };
    assert_eq!(described(&import(source.ok(&["rules", "export", "--json"]))), described(&source));
    assert_eq!(
        import(source.ok(&["rules", "export"])).rules()[..2],
        ["prices are in cents", "Never:\nrebase"]
    );
}

#[test]
fn mistakes_get_advice_and_change_nothing() {
    let sandbox = busy_project();
    let rules = sandbox.rules();
    sandbox.write("good.md", "Never one.");
    sandbox.write("latin1.md", b"Never cr\xe8me.");
    sandbox.write("export.jsonl", "{\"text\": \"fine\"}\n{\"txet\": 1}");
    for (arguments, advice) in [
        (&["rules", "add", " "][..], "in quotes"),
        (&["rules", "add", &"long ".repeat(2000)], "8,000"),
        (&["rules", "add", "--path", "src/{a", "x y"], "src/{a is not valid"),
        (&["rules", "drop", "3m6m", "zzzz"], "piton rules list --all"),
        (&["rules", "keep", "nonsense!"], "no rule"),
        (&["rules", "import", "good.md", "gone.md"], "nothing was imported: gone.md"),
        (&["rules", "import", "latin1.md"], "save it as UTF-8"),
        (&["rules", "import", "export.jsonl"], "line 2"),
        (&["show", "zzzz"], "piton rules show"),
    ] {
        assert_has(&sandbox.error(arguments), &[advice]);
    }
    assert_eq!(sandbox.rules(), rules);
}

#[test]
fn a_project_holds_at_most_a_hundred_thousand_rules() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "the first rule"]);
    let fill = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 99999)
                INSERT INTO rules SELECT book, n.id, state, kind, score, pinned, pasted, prompt, file, position,
                    first_said_at, said_at, ended_at, context, 'x', basis, ended_by, limits, standing, is_announced FROM n, (SELECT * FROM rules LIMIT 1)";
    rusqlite::Connection::open(sandbox.ledger()).unwrap().execute_batch(fill).unwrap();
    sandbox.write("more.md", "Never one.");
    assert_has(&sandbox.error(&["rules", "add", "one too many"]), &["100,000"]);
    assert_has(&sandbox.error(&["rules", "import", "more.md"]), &["100,000"]);
    assert_has(
        &sandbox.session("s").ask("rule: one too many").message,
        &["this session only", "100,000"],
    );
}

/// The proxy is a network server that handles keys, so its code must load at a random address.
#[test]
#[cfg(target_os = "linux")]
fn the_binary_is_position_independent() {
    const ELF_TYPE_SHARED: u16 = 3;
    let mut header = [0; 18];
    std::io::Read::read_exact(&mut std::fs::File::open(PITON).unwrap(), &mut header).unwrap();
    assert_eq!(u16::from_ne_bytes([header[16], header[17]]), ELF_TYPE_SHARED);
}
