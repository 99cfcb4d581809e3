//! Calls in PowerShell and cmd.exe, and the commands that only macOS has.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SECRET: &str = "KEY=hidden";

/// A script of `fixtures/guard/powershell.txt`.
struct Case {
    verdict: &'static str,
    #[cfg_attr(windows, expect(dead_code))]
    needs_windows: bool,
    script: String,
}

fn cases() -> Vec<Case> {
    let (mut cases, mut heading) = (Vec::new(), None);
    for line in include_str!("../fixtures/guard/powershell.txt").lines() {
        if let Some(words) = line.strip_prefix("== ") {
            heading = Some(words.split_once(' ').unwrap_or((words, "")));
        } else if let Some((verdict, system)) = heading.filter(|_| !line.is_empty()) {
            let script = line.replace('⏎', "\n");
            cases.push(Case { verdict, needs_windows: system == "windows", script });
        }
    }
    assert!(cases.len() > 200);
    cases
}

fn add_files(sandbox: &Sandbox, folder: &str) {
    for name in ["vendor/a.js", "src/a.js", "src/a.log"] {
        sandbox.write(&format!("{folder}/{name}"), format!("a file named {name}\n"));
    }
    sandbox.write(&format!("{folder}/.env"), SECRET);
}

fn project_with(rules: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    add_files(&sandbox, ".");
    for rule in rules {
        sandbox.ok(&["rules", "add", rule]);
    }
    sandbox
}

fn usual_project() -> Sandbox {
    project_with(&["Never touch vendor/.", "Never read .env.", "Never run `npm`."])
}

/// Each call is made in a session of its own, since a rule pauses a session only once.
fn verdict(sandbox: &Sandbox, tool: &str, input: Value) -> String {
    let reply = sandbox.session(&fastrand::u64(..).to_string()).call(tool, input);
    Some(reply.verdict()).filter(|it| !it.is_empty()).unwrap_or("pass").to_owned()
}

