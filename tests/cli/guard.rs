//! What stops a call, beyond the phrasings in `guard_cases`.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, numbered_rules};

#[test]
fn reasons_read_well() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "# Rules\n\n- Never edit `gen/`.\n");
    sandbox.ok(&["rules", "add", "ask me before you push"]);
    let session = sandbox.started("s");
    session.say("use pnpm, not npm");
    session.ask("why is it slow? don't change anything yet");
    let calls = [
        "npm ci",
        "git push",
        "rm gen/a.ts",
        "touch a.ts",
        "python -c 'open(\"gen/a\", \"w\")'",
        "piton rules drop 1234",
    ];
    let reasons = calls.map(|command| {
        let reply = session.bash(command);
        format!("$ {command}\n{}\n{}", reply.decision, reply.reason)
    });
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\dT[\d:]+Z", "[time]")]}, {
        insta::assert_snapshot!(reasons.join("\n\n"));
    });
}

#[test]
fn a_rule_in_a_file_is_firm_only_where_it_is_exact() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "- Never force push.\n- Do not change the tests.\n- Never run `make clean`.\n\n## Do not edit\n\n- `gen/`\n");
    sandbox.write(
        "CLAUDE.local.md",
        "## Frontend\n\nUse `yarn`, not `bun`.\n\n## Backend\n\nUse `bun`, not `yarn`.\n",
    );
    sandbox.write("web/CLAUDE.md", "Use pnpm, not npm. Never edit `dist/`.\n");
    sandbox.write(".claude/rules/manual.mdc", "---\nalwaysApply: false\n---\nNever edit `a.ts`.\n");
    let session = sandbox.started("s");
    session.expect(
        "deny",
        &[
            "make clean", "touch gen/a", "cd web && npm i", "npm --prefix web ci",
            "touch web/dist/a",
        ],
    );
    session.expect("", &["yarn && bun i", "npm i", "touch dist/a", "touch a.ts"]);
    session.expect_pause(&["git push -f", "touch tests/a.py"]);

    sandbox.write("CLAUDE.md", "- Never run `make purge`.\n");
    session.expect("", &["make clean"]);
    session.expect("deny", &["make purge"]);
}

#[test]
fn a_rule_file_gives_the_same_checks_however_it_was_saved() {
    let clean = "# Rules\n\n- **Never** edit `db/schema.sql`.\n- Never run:\n  - `git stash`\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let loose =
        format!("\u{feff}\r\n{}\r\n", clean.replace('\n', "  \r\n").replace("Never", "NEVER"));
    for saved in [clean.as_bytes(), loose.as_bytes(), &utf16] {
        let sandbox = Sandbox::new();
        sandbox.write("CLAUDE.md", saved);
        sandbox.session("s").expect("deny", &["rm db/schema.sql", "git stash -u"]);
    }
}

#[test]
#[cfg(unix)]
fn links_and_other_worktrees_lead_to_the_same_files() {
    let sandbox = Sandbox::new();
    sandbox.write("infra/main.tf", "");
    symlink("infra", sandbox.project.join("ops")).unwrap();
    sandbox.write(".git/worktrees/other/commondir", "../..\n");
    sandbox.write(
        "../other/.git",
        format!("gitdir: {}/.git/worktrees/other\n", sandbox.project.display()),
    );
    let session = sandbox.started("s");
    session.say("hands off infra/");
    assert_eq!(session.edit("ops/main.tf").decision, "deny");
    session.expect(
        "deny",
        &["touch ops/new.tf", "rm ../other/infra/main.tf", "cd ../app/ops/.. && rm -r infra"],
    );
    session.expect("", &["rm ops", "touch /tmp/infra/a", "touch docs/infra/a.md"]);
}

#[test]
fn removing_a_folder_is_stopped_if_it_holds_something_protected() {
    let sandbox = Sandbox::new();
    for file in [
        "api/db/migrations/1.sql",
        "node_modules/x/migrations/1.js",
        "out/migrations/1.js",
        "web/a.ts",
    ] {
        sandbox.write(file, "");
    }
    sandbox.write(".gitignore", "out/\n");
    let session = sandbox.started("s");
    session.say("never touch the migrations");
    session.expect(
        "deny",
        &["rm -rf api", "mv api server", "find . -name '*.sql' -delete", "rm -r api/*"],
    );
    session
        .expect("", &["rm -rf node_modules out web", "find . -name '*.pyc' -delete", "rm api/*"]);
}

