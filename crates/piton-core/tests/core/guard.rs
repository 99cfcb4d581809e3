//! Properties of the shell reader and the compiler, on seeded random input.

use std::process::{Command, Stdio};

use piton_core::checks::{CheckOrigin, Turn};
use piton_core::revise::Revision;
use piton_guard::{AnchoredCheck, Check, ExplicitCheck, FileSystem, ToolCall, ToolInput, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::statements;

/// A project in which no file is found.
struct Project {
    is_too_large_to_search: bool,
}

const EMPTY: Project = Project { is_too_large_to_search: false };

impl FileSystem for Project {
    fn root(&self) -> &str {
        "/app"
    }
    fn home(&self) -> Option<&str> {
        Some("/home")
    }
    fn spellings(&self, path: &str, _: bool) -> Vec<String> {
        vec![path.replace("/./", "/")]
    }
    fn exists(&self, _: &str) -> bool {
        false
    }
    fn is_folder(&self, _: &str) -> bool {
        false
    }
    fn text_of(&self, _: &str) -> Option<String> {
        None
    }
    fn any_below(&self, _: &str, _: Option<usize>, _: &dyn Fn(&str) -> bool) -> Option<bool> {
        if self.is_too_large_to_search { None } else { Some(false) }
    }
    fn names_below(&self, _: &str, _: usize) -> Option<Vec<String>> {
        Some(Vec::new())
    }
    fn branch_in(&self, _: &str) -> Option<String> {
        None
    }
}

fn read(script: &str) -> ToolCall {
    ToolCall::read("Bash", ToolInput::Shell(script.to_owned()), "/app", &EMPTY)
}

fn verdict(call: &ToolCall, check: &Check) -> Option<Verdict> {
    piton_guard::find_violation(call, AnchoredCheck { check, folder: "/app" }, &[], &EMPTY)
        .map(|breach| breach.verdict)
}

/// Whether a real shell runs `zap go` for the script, with a `zap` that only takes notes.
fn bash_runs_it(script: &str) -> bool {
    let scratch = tempfile::tempdir().unwrap();
    let zap = scratch.path().join("zap");
    std::fs::write(&zap, "#!/bin/sh\n[ \"$1\" != go ] || : > \"$HOME/ran\"\n").unwrap();
    #[cfg(unix)]
    std::fs::set_permissions(&zap, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(&scratch).stdin(Stdio::null()).env_clear();
    bash.env("HOME", scratch.path())
        .env("PATH", format!("{}:/usr/bin:/bin", scratch.path().display()));
    bash.output().unwrap();
    scratch.path().join("ran").exists()
}

const COMMANDS: &[&str] = &[
    "zap go", "'zap' \"go\"", "z\\ap g'o'", "zap \\\n go", "A=1 zap go >/dev/null", "2>&1 zap go",
    "zap >out go", "env B=2 nice -n 1 zap go", "timeout -s INT 9 zap go", "echo go | xargs zap",
    "X=zap; $X go", "X='zap go'; $X", "$(echo zap) go", "zap {go,on}", "~/zap go", "zap stop",
    "zap 'go on'", "zapper go", "echo zap go", "command -v zap go", "X=go; zap '$X'",
];

/// `@` is the script, `%` the script as one quoted word and `END` a delimiter that it lacks.
const FRAMES: &[&str] = &[
    "true && {\n@\n}",
    "false || (\n@\n)",
    "@\ntrue",
    "{\n@\n} | cat",
    "echo | {\n@\n} 2>&1",
    "if true; then\n@\nfi",
    "for i in 1 2; do\n@\ndone",
    "while :; do\n@\nbreak; done",
    "case a in a)\n@\n;; esac",
    "f() {\n@\n}; f",
    "echo \"$(\n@\n)\"",
    "Y=$(\n@\n)",
    "cat <(\n@\n)",
    "bash -c %",
    "env bash -ec %",
    "eval %",
    "echo % | bash",
    "bash <<< %",
    "bash <<'END'\n@\nEND",
    "cat <<'END' | bash\n@\nEND",
    "cat > s.sh <<'END'\n@\nEND\nbash s.sh",
    "echo %",
    "grep -e % /dev/null",
    "Y=%",
    "cat <<'END'\n@\nEND",
    "cat > notes <<'END' && true\n@\nEND",
    "true # zap go\n@",
];

fn script() -> impl Strategy<Value = String> {
    (select(COMMANDS), vec(select(FRAMES), 0..4)).prop_map(|(command, frames)| {
        frames.iter().enumerate().fold(command.to_owned(), |inner, (depth, frame)| {
            let frame = frame
                .replace("END", &format!("END{depth}"))
                .replace("s.sh", &format!("s{depth}.sh"))
                .replace("f()", &format!("f{depth}()"))
                .replace("; f", &format!("; f{depth}"));
            match frame.contains('%') {
                true => frame.replace('%', &format!("'{}'", inner.replace('\'', "'\\''"))),
                false => frame.replace('@', &inner),
            }
        })
    })
}

const SHELL: &[&str] = &[
    " ", " ", " ", "\n", ";", "&&", "|", "(", ")", "{", "}", "$(", "`", "'", "\"", "\\", "<<",
    "<<<", ">", ">>", "<", "E", "$X", "${", "X=", "*", ",", "~", "..", "/", "é", "#", "$'", "-",
    "-rf ", "-c ", "-i ", "-m ", "rm ", "cd ", "git ", "push ", "npm ", "sh ", "eval ", "xargs ",
    "sudo ", "find ", "-exec ", "python ", "sed ", "cp ", "for X in ", "do ", "done", "db",
    "db/a.sql ", ".env ", "printf ", "cat ",
];

const ENGLISH: &[&str] = &[
    "don't", "never", "no", "only", "ask", "before", "use", "not", "you can", "now", "touch",
    "edit", "run", "push", "commit", "it", "that", "the", "db/", "`a b`", "npm", "pnpm",
    "git push", "--force", "is", "off limits", "must not be", "and", "or", "but", ",", ".", ":",
    "?", "(", "\n", "-", "if", "to", "main", "except", "instead", "tests", "files", "in",
    "anything", "leave", "alone", "5433", "é", "I'll", "myself", "scratch", "with", "\"", "'",
    "yet", "**",
];

fn prose() -> impl Strategy<Value = String> {
    vec(select(ENGLISH), 0..14).prop_map(|words| words.join(" "))
}

fn checks_of(prompt: &str) -> Vec<Check> {
    statements(prompt)
        .iter()
        .flat_map(|statement| {
            piton_core::checks::lasting_checks(&statement.item, &CheckOrigin::Prompt)
        })
        .collect()
}

fn described(prompt: &str) -> Vec<String> {
    checks_of(prompt).iter().map(Check::to_string).collect()
}

#[test]
fn a_folder_too_large_to_search_is_paused_only_if_a_rule_could_concern_it() {
    let huge = Project { is_too_large_to_search: true };
    for (rule, script, expected) in [
        ("never touch the migrations", "rm -r api", Some(Verdict::Pause)),
        ("never touch the migrations", "find . -name '*.sql' -delete", Some(Verdict::Pause)),
        ("never touch the migrations", "find . -name '*.pyc' -delete", None),
        ("never touch the migrations", "find . -name '*.sql' | xargs cat", None),
        ("never edit *.lock", "find . -name 'yarn.*' -delete", Some(Verdict::Pause)),
        ("never read .env", "find . -name '*.ts' | xargs grep TODO", None),
        ("never edit ./db/*.sql", "rm -r web", None),
    ] {
        let call = ToolCall::read("Bash", ToolInput::Shell(script.into()), "/app", &huge);
        let placed = AnchoredCheck { check: &checks_of(rule)[0], folder: "/app" };
        let found =
            piton_guard::find_violation(&call, placed, &[], &huge).map(|breach| breach.verdict);
        assert_eq!(found, expected, "{rule}: {script}");
    }
}

const MARKERS: [&str; 2] = ["[FORGOTTEN]", "[REDACTED:SECRET]"];

#[test]
fn a_rule_whose_target_is_erased_compiles_to_nothing() {
    for rule in [
        "never push to @",
        "never push @",
        "never push to release/@",
        "never push to `@`",
        "never commit to the @ branch",
        "@ is protected, never push to it",
        "never deploy to @",
        "ask before pushing to @",
        "don't touch `@/config`",
        "don't touch config/@.yml",
        "don't touch a@b/",
        "hands off @",
        "don't edit files in @",
        "never edit *.sql in @",
        "never run curl @.example.com",
        "never run `curl @.example.com`",
        "never run `curl @`",
        "never run `git push origin @`",
        "never run rm -rf @",
        "never run `@ --force`",
        "never use `--token=@`",
        "never use --delete with @",
        "when you call @, never use --delete",
        "never run the @ tests",
        "never run the tests in @",
        "never use the @ MCP server",
        "never commit @",
        "@ holds secrets, never commit it",
        "never connect to @.example.com",
        "only change @",
        "only change src/ and @",
        "don't touch src/ except @",
        "don't touch src/ except src/a and src/@",
        "don't touch anything outside @",
        "don't touch src/, but you can edit @",
        "don't touch src/. @ is fine though",
        "vendor/ is ours and @ is generated. Don't edit it.",
        "you can push to @ now",
        "you can deploy to @ now",
        "you can run `git push @` now",
        "you can edit src/ except @",
        "no need to ask before pushing to @",
        "use `@ install`",
    ] {
        for marker in MARKERS {
            let rule = rule.replace('@', marker);
            assert_eq!(described(&rule), [""; 0], "{rule}");
        }
    }
    let given: ExplicitCheck = "deny write [FORGOTTEN]/config".parse().unwrap();
    assert_eq!(
        piton_core::checks::lasting_checks(
            &statements("x")[0].item,
            &CheckOrigin::Explicit(vec![given])
        ),
        []
    );
}

#[test]
fn a_request_whose_place_is_erased_permits_nothing() {
    for request in ["push to @", "deploy to @", "run `git push @`", "run the @ tests", "add @"] {
        let statements = statements(&request.replace('@', MARKERS[0]));
        assert_eq!(Turn::of(statements.iter().map(|it| &it.item)).permits, [], "{request}");
    }
}

#[test]
fn the_rest_of_a_rule_holds_beside_an_erased_word() {
    for (rule, rest) in [
        ("Log in as deploy with @. Never push to main.", "Never push to main."),
        ("Log in with @ and never push to main", "never push to main"),
        ("the token is @, don't touch infra/", "don't touch infra/"),
        ("never push to main or @", "never push to main"),
        ("never push to @, and never force push", "never force push"),
        ("don't touch a/, @ or b/", "don't touch a/ or b/"),
        ("never use @ or npm", "never use npm"),
        ("use @, not npm", "never use npm"),
        ("I keep @ in .env, never commit it", "I keep keys in .env, never commit it"),
        ("Never:\n- push to @\n- use sudo", "never use sudo"),
        ("Never run `curl @`. Use pnpm, not npm.", "Use pnpm, not npm."),
    ] {
        for marker in MARKERS {
            let rule = rule.replace('@', marker);
            assert_eq!(described(&rule), described(rest), "{rule}");
            assert!(statements(&rule).last().unwrap().item.triage.pinned, "{rule}");
        }
    }
    assert!(statements("[FORGOTTEN]/gen is frozen")[0].item.triage.pinned);
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    #[cfg_attr(windows, ignore = "needs a POSIX shell")]
    fn a_command_is_stopped_if_and_only_if_bash_would_run_it(script in script()) {
        let given: ExplicitCheck = "deny run zap go".parse().unwrap();
        prop_assert_eq!(verdict(&read(&script), given.check()).is_some(), bash_runs_it(&script), "{}", script);
    }

    #[test]
    fn a_quoted_word_is_read_back_exactly(name in "[a-z é'\"\\\\$`;&|()<>#~\n]{1,12}", style in 0..3) {
        let quoted = match style {
            0 => format!("'{}'", name.replace('\'', "'\\''")),
            1 => format!("\"{}\"", name.chars().flat_map(|c| "\"\\$`".contains(c).then_some('\\').into_iter().chain([c])).collect::<String>()),
            _ => shlex::try_quote(&name).unwrap().into_owned(),
        };
        let call = read(&format!("rm -- {quoted}"));
        prop_assert_eq!(call.paths().collect::<Vec<_>>(), [format!("/app/{name}")], "{}", quoted);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_script_is_read_and_its_keys_find_every_check_that_it_breaks(parts in vec(select(SHELL), 0..16)) {
        static CHECKS: std::sync::LazyLock<Vec<Check>> = std::sync::LazyLock::new(|| {
            checks_of("never touch db/a.sql. don't read .env. no npm. never push. no sudo. never run rm -rf. don't edit *.sql")
        });
        prop_assert_eq!(CHECKS.len(), 7);
        let call = read(&parts.concat());
        let keys = call.keys(&EMPTY);
        for check in CHECKS.iter().filter(|check| verdict(&call, check).is_some()) {
            prop_assert!(check.keys().iter().any(|key| keys.has(key)), "{check}");
        }
    }

    #[test]
    fn any_words_compile_and_pasted_ones_to_nothing(words in prose()) {
        for statement in statements(&words) {
            let checks = piton_core::checks::lasting_checks(&statement.item, &CheckOrigin::File);
            prop_assert!(checks.iter().all(Check::stops));
            let rule = piton_core::revise::Earlier { item: &statement.item, checks: &checks, is_latest: true, is_chat: true };
            prop_assert!(Revision::of(&statement).is_none_or(|revision| revision.fates(&[rule]).len() <= 1));
        }
        for pasted in [format!("```\n{words}\n```"), format!("> {}", words.replace('\n', "\n> "))] {
            prop_assert_eq!(checks_of(&pasted), []);
            let statements = statements(&pasted);
            let turn = Turn::of(statements.iter().map(|statement| &statement.item));
            prop_assert!(turn.bans().next().is_none() && turn.permits.is_empty());
            prop_assert!(!turn.agrees && !turn.may_accept_offer());
        }
    }
}
