//! The proxy's commands, settings and own routes.

use std::process::Command;
#[cfg(target_os = "linux")]
use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use piton_core::wire::Dialect;
use serde_json::{Value, json};

use super::agent::Agent;
use super::http::{self, Message};
use super::provider::Provider;
use super::{Proxy, Rig};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

fn output_of(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A stand-in for `systemctl` that runs the units. Files in the home folder make it fail (`broken`),
/// or start nothing the next time (`idle`).
#[cfg(target_os = "linux")]
struct Systemd {
    folder: PathBuf,
    home: PathBuf,
}

#[cfg(target_os = "linux")]
impl Systemd {
    const SCRIPT: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
cd "$HOME"
echo "$@" >>calls
[ -e broken ] && exit 1
for unit; do :; done
case $2 in restart | disable) ;; *) exit ;; esac
[ -e "$unit.pid" ] && kill "$(cat "$unit.pid")" && rm "$unit.pid" && flock "$unit.lock" true
[ "$2" = restart ] || exit 0
[ -e idle ] && exec rm idle
command=$(sed -n 's/^ExecStart=//p' ".config/systemd/user/$unit")
eval "exec flock --no-fork $unit.lock $command" </dev/null >/dev/null 2>&1 &
echo $! >"$unit.pid"
"#;

    fn new(sandbox: &Sandbox) -> Self {
        let program = sandbox.write("bin/systemctl", Self::SCRIPT);
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        Self { folder: program.parent().unwrap().into(), home: sandbox.home.clone() }
    }
}

#[cfg(target_os = "linux")]
impl Drop for Systemd {
    fn drop(&mut self) {
        for unit in ["piton.service", "piton-work.service"] {
            let mut command = Command::new(self.folder.join("systemctl"));
            _ = command.env("HOME", &self.home).args(["--user", "disable", unit]).status();
        }
    }
}

#[test]
fn flags_beat_variables_and_status_shows_what_is_in_force() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start());
    let mut command = sandbox.command(PITON);
    command.args(["serve", "--preset", "paper", "--keep-recent", "5"]).envs([
        ("CLIFF_PORT", "0"),
        ("CLIFF_KEEP_RECENT", "1"),
        ("CLIFF_RESULT_MAX_CHARS", "7"),
        ("PITON_RESULT_MAX_CHARS", " 9 "),
        ("CLIFF_KEEP_THINKING", "Off"),
        ("CLIFF_STRICT", "YES"),
        ("CLIFF_OPENAI_UPSTREAM", &provider.url()),
        ("CLIFF_ANTHROPIC_UPSTREAM", &provider.url().replace("//", "//me:hunter2@")),
    ]);
    let mut proxy = Proxy::start(&mut command);
    let status = sandbox
        .ok(&["status"])
        .replace(&provider.url(), "UPSTREAM")
        .replace(&proxy.port.to_string(), "PORT");
    insta::assert_snapshot!(&status[status.find("Proxy").unwrap()..]);

    let report = http::request(proxy.port, "GET /__cliff__/status", &[], b"").json();
    let fields = "name version shadow strict threshold_tokens keep_recent store_entries store_bytes sessions_tracked code_stale watchers uptime_s";
    assert!(fields.split(' ').all(|field| !report[field].is_null()), "{report}");
    assert_eq!(
        (&report["threshold_tokens"], &report["code_stale"]),
        (&json!(16_000), &json!(false))
    );
    assert_lacks(&format!("{report} {}", proxy.log.lock().unwrap()), &["hunter2"]);

    proxy.child.kill().unwrap();
    proxy.child.wait().unwrap();
    assert_has(&sandbox.ok(&["status"]), &["not running", "does not answer"]);
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    for (variable, arguments, cause) in [
        (("CLIFF_THRESHOLD_TOKENS", "16k"), "serve", "CLIFF_THRESHOLD_TOKENS=16k"),
        (("PITON_SHADOW", "maybe"), "serve", "PITON_SHADOW must be"),
        (("PITON_STRATEGY", "x"), "serve", "digest, clear"),
        (("A", ""), "serve --openai-upstream api.example", "--openai-upstream: it is not an http"),
        (
            ("A", ""),
            "serve --port 8257 --openai-upstream http://localhost:8257",
            "this proxy itself",
        ),
        (("A", ""), "enable --name work", "needs a --port"),
        (("A", ""), "watch --name work", "no proxy is named work"),
        (("A", ""), "restart", "no such service"),
    ] {
        let (code, said) =
            output_of(sandbox.command(PITON).envs([variable]).args(arguments.split(' ')));
        assert!(code == Some(1) && said.contains(cause), "{arguments}: {said}");
    }
    assert_eq!(sandbox.run(&["disable", "--name", "../x"]).status.code(), Some(2));
}