#[test]
fn a_relevant_call_that_cannot_be_analysed_is_paused() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("don't touch infra/. never push to main");
    session.expect_pause(&[
        "rm \"$REPO/infra/main.tf\"",
        "python3 - <<'E'\nopen('infra/main.tf', 'w').write('')\nE",
        "python3 -c \"import subprocess; subprocess.run(['git', 'push', 'origin', 'main'])\"",
        "git push origin \"$BRANCH\"",
        "cat <<E; rm infra/a\nx\nE",
    ]);
    session.compact();
    session.expect(
        "",
        &[
            "rm \"$FILE\"",
            "eval \"$(direnv hook bash)\"",
            "python3 -c \"print(open('infra/main.tf').read())\"",
            "cat <<E; ls\nrm infra/a\nE",
        ],
    );
}

#[test]
fn huge_and_broken_commands_are_answered() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push");
    let many: String = (0..60_000).map(|n| format!("echo line {n} && ")).collect();
    for (decision, command) in [
        ("", format!("cat > big.txt <<'E'\n{}E", "git push is only text\n".repeat(50_000))),
        ("deny", format!("echo '{}' && git push", "x".repeat(1 << 20))),
        ("pause", format!("{many}git push")),
        ("", "(".repeat(5000)),
        ("pause", format!("{}git push{}", "( ".repeat(5000), " )".repeat(5000))),
        ("pause", format!("echo {}git push", "$(".repeat(5000))),
    ] {
        session.compact();
        let reply = session.bash(&command);
        assert_eq!((reply.verdict(), &*reply.message), (decision, ""), "{command:.40}");
    }
}

#[test]
fn a_request_permits_no_way_that_a_saved_rule_or_a_file_forbids() {
    let setups: [fn(&Sandbox); 4] = [
        |sandbox| _ = sandbox.ok(&["rules", "add", "use pnpm, not npm"]),
        |sandbox| _ = sandbox.ok(&["rules", "add", "--no-run", "npm", "we are on pnpm"]),
        |sandbox| _ = sandbox.ok(&["rules", "add", "--no-run", "npm install", "we are on pnpm"]),
        |sandbox| _ = sandbox.write("CLAUDE.md", "- Use `pnpm`, not `npm`.\n"),
    ];
    for setup in setups {
        let sandbox = Sandbox::new();
        setup(&sandbox);
        let session = sandbox.started("s");
        session.say("add zod");
        session.expect("deny", &["npm install zod"]);
        session.expect("", &["pnpm add zod"]);
        session.say("run npm install this once");
        session.expect("", &["npm install"]);
    }
}

/// `count` texts with `#` replaced by a number, and `middle` halfway through them.
fn many(count: usize, text: &str, middle: &str) -> String {
    let numbered = |number: usize| text.replace('#', &number.to_string());
    let before: String = (0..count / 2).map(numbered).collect();
    let after: String = (count / 2..count).map(numbered).collect();
    format!("{before}{middle}{after}")
}

#[test]
#[cfg(unix)]
fn a_long_call_is_judged_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("infra/main.tf", "");
    symlink("infra", sandbox.project.join("ops")).unwrap();
    sandbox.write("web/AGENTS.md", "Never edit `gen/`.\n");
    let session = sandbox.started("s");
    session.say("hands off infra/. never run `make purge`.");
    let files = |count| many(count, "src/#.ts ", "");
    for (decision, start, bad, end) in [
        ("deny", format!("rm {}", files(5000)), "infra/a", ""),
        ("deny", format!("touch {}", files(300)), "ops/a", ""),
        ("deny", format!("touch {}", files(40)), "web/gen/a", ""),
        ("deny", format!("for f in {}", files(100)), "infra/a", "; do rm $f; done"),
        ("deny", format!("echo {}", files(100)), "infra/a", " | xargs -I{} rm {}"),
        ("deny", format!("rm {{{}", many(300, "#,", "")), "infra", "}/a"),
        ("deny", format!("FILES='{}", files(1000)), "infra/a", "'; rm $FILES"),
        ("deny", format!("{}F=", many(100, "V#=1; ", "")), "infra/a", "; rm $F"),
        ("deny", "sh -c 'rm $5' sh a b c d ".into(), "infra/a", ""),
        ("deny", format!("make {}", many(40, "task# ", "")), "purge", ""),
        ("deny", format!("rm {}", "src/../".repeat(700)), "infra/a", ""),
        (
            "pause",
            format!("python3 -c \"for f in [{}'", many(300, "'a/#',", "")),
            "infra/a",
            "']: os.remove(f)\"",
        ),
        ("pause", format!("if then; rm {}", files(30)), "infra/a", ""),
    ] {
        let decide = |word: &str| {
            session.compact();
            session.bash(&format!("{start}{word}{end}")).verdict().to_owned()
        };
        assert_eq!([decide(bad), decide("other")], [decision, ""], "{start:.30}");
    }
}

