//! What `piton run` gives an agent that does not follow the base URL variables. The agents here
//! are scripts that print it; the end-to-end tests have the real ones.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::provider::Provider;
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

const AROUND: &str = "will go around the proxy";
const GATEWAY: &str = "http://localhost:9/team";
const MOUNT: &str = "/__piton__/0/localhost/team";

/// Runs `piton run WORDS`. Returns the agent's arguments and variables, and Piton's warnings.
fn run(sandbox: &Sandbox, variables: &[(&str, &str)], words: &[&str]) -> (String, String) {
    let script = sandbox.write("bin/claude", "#!/bin/sh\necho \"$@\"; /usr/bin/env\n");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    for name in ["codex", "other"] {
        _ = fs::hard_link(&script, script.with_file_name(name));
    }
    let (provider, mut command) = (Provider::start(), sandbox.command(PITON));
    command.env("PATH", script.parent().unwrap());
    command.env("CLAUDE_CODE_MANAGED_SETTINGS_PATH", sandbox.home.join("managed"));
    command.envs(["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"].map(|name| (name, provider.url())));
    let output = command.envs(variables.iter().copied()).arg("run").args(words).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn settings() -> String {
    json!({"env": {"ANTHROPIC_BASE_URL": GATEWAY}}).to_string()
}

#[test]
fn claude_codes_settings_are_overridden_and_the_users_own_flag_is_kept() {
    let sandbox = Sandbox::new();
    assert!(run(&sandbox, &[], &["claude", "hi"]).0.starts_with("hi\n"));
    sandbox.write("../home/.claude/settings.json", format!("\u{feff}{}\r\n", settings()));
    let (given, _) = run(&sandbox, &[], &["claude", r#"--settings={"model":"big"}"#, "hi"]);
    assert!(given.starts_with(r#"--settings {"model":"big","env":{"ANTHROPIC_BASE_URL":"http://"#));
    assert_has(&given, &[&format!("{MOUNT}\"}}}} hi\n")]);

    let flag = ["--anthropic-upstream", "http://localhost:9", "claude"];
    let (given, _) = run(&sandbox, &[], &flag);
    assert!(given.starts_with("--settings") && !given.contains(MOUNT), "{given}");
    assert_lacks(&run(&sandbox, &[], &["claude", "--setting-sources", "local"]).0, &[MOUNT]);
}

#[test]
fn a_projects_files_set_no_upstream() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings());
    let (given, said) = run(&sandbox, &[], &["claude", "-p"]);
    assert!(!given.contains(MOUNT) && said.contains("takes no address from a project"), "{said}");

    let (given, said) = run(&sandbox, &[], &["--anthropic-upstream", GATEWAY, "claude"]);
    assert!(given.starts_with("--settings") && !said.contains(AROUND), "{given} {said}");
}

#[test]
fn a_clouds_base_url_leads_through_the_proxy() {
    let sandbox = Sandbox::new();
    let bedrock = [
        ("CLAUDE_CODE_USE_BEDROCK", "1"),
        ("AWS_BEARER_TOKEN_BEDROCK", "k"),
        ("AWS_REGION", "eu-west-1"),
    ];
    for (variables, program, url) in [
        (&bedrock[..], "claude", "/0/bedrock-runtime.eu-west-1.amazonaws.com\n"),
        (&[("CLAUDE_CODE_USE_VERTEX", "true")], "claude", "/0/aiplatform.googleapis.com/v1\n"),
        (&[("ANTHROPIC_VERTEX_BASE_URL", GATEWAY)], "other", MOUNT),
    ] {
        assert_has(&run(&sandbox, variables, &[program]).0, &[url]);
    }
}

#[test]
fn tool_streaming_is_restored_only_on_the_way_to_anthropic() {
    const STREAMING: &str = "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING";
    let sandbox = Sandbox::new();
    let direct = ("ANTHROPIC_BASE_URL", "");
    assert_has(&run(&sandbox, &[direct], &["claude"]).0, &[&format!("{STREAMING}=1")]);
    assert_has(
        &run(&sandbox, &[direct, (STREAMING, "0")], &["claude"]).0,
        &[&format!("{STREAMING}=0")],
    );
    assert_lacks(&run(&sandbox, &[], &["claude"]).0, &[STREAMING]);
}

#[test]
fn codex_gets_an_override_for_the_provider_that_it_will_use() {
    let sandbox = Sandbox::new();
    let provider = format!("[model_providers.team]\r\nbase_url = '{GATEWAY}'\r\n");
    sandbox.write("../home/.codex/config.toml", &provider);
    sandbox.write("../home/.codex/work.config.toml", "model_provider = 'team'");
    sandbox.write("../home/.codex/auth.json", r#"{"auth_mode": "apikey"}"#);
    let team = "-c model_providers.team.base_url=\"http://";
    for (words, start, is_mounted) in [
        (&["codex", "exec"][..], "-c openai_base_url=\"http://".to_owned(), false),
        (&["codex", "-pwork"], team.into(), true),
        (
            &["codex", "-c", "model_provider=team", "hi"],
            format!("-c model_provider=team {team}"),
            true,
        ),
    ] {
        let (given, _) = run(&sandbox, &[], words);
        assert!(given.starts_with(&start) && given.contains(MOUNT) == is_mounted, "{given}");
    }
}

#[test]
fn an_agent_that_cannot_be_routed_runs_as_it_is_and_the_user_hears_why_once() {
    let own_proxy = json!({"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:8257"}}).to_string();
    let bedrock = ("CLAUDE_CODE_USE_BEDROCK", "1");
    let signed = [bedrock, ("ANTHROPIC_BEDROCK_BASE_URL", GATEWAY)];
    for (file, variables, words, cause) in [
        (None, &signed[..], "claude", "break the signature"),
        (
            None,
            &[bedrock, ("AWS_BEARER_TOKEN_BEDROCK", "k")],
            "claude",
            "set ANTHROPIC_BEDROCK_BASE_URL",
        ),
        (
            Some(("../home/managed/managed-settings.json", settings())),
            &[],
            "claude",
            "organisation",
        ),
        (
            Some(("mine.json", settings())),
            &[],
            "claude --settings mine.json",
            "--settings is taken",
        ),
        (Some(("../home/.claude/settings.json", own_proxy)), &[], "claude", "needs no `piton run`"),
        (None, &[], "codex exec", "ChatGPT login"),
        (None, &[], "codex --oss", "cannot route the provider"),
    ] {
        let sandbox = Sandbox::new();
        file.map(|(path, text)| sandbox.write(path, &text));
        let words = Vec::from_iter(words.split(' '));
        let (given, said) = run(&sandbox, variables, &words);
        assert!(given.starts_with(&(words[1..].join(" ") + "\n")), "{given}");
        assert_lacks(&given, &["__piton__"]);
        assert_has(&said, &[AROUND, cause]);
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn a_command_that_sent_no_history_is_reported() {
    let (_, said) = run(&Sandbox::new(), &[], &["other"]);
    assert_has(&said, &["saw no request with a history", "--anthropic-upstream"]);
    for command in [&["codex", "--version"][..], &["claude", "-v"], &["claude", "mcp", "list"]] {
        assert_eq!(run(&Sandbox::new(), &[], command).1, "");
    }
}
