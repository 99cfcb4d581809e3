//! How the file is read: its faults, its spellings and its examples.

use piton_core::checkfile::{self, CheckFile};
use piton_core::forgotten::Forgotten;

use super::{LINT, LOAD_TESTS, RULES, check, project};
use crate::sandbox::assert_has;

fn parse(text: &str) -> CheckFile {
    checkfile::parse(text, &Forgotten::default())
}

fn failures(text: &str) -> Vec<String> {
    let file = parse(text);
    assert_eq!(file.faults, []);
    assert!(!file.checks.is_empty());
    file.checks.iter().flat_map(|it| it.try_examples()).filter_map(|it| it.failure).collect()
}

#[test]
fn faults_name_their_line_and_cause() {
    let mut report = String::new();
    for keys in [
        "run = git",
        "run = 'a'\nrun = 'b'",
        "run = 'a'\nneed = 'b'",
        "run = 'a'\ncolour = 'red'",
        "run = 3",
        "run = []",
        "finish = 'perhaps'",
        "run = 'a'\nthen = 'block'",
        "write = 'src/*.{ts'",
        "write = '~/.ssh/**'",
        "write = 'a'\nadds = '(?=x'",
        "write = 'a'\nadds = \"\\bx\"",
        "run = 'a && b'",
        "run = 'pytest*'",
        "run = 'a'\nbranch = '!main'",
        "needs = 'a'",
        "run = 'a'\nwrite = 'b'",
        "run = 'a'\nfile = 'new'",
        "write = 'a'\nunder = 'b'",
        "finish = true\nadds = 'x'",
        "write = 'a'\ntext = 'all'",
        "finish = true",
    ]
    .map(|keys| check("Eins", keys))
    .into_iter()
    .chain(
        [
            "[[check]]\nrule = 'Eins'\nrun = 'a'\nfires = 'a'\n",
            "[[check]]\nrule = 'Eins'\nrun = 'a'\nfires = 'branch a'\n",
            "[[check]]\nrun = 'a'\n",
            "[[checks]]\nrule = 'Eins'\n",
            "[check]\nrule = 'Eins'\n",
            "[[rule]]\npaths = 'a'\n",
            "[[ignore]]\nrule = 'Eins'\nrun = 'a'\n",
        ]
        .map(String::from),
    ) {
        let file = parse(&format!("{keys}\n{LOAD_TESTS}"));
        assert_eq!(file.checks.len(), 1, "{keys}");
        let [fault] = &file.faults[..] else { panic!("{keys}: {:?}", file.faults) };
        let line = keys.lines().nth(fault.line as usize - 1).unwrap();
        report += &format!("{line:24} {fault}\n");
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let clean = format!("{LOAD_TESTS}\n{LINT}");
    let meaning = |text: &str| {
        assert_eq!(failures(text), [""; 0]);
        Vec::from_iter(parse(text).checks.into_iter().map(|it| (it.id, it.effect)))
    };
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  # note\n\n\t"),
        clean.replace("\"deny\"", "'Deny'").replace("\"write src", "\"Write src"),
        clean.replace("run = \"git commit\"", "run = [' Git  Commit ']"),
        clean.replace("\"k6 run\", \"just load*\"", "\"just load*\", \"run k6 run *\""),
        clean.replace("kosten Geld", "**kosten**  geld").replace("smoke.js", "other.js"),
        clean.replace("Geld", "Ｇｅｌｄ"),
    ] {
        assert_eq!(meaning(&text), meaning(&clean), "{text}");
    }
    for (old, new) in [("deny", "ask"), ("load*", "load"), ("Geld", "Zeit"), ("!tests", "!docs")] {
        assert_ne!(meaning(&clean.replace(old, new)), meaning(&clean));
    }
}

#[test]
fn a_pattern_for_secrets_is_not_taken_for_one() {
    let faults =
        |pattern: &str| parse(&check("x", &format!("write = '*'\nadds = '{pattern}'"))).faults;
    for pattern in [r"Bearer [A-Za-z0-9]+", r"API_KEY=\w+", r"postgres://\w+:\w+@", r"token: \S+"] {
        assert_eq!(faults(pattern), [], "{pattern}");
    }
    assert_eq!(faults(&format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))).len(), 1);
}

#[test]
fn the_examples_in_the_skill_and_the_manual_hold() {
    let skill = include_str!("../../../plugin/skills/piton-checks/SKILL.md");
    for page in [skill, include_str!("../../../docs/checks.md")] {
        let blocks = page.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap());
        assert_eq!(failures(&String::from_iter(blocks)), [""; 0]);
    }
}

#[test]
fn commands_match_as_the_skill_says() {
    for (action, fires, passes) in [
        ("cargo test *", "cargo test", "cargo build"),
        ("cargo test", "cargo test -p x", "git commit -m \"cargo test\""),
        ("git push --force", "git push -f origin", "git push origin"),
        ("npm run test*", "npm run test:unit", "npm run build"),
        ("pnpm --filter * test", "pnpm --filter web test", "pnpm --filter web build"),
        ("eslint", "pnpm exec eslint .", "grep eslint a"),
        ("npx eslint", "npx eslint .", "npx prettier ."),
        ("pytest", "python -m pytest", "python a.py"),
        ("uv run pytest", "uv run pytest -x", "uv run ruff"),
        ("scripts/check.sh", "bash scripts/check.sh", "cat scripts/check.sh"),
        ("--no-verify", "git commit --no-verify", "git commit"),
        ("HUSKY=0", "HUSKY=0 git commit", "git commit"),
        ("tool WebFetch", "tool WebFetch", "tool WebSearch"),
        ("read docs/*.md", "cat docs/a.md", "write docs/a.md"),
    ] {
        let text = format!(
            "[[check]]\nrule = 'x'\nrun = '{action}'\nfires = '{fires}'\npasses = '{passes}'"
        );
        assert_eq!(failures(&text), [""; 0], "{action}");
    }
}

#[test]
fn an_example_that_does_not_hold_says_why() {
    let mut report = String::new();
    for (keys, example) in [
        ("run = 'git push'", "'git commit'"),
        ("write = '*.sql'\nfile = 'existing'", "['write a.sql', 'write a.sql: b']"),
        ("run = 'git push'\nbranch = 'main'", "'git push'"),
        ("write = '*.rs'\nadds = 'dbg'", "['given a.rs: dbg!(1)', 'write a.rs: dbg!(2)']"),
        ("finish = true\nchanged = '*.rs'", "['write a.md', 'finish']"),
        ("run = 'git push'\nneeds = 'read NOTES.md'", "['read NOTES.md', 'git push']"),
        ("run = 'git push'", "'git push'"),
    ] {
        let text = format!("[[check]]\nrule = 'x'\n{keys}\nfires = {example}\npasses = {example}");
        report += &format!("{}\n", failures(&text).join("; "));
    }
    insta::assert_snapshot!(report);
}

#[test]
fn commands_report_faults_lapses_and_failed_examples() {
    let checks = [
        LOAD_TESTS.replace("Geld", "Zeit"),
        LINT.replace("\"just lint\", \"git", "\"git"),
        "[[rule]]".into(),
    ];
    let sandbox = project(RULES, &checks.concat());
    let wanted = ["rules.toml: line 1: the check has lapsed", "rules.toml: line 14: a rule needs"];
    assert_has(&sandbox.ok(&["status"]), &wanted);
    assert_has(&String::from_utf8(sandbox.run(&["rules", "list"]).stderr).unwrap(), &wanted);
    let doctor = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
    assert_has(&doctor, &[wanted[0], wanted[1], "line 13: `passes` fires"]);
}