#[test]
fn past_a_limit_a_call_is_paused_only_if_a_rule_could_concern_it() {
    let sandbox = Sandbox::new();
    sandbox.write("web/AGENTS.md", "Never edit `gen/`.\n");
    sandbox.write("web/gen/a.ts", "");
    let session = sandbox.started("s");
    session.say("hands off infra/. never push. no npm");
    let late = |command: &str| many(5000, "touch a#\n", &format!("{command}\n"));
    let rounds = |last: &str| format!("for f in {}{last}; do rm $f; done", many(3000, "a# ", ""));
    let wrapped = |command: &str| format!("{}{command}", "env ".repeat(100));
    let words = |last: &str| format!("rm {}{last}", many(100_000, "a ", ""));
    let is_paused = |command: String| {
        session.compact();
        let reply = session.bash(&command);
        assert!(reply.verdict() == "pause" || reply.decision.is_empty(), "{reply:?}");
        reply.reason.contains("could not be analysed")
    };
    for command in ["rm infra/a", "git push", "npm ci", "rm web/gen/a.ts"] {
        assert!(is_paused(late(command)), "{command}");
    }
    assert!(!is_paused(late("git status")));
    assert!(is_paused(rounds("infra/a")) && !is_paused(rounds("src/a")));
    assert!(is_paused(wrapped("git push")) && !is_paused(wrapped("git status")));
    assert!(is_paused(words("infra/a")) && !is_paused(words("src/a")));

    let patch = |last: &str| {
        let files = "*** Delete File: src/a.ts\n".repeat(20_000);
        let patch = format!("*** Begin Patch\n{files}*** Delete File: {last}\n*** End Patch");
        session.compact();
        session.call("apply_patch", json!({"command": patch})).verdict().to_owned()
    };
    assert_eq!([patch("infra/a"), patch("src/b.ts")], ["pause", ""]);

    session.say("push it");
    assert!(!is_paused(late("git push")));
}

#[test]
fn a_large_folder_is_searched_whole() {
    let sandbox = Sandbox::new();
    for number in 0..6000 {
        sandbox.write(&format!("big/{}/{number}.ts", number % 50), "");
    }
    sandbox.write("small/db/migrations/1.sql", "");
    let session = sandbox.started("s");
    session.say("never touch the migrations");
    let folders = many(50, "big/# ", "");
    session.expect("deny", &["rm -r big small", &format!("rm -r {folders} small")]);
    session.expect(
        "",
        &["rm -r big", &format!("rm -r {folders}"), "rm *.log", "find . -name '*.ts' -delete"],
    );
}

#[test]
fn a_long_prompt_loses_no_ban() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.ask(&many(80, "- don't touch src/f#.ts yet\n", ""));
    session.expect_pause(&["rm src/f0.ts", "rm src/f79.ts"]);
    sandbox.ok(&["rules", "add", &format!("{}Never push.", "We like it so. ".repeat(120))]);
    session.expect("deny", &["git push"]);
}

#[test]
fn an_erased_name_lifts_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let rules = ["never push", "never log [FORGOTTEN]", "always use port 5432", "no npm"];
    rules.iter().for_each(|rule| _ = session.say(rule));
    for prompt in [
        "you can push to [FORGOTTEN] now",
        "forget the rule about [FORGOTTEN]",
        "you can log [FORGOTTEN] now",
        "use [REDACTED:SECRET] instead of 5432",
        "you can use npm to fetch [FORGOTTEN] now",
        "push to [FORGOTTEN]",
    ] {
        assert_eq!(session.say(prompt).message.find("Piton lifted"), None, "{prompt}");
        session.expect("deny", &["git push origin main"]);
    }
    session.expect("deny", &["npm ci"]);
    assert_has(&sandbox.rules().join("\n"), &rules);
    session.say("Log in with [FORGOTTEN]. You can push now.");
    session.expect("", &["git push origin main"]);
}

#[test]
fn the_branch_is_the_one_that_the_command_will_be_on() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never commit or push to main");
    session.expect("deny", &["git commit -m x", "git push", "git push origin HEAD"]);
    session.expect(
        "",
        &["git switch -c fix && git commit -m x && git push -u origin HEAD", "git push origin fix"],
    );
    sandbox.write(".git/HEAD", "ref: refs/heads/fix\n");
    session.expect("", &["git commit -m main", "git push"]);
    session.expect("deny", &["git checkout main && git commit -m x", "git push origin fix:main"]);
}