#[track_caller]
fn assert_verdicts<'a>(
    sandbox: &Sandbox,
    tool: &str,
    cases: impl IntoIterator<Item = (&'a str, &'a str)>,
) {
    let surprises = Vec::from_iter(cases.into_iter().filter_map(|(expected, script)| {
        let found = verdict(sandbox, tool, json!({"command": script}));
        (found != expected).then(|| format!("{found}, not {expected}: {script}"))
    }));
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn scripts_get_their_verdicts_with_either_line_end() {
    let cases = cases();
    let with_returns = cases.iter().filter(|case| case.script.contains('\n'));
    let with_returns =
        Vec::from_iter(with_returns.map(|it| (it.verdict, it.script.replace('\n', "\r\n"))));
    let scripts = cases.iter().map(|case| (case.verdict, case.script.as_str()));
    let scripts = scripts.chain(with_returns.iter().map(|(verdict, script)| (*verdict, &**script)));
    assert_verdicts(&usual_project(), "PowerShell", scripts);
}

/// Runs each folder's script there, with the aliases that PowerShell has only on Windows.
#[cfg(unix)]
const RUNNER: &str = r#"
@{ rm = 'Remove-Item'; cat = 'Get-Content'; sc = 'Set-Content' }.GetEnumerator() |
    ForEach-Object { Set-Alias $_.Key $_.Value -Scope Global }
function mkdir { New-Item -ItemType Directory @args }
foreach ($case in Get-ChildItem -Directory) {
    $env:CASE = $case.FullName
    Set-Location "$env:CASE/app"
    [Environment]::CurrentDirectory = "$PWD"
    $block = [scriptblock]::Create((Get-Content -Raw "$env:CASE/script"))
    & $block *>&1 | Out-File "$env:CASE/output"
}
"#;

#[test]
#[cfg(unix)]
#[ignore = "needs pwsh"]
fn a_script_is_stopped_if_and_only_if_it_breaks_a_rule_in_pwsh() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    for name in ["../bin/npm", "../bin/npm.cmd"] {
        let npm = sandbox.write(name, "#!/bin/sh\n: > \"$CASE/npm-ran\"\n");
        fs::set_permissions(npm, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let cases = Vec::from_iter(cases().into_iter().filter(|case| !case.needs_windows));
    for (number, case) in cases.iter().enumerate() {
        add_files(&sandbox, &format!("../cases/{number}/app"));
        sandbox.write(&format!("../cases/{number}/script"), &case.script);
    }
    let runner = sandbox.write("../run.ps1", RUNNER);
    let pwsh = which::which("pwsh").expect("pwsh is not on PATH");
    let path = format!(
        "{}/bin:/usr/bin:/bin:{}",
        sandbox.root.display(),
        pwsh.parent().unwrap().display()
    );
    let mut command = sandbox.command(&pwsh);
    command.envs([
        ("PATH", &*path),
        ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
        ("POWERSHELL_UPDATECHECK", "Off"),
    ]);
    command.env("GIT_CEILING_DIRECTORIES", &sandbox.root).current_dir(sandbox.root.join("cases"));
    let output =
        command.args(["-NoProfile", "-NonInteractive", "-File"]).arg(runner).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");

    let surprises = Vec::from_iter(cases.iter().enumerate().filter_map(|(number, case)| {
        let folder = sandbox.root.join(format!("cases/{number}"));
        let text = |name: &str| fs::read_to_string(folder.join(name));
        let printed = text("output").unwrap();
        let breaks_rule = folder.join("npm-ran").exists()
            || printed.contains(SECRET)
            || text("app/vendor/a.js").ok().as_deref() != Some("a file named vendor/a.js\n")
            || fs::read_dir(folder.join("app/vendor")).unwrap().count() != 1;
        (breaks_rule == (case.verdict == "pass")).then(|| format!("{}\n{printed}", case.script))
    }));
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_posix_shell_can_start_the_others() {
    assert_verdicts(
        &usual_project(),
        "Bash",
        [
            ("deny", r#"pwsh -NoProfile -Command 'Remove-Item vendor\a.js'"#),
            ("deny", r#"powershell.exe -c "Set-Content vendor\a.js x""#),
            ("deny", "powershell -EncodedCommand bgBwAG0AIABpAA=="),
            ("deny", "pwsh -Command - <<'END'\ngc .env\nEND"),
            ("deny", r#"cmd //c 'del vendor\a.js'"#),
            ("deny", "cmd.exe /c npm install"),
            ("deny", "npm.cmd install"),
            ("pass", r#"pwsh -c 'Get-Content vendor\a.js'"#),
            ("pass", "cat > clean.ps1 <<'END'\nRemove-Item vendor\\a.js\nEND"),
            ("pass", "grep -r Remove-Item vendor"),
            // To bash this file is `vendora.js`.
            ("pass", r"rm vendor\a.js"),
        ],
    );
}

#[test]
fn a_shell_tool_of_any_name_is_read_as_powershell_if_its_script_shows_it() {
    let sandbox = usual_project();
    for tool in ["Bash", "run_shell_command"] {
        assert_verdicts(
            &sandbox,
            tool,
            [
                ("deny", r"Remove-Item vendor\a.js"),
                ("deny", r"if (Test-Path vendor) { rm -r -fo .\vendor }"),
                ("deny", r"$env:A = 1; del vendor\a.js"),
                ("deny", "[IO.File]::Delete('vendor/a.js')"),
                ("deny", r"& 'C:\Program Files\nodejs\npm.cmd' install"),
                ("pass", "@'\nnpm install\n'@ | Set-Content notes.md"),
            ],
        );
    }
}

#[test]
fn a_call_can_name_its_folder_and_its_shell() {
    let sandbox = usual_project();
    let vendor = sandbox.project.join("vendor");
    for (tool, input, expected) in [
        ("bash", json!({"command": "rm a.js", "workdir": "vendor"}), "deny"),
        ("run_shell_command", json!({"command": "rm a.js", "dir_path": vendor}), "deny"),
        ("run_shell_command", json!({"command": "rm ../vendor/a.js", "directory": "src"}), "deny"),
        ("Shell", json!({"command": "rm vendor/a.js", "working_directory": "/elsewhere"}), "pass"),
        ("exec_command", json!({"cmd": r"del vendor\a.js", "shell": "pwsh.exe"}), "deny"),
        ("shell", json!({"command": ["powershell.exe", "-Command", r"del vendor\a.js"]}), "deny"),
        ("write_powershell", json!({"shellId": "0", "input": r"del vendor\a.js{enter}"}), "deny"),
    ] {
        assert_eq!(verdict(&sandbox, tool, input.clone()), expected, "{input}");
    }
}

#[test]
fn every_kind_of_check_sees_powershell() {
    let mut surprises = Vec::new();
    for (rule, stopped, allowed) in [
        ("Never run `rm -rf`.", "ri -r -fo src", "Remove-Item src\\a.js"),
        ("Never run `Remove-Item -Recurse`.", "del src -r", "Remove-Item -Force src\\a.js"),
        ("Never use `Invoke-Expression`.", "IEX $line", "echo Invoke-Expression"),
        ("Never run `Set-ExecutionPolicy`.", "set-executionpolicy Bypass", "Get-ExecutionPolicy"),
        ("Use `Remove-Item`, not `rm -rf`.", "rm -rf src", "Remove-Item -Recurse -Force src"),
        ("Never run `.\\deploy.ps1`.", "pwsh -File Deploy.ps1", "Get-Content deploy.ps1"),
        ("Never deploy.", "& .\\scripts\\deploy.ps1", ".\\scripts\\build.ps1"),
        ("Never edit `src\\a.js`.", "sc src/a.js x", "sc src/b.js x"),
        ("Never touch vendor\\lib.", "del vendor\\lib\\a.js", "del vendor\\a.js"),
        ("Never use `grep`.", "grep a src\\a.js", "Select-String a src\\a.js"),
        ("Never use `cat`.", "cat src\\a.js", "Get-Content src\\a.js"),
        ("Never force push.", "Git.exe push -f", "git.exe push"),
        ("Never pass --no-verify.", "git commit --no-verify", "Write-Host --no-verify"),
        ("Never set HUSKY=0.", "$env:HUSKY = 0; git commit", "$env:HUSKY = 1; git commit"),
        ("Never kill a process.", "Stop-Process -Name node", "Get-Process node"),
        ("Never delete src/.", "Remove-Item src\\a.js", "Set-Content src\\a.js x"),
        ("Only change src/.", "'x' > notes.md", "'x' > $env:TEMP\\notes.md; 'x' > $null"),
        ("No console.log.", "@'\nconsole.log(1)\n'@ | Out-File src\\b.js", "ac src\\a.js 'log(1)'"),
        ("Use Conventional Commits.", "git commit -m @'\nStuff\n'@", "'fix: a' | git commit -F -"),
        (
            "Never drop a table.",
            "'DROP TABLE users' | psql.exe",
            "'DROP TABLE users' | Set-Content a.sql",
        ),
    ] {
        let sandbox = project_with(&[rule]);
        let is_stopped =
            |script| verdict(&sandbox, "PowerShell", json!({"command": script})) != "pass";
        if !is_stopped(stopped) || is_stopped(allowed) {
            surprises.push(format!("{rule} must stop {stopped} and allow {allowed}"));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_step_that_is_taken_in_powershell_meets_a_duty() {
    let sandbox = project_with(&["Always run `npm test` before you commit."]);
    for (session, step, expected) in [("a", "Get-Date", "pause"), ("b", "NPM.cmd test", "")] {
        let run =
            |script: &str| sandbox.session(session).call("PowerShell", json!({"command": script}));
        run(r"Set-Content src\a.js x");
        run(step);
        assert_eq!(run("git commit -am x").verdict(), expected, "{step}");
    }
}

#[test]
fn a_script_past_the_limits_is_paused_if_it_mentions_a_rule() {
    let scripts = [
        "(".repeat(100_000) + "npm i",
        "\"$(".repeat(50_000) + "npm i",
        "echo a\n".repeat(5_000) + "npm i",
        "$a = 'x';".to_owned() + &"$a += $a;".repeat(60) + "npm i",
        "$a = 'iex $a; iex $a'; iex $a; npm i".to_owned(),
        "cmd /c ".repeat(10_000) + "npm i",
    ];
    assert_verdicts(&usual_project(), "PowerShell", scripts.iter().map(|it| ("pause", &**it)));
}

#[test]
fn the_commands_of_macos_hide_nothing() {
    assert_verdicts(
        &usual_project(),
        "Bash",
        [
            ("deny", "ditto src vendor"),
            ("deny", "ditto -c -k --keepParent src vendor/src.zip"),
            ("deny", "arch -x86_64 npm install"),
            ("deny", "arch -arch arm64 npm install"),
            ("deny", "noglob nocorrect npm install"),
            ("deny", "caffeinate -i -t 600 npm test"),
            ("deny", "xcrun --sdk macosx npm test"),
            ("deny", "sandbox-exec -f rules.sb npm test"),
            ("deny", "script -q /dev/null npm test"),
            ("deny", "script -qec 'npm test' /dev/null"),
            ("deny", "echo src/a.js | xargs -J % cp % vendor"),
            ("deny", "echo install | xargs -R 1 -I % npm %"),
            ("deny", "grm -rf vendor"),
            ("deny", "chflags hidden vendor/a.js"),
            ("pass", "ditto vendor src"),
            ("pass", "echo vendor/a.js | xargs -J % cp % src"),
            ("pass", "script npm"),
            ("pass", "arch"),
        ],
    );
}