#[test]
fn events_tell_what_became_of_each_request() {
    let rig = Rig::new("--threshold 4000");
    let mut probe = Agent::new(Dialect::Chat, "quota");
    probe.fields["max_tokens"] = 1.into();
    rig.send(&mut probe);
    let mut agent = Agent::new(Dialect::Responses, "Never push.").in_session("private-id");
    rig.send(&mut agent);
    let mut agent = agent.worked(12);
    rig.send(&mut agent);
    let mut stream = http::open(rig.proxy.port, "GET /__cliff__/events", &[], b"");
    Message::read_head(&mut stream).unwrap();
    agent.hear("go on");
    rig.send(&mut agent);

    let chunks = std::iter::from_fn(|| String::from_utf8(http::read_chunk(&mut stream)?).ok());
    let events = chunks
        .filter_map(|chunk| serde_json::from_str::<Value>(chunk.strip_prefix("data: ")?).ok());
    let lines = events.take(3).map(|mut event| {
        assert!(event["t"].take().is_f64());
        format!("{event}\n")
    });
    let lines = String::from_iter(lines);
    assert_lacks(&lines, &["private-id"]);
    insta::assert_snapshot!(lines);
}

#[test]
fn run_points_its_command_at_the_proxy_and_keeps_the_users_upstreams() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start());
    let run = |openai_path: &str, script: &str| {
        let mut command = sandbox.command(PITON);
        command
            .env("ANTHROPIC_BASE_URL", provider.url() + "/a")
            .env("OPENAI_BASE_URL", provider.url() + openai_path);
        output_of(command.args(["run", "--", "/bin/sh", "-c", script, PITON]))
    };
    let script = r#"echo "${OPENAI_BASE_URL#$ANTHROPIC_BASE_URL}|${OPENAI_API_BASE#$ANTHROPIC_BASE_URL}|"; "$0" status; exit 7"#;
    for (path, added, upstream) in
        [("/o/v1", "/v1|/v1|", "/o\n"), ("/paas/v4/", "||", "/paas/v4\n")]
    {
        let (code, said) = run(path, script);
        assert!(code == Some(7) && said.starts_with(added), "{said}");
        assert_has(
            &said,
            &["running on", &(provider.url() + "/a\n"), &(provider.url() + upstream)],
        );
    }
    assert_eq!(run("", "kill -KILL $$").0, Some(137));
    assert_eq!(run("", "kill -INT $PPID; kill -TERM $PPID; exec /bin/sleep 60").0, Some(143));
    assert_eq!(sandbox.run(&["run"]).status.code(), Some(2));
    assert_eq!(sandbox.run(&["run", "--", "/no/such/program"]).status.code(), Some(127));
    assert_eq!(sandbox.json(&["status"])[0]["proxy"], Value::Null);
}