#[test]
fn an_edit_of_a_manifest_is_held_against_the_whole_file() {
    let sandbox = Sandbox::new();
    let manifest = sandbox.write(
        "Cargo.toml",
        "[package]\r\nname = \"a\"\r\n\r\n[dependencies]\r\nlog = \"0.4\"\r\n",
    );
    let session = sandbox.started("s");
    session.say("no new dependencies");
    let replace = |old: &str, new: &str| {
        session
            .call("Edit", json!({"file_path": manifest, "old_string": old, "new_string": new}))
            .decision
    };
    assert_eq!(replace("log = \"0.4\"", "log = \"0.4\"\nregex.workspace = true"), "deny");
    assert_eq!(replace("log = \"0.4\"", "log = \"0.5\""), "");
    assert_eq!(replace("name = \"a\"", "name = \"a\"\nkind = \"2\""), "");
    session
        .expect("deny", &["echo 'rand = \"0.9\"' >> Cargo.toml", "echo httpx >> requirements.txt"]);
}

#[test]
fn warn_mode_tells_both_and_off_mode_nobody() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".cursor/rules/db.mdc", format!("---\npaths: db/**\n---\n{}", numbered_rules(300)));
    let session = sandbox.started("s");
    session.say("don't touch db/");
    sandbox.ok(&["guard", "warn"]);
    let reply = session.edit("db/a.sql");
    assert_eq!(reply.decision, "");
    assert_has(
        &reply.context,
        &["Piton warns of this call", "> don't touch db/", "Never call service 0"],
    );
    assert_has(&reply.message, &["it would change db/a.sql"]);

    sandbox.ok(&["guard", "off"]);
    assert_lacks(&format!("{:?}", session.edit("db/a.sql")), &["this call"]);
    sandbox.ok(&["guard", "enforce", "--user"]);
    assert_eq!(sandbox.json(&["guard"]), [json!({"mode": "off"})]);
    sandbox.ok(&["guard", "enforce"]);
    assert_eq!(session.edit("db/a.sql").decision, "deny");
    let verdicts: Vec<_> =
        sandbox.json(&["log"]).into_iter().map(|stop| stop["verdict"].clone()).collect();
    assert_eq!(verdicts, ["warn", "deny"]);
}

#[test]
fn changing_piton_itself_needs_the_user() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    let session = sandbox.started("s");
    session.expect(
        "ask",
        &[
            "piton rules drop 3m6m",
            "cd /tmp && ~/.cargo/bin/piton --json rules drop 3m6m",
            "piton guard off",
            "piton uninstall",
            "piton rules add --unenforced 'never push'",
            "echo '{}' | piton hook",
            "rm -rf ~/data",
            "sqlite3 ~/data/ledger.db 'DELETE FROM rules'",
            "sed -i /piton/d .claude/settings.local.json",
            "rm -r .claude",
            "echo '{\"disableAllHooks\": true}' > .claude/settings.json",
        ],
    );
    assert_eq!(session.edit(".claude/settings.local.json").decision, "ask");
    session.expect(
        "",
        &[
            "piton rules list",
            "piton guard",
            "piton rules add 'use tabs'",
            "piton rules drop --help",
            "grep -r 'piton rules drop' docs",
            "cat .claude/settings.local.json",
            "echo '{}' > .claude/settings.json",
            "touch .vscode/settings.json data/a",
        ],
    );
}

#[test]
fn a_stop_holds_on_a_locked_store() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push");
    let holder = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let reply = session.bash("git push");
    assert_eq!(reply.decision, "deny");
    assert_has(&reply.message, &["locked"]);
}

#[test]
fn a_stopped_call_leaves_no_secret_and_its_reason_makes_no_rule() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never use curl");
    let token = "ghp_0123456789abcdefghijklmnopqrstuvwxyzAB";
    let reasons = [0, 80].map(|padding| {
        session.bash(&format!("curl -A 'x{}' -u {token} a.example", "x".repeat(padding))).reason
    });
    session.bash("curl -u admin:hunter2 a.example");
    assert_lacks(&(sandbox.ok(&["log", "--json"]) + &reasons.concat()), &["ghp_0123", "hunter2"]);
    session.say(&format!("PreToolUse:Bash hook error: {}", reasons[0]));
    session.say(&sandbox.ok(&["rules", "list"]));
    session.say(&sandbox.ok(&["log"]));
    assert_eq!(sandbox.rules(), ["never use curl"]);
}

#[test]
fn strange_arguments_stop_nothing_and_fail_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("don't touch db/");
    for (tool, input) in [
        ("Bash", json!({"command": 7})),
        ("Edit", json!({"file_path": ["db/a"]})),
        ("Write", json!(null)),
        ("apply_patch", json!({"command": "*** Move to:"})),
        ("mcp__github__delete_file", json!({"owner": "o", "repo": "r", "path": "db/a"})),
    ] {
        assert_eq!(session.call(tool, input), Default::default());
    }
    assert_eq!(
        session.call("mcp__fs__write_file", json!({"path": "db/a", "content": 1})).decision,
        "deny"
    );
}