#[test]
#[cfg(target_os = "linux")]
fn enable_and_disable_leave_the_profile_as_it_was() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start());
    let systemd = Systemd::new(&sandbox);
    // Held for the whole test, so that no other program gets the port.
    let held = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = held.local_addr().unwrap().port();
    let run = |base_url: &str, arguments: &str| {
        let mut command = sandbox.command(PITON);
        command
            .env("PATH", &systemd.folder)
            .env("SHELL", "/bin/zsh")
            .env("ANTHROPIC_BASE_URL", base_url);
        output_of(command.args(arguments.split(' ')))
    };
    let (profile, unit) =
        (sandbox.home.join(".zshrc"), sandbox.home.join(".config/systemd/user/piton.service"));
    let original = b"\xef\xbb\xbfalias a=b\r\n# caf\xe9\n";
    fs::write(&profile, original).unwrap();
    assert_has(&run("", &format!("enable --port {port}")).1, &["choose another --port"]);

    let enable = format!("enable --host 127.0.0.2 --port {port} --threshold 5000 --strict");
    fs::write(sandbox.home.join("broken"), "").unwrap();
    assert_eq!(run("", &enable).0, Some(1));
    assert!(!unit.exists() && fs::read(&profile).unwrap() == original);
    fs::remove_file(sandbox.home.join("broken")).unwrap();

    let own = format!("http://127.0.0.2:{port}");
    for base_url in [&provider.url(), &own] {
        let (code, said) = run(base_url, &enable);
        assert!(code == Some(0) && said.contains("Remote Control"), "{said}");
        let text = String::from_utf8_lossy(&fs::read(&profile).unwrap()).into_owned();
        assert_eq!(text.matches(&own).count(), 3, "{text}");
        let upstream = format!("--anthropic-upstream {} ", provider.url());
        assert_has(
            &fs::read_to_string(&unit).unwrap(),
            &["--threshold 5000 ", "--strict ", &upstream, "PITON_HOME="],
        );
    }
    let enabled = fs::read(&profile).unwrap();
    assert_eq!(run("", &format!("enable --name work --host 127.0.0.3 --port {port}")).0, Some(0));
    assert_eq!(
        (run("", "restart --name work").0, run("", "disable --name work").0),
        (Some(0), Some(0))
    );
    assert!(fs::read(&profile).unwrap() == enabled);
    assert_eq!(run("", "disable").0, Some(0));
    assert!(!unit.exists() && fs::read(&profile).unwrap() == original);
    let calls = fs::read_to_string(sandbox.home.join("calls")).unwrap();
    assert_has(
        &calls,
        &[
            "--user enable piton.service",
            "--user restart piton-work.service",
            "--user disable --now piton.service",
        ],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_users_uninstall_undoes_enable_and_a_projects_says_that_it_is_on() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start());
    let systemd = Systemd::new(&sandbox);
    let run = |arguments: &str| {
        let mut command = sandbox.command(PITON);
        let (code, said) =
            output_of(command.env("PATH", &systemd.folder).args(arguments.split(' ')));
        assert_eq!(code, Some(0), "{said}");
        said
    };
    let held = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, url) = (held.local_addr().unwrap().port(), provider.url());
    let flags = format!("--port {port} --anthropic-upstream {url} --openai-upstream {url}");
    let profile = sandbox.write("../home/.bashrc", "alias a=b\n");
    run("init");
    run(&format!("enable --host 127.0.0.2 {flags}"));
    run(&format!("enable --name work --host 127.0.0.3 {flags}"));
    let enabled = fs::read(&profile).unwrap();
    let units = || fs::read_dir(sandbox.home.join(".config/systemd/user")).unwrap().count();

    for arguments in ["uninstall", "uninstall --user --agent claude"] {
        assert_has(&run(arguments), &[".bashrc", "`piton disable`", "`piton disable --name work`"]);
    }
    let planned = run("uninstall --user --dry-run --json");
    assert_has(&planned, &[".bashrc", "piton.service", "piton-work.service"]);
    assert_eq!(planned.matches(r#""changed":true,"dry_run":true}"#).count(), 3, "{planned}");
    assert_eq!((fs::read(&profile).unwrap(), units()), (enabled, 2));

    assert_has(&run("uninstall --user"), &["start new ones"]);
    assert_eq!((fs::read(&profile).unwrap(), units()), (b"alias a=b\n".to_vec(), 0));
    assert_has(&run("uninstall --user"), &["not wired"]);
}

/// Has `enable` fail, with or without a service that worked before.
#[cfg(target_os = "linux")]
fn enable_a_proxy_that_never_answers(has_earlier: bool) -> (Sandbox, String) {
    let (sandbox, provider) = (Sandbox::new(), Provider::start());
    let systemd = Systemd::new(&sandbox);
    let held = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, url) = (held.local_addr().unwrap().port(), provider.url());
    let enable = |host: &str| {
        let flags = format!(
            "enable --host {host} --port {port} --anthropic-upstream {url} --openai-upstream {url}"
        );
        output_of(sandbox.command(PITON).env("PATH", &systemd.folder).args(flags.split(' ')))
    };
    let profile = sandbox.write("../home/.bashrc", "alias a=b\n");
    assert!(!has_earlier || enable("127.0.0.2").0 == Some(0));
    let before = fs::read(&profile).unwrap();
    fs::write(sandbox.home.join("idle"), "").unwrap();
    let (code, said) = enable("127.0.0.3");
    assert!(code == Some(1) && said.contains("does not answer"), "{said}");
    assert!(fs::read(&profile).unwrap() == before);
    assert_eq!(sandbox.home.join("piton.service.pid").exists(), has_earlier);
    let unit = fs::read_to_string(sandbox.home.join(".config/systemd/user/piton.service"));
    drop(systemd);
    (sandbox, unit.unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn a_proxy_that_never_answers_is_stopped_and_no_shell_is_pointed_at_it() {
    let (sandbox, unit) = enable_a_proxy_that_never_answers(false);
    assert_has(&unit, &["--host 127.0.0.3"]);
    assert_has(&sandbox.ok(&["status"]), &["does not answer"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_proxy_that_never_answers_gives_way_to_the_one_that_worked() {
    assert_has(&enable_a_proxy_that_never_answers(true).1, &["--host 127.0.0.2"]);
}

/// Scenario 21.
#[test]
fn stats_come_from_reported_usage() {
    let mut rig = Rig::new("--threshold 6000");
    let cached = std::sync::Mutex::new(Value::Null);
    rig.provider.script(move |request, stream| {
        let (body, tokens) = (request.json(), |body: &Value| body.to_string().len() / 3);
        let before = std::mem::replace(&mut *cached.lock().unwrap(), body.clone());
        let read = if !before.is_null() && super::strict::extends(&body, &before) { tokens(&before) } else { 0 };
        let usage = json!({"input_tokens": 0, "cache_read_input_tokens": read, "cache_creation_input_tokens": tokens(&body) - read});
        let events = [json!({"type": "message_start", "message": {"usage": usage}}), json!({"type": "message_delta", "usage": {"output_tokens": 5}})];
        http::reply(stream, 200, "content-type: text/event-stream\r\n", events.map(|event| format!("data: {event}\r\n\r\n")).concat());
        true
    });
    let mut agent = Agent::new(Dialect::Anthropic, "Fix the build.");
    let file = agent.code(50);
    agent.call(&json!({}), std::slice::from_ref(&file));
    rig.work_through(6, &mut agent);
    agent.call(&json!({}), &[file]);
    rig.send(&mut agent);
    rig.stop();
    insta::assert_snapshot!(rig.sandbox.ok(&["stats", "--price", "5"]));
    let stats = &rig.sandbox.json(&["stats"])[0];
    assert_eq!(
        (&stats["rereads"], &stats["output_tokens"]),
        (&json!(1), &json!(5 * rig.provider.count()))
    );
}
