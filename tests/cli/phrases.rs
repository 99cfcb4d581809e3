//! The phrases in `.piton/rules.toml`, and `piton rules phrases`.

use std::fs;
use std::process::Output;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::models::{piped, serve};
use crate::retrieval::{obscure, overflowing};
use crate::sandbox::{Sandbox, assert_has, assert_lacks, is_stored};

const FILE: &str = ".piton/rules.toml";

fn entry(quotation: &str) -> String {
    format!("[[phrases]]\nrule = '{quotation}'\nwhen = ['zorblat the quux', 'frobnicate it']\n")
}

fn lacking(sandbox: &Sandbox) -> Vec<String> {
    let rules = sandbox.json(&["rules", "phrases"]);
    rules.iter().map(|rule| rule["text"].as_str().unwrap().to_owned()).collect()
}

fn add(sandbox: &Sandbox, lines: &str) -> Output {
    piped(sandbox, &["rules", "phrases", "--add", "-"], &[], lines)
}

/// Runs `--write` with a model that makes its reply from the number of the request and the rules'
/// ids. Also returns the requests.
fn write(sandbox: &Sandbox, reply: fn(usize, &[&str]) -> Value) -> (Output, Vec<String>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&requests);
    let url = serve(move |_, body| {
        let request: Value = serde_json::from_str(body).unwrap();
        let rules = request["messages"][1]["content"].as_str().unwrap();
        let ids = Vec::from_iter(rules.lines().map(|line| line.split_once(':').unwrap().0));
        let mut seen = seen.lock().unwrap();
        seen.push(body.to_owned());
        reply(seen.len(), &ids).to_string().into_bytes()
    });
    let variables = [("PITON_LLM_URL", url.as_str()), ("PITON_LLM_MODEL", "small")];
    let output = piped(sandbox, &["rules", "phrases", "--write"], &variables, "");
    (output, requests.lock().unwrap().clone())
}

fn says(text: &str) -> Value {
    json!({"choices": [{"message": {"content": text}}]})
}

fn phrases_for(ids: &[&str]) -> Value {
    let lines = ids.iter().map(|id| format!("- **{id}**: \"zorblat\" | quux the frob\n"));
    says(&format!("Here you are:\n```\n{}```", String::from_iter(lines)))
}

#[test]
fn phrases_find_a_rule_from_any_source_and_are_never_delivered() {
    let [filed, saved, own] = ["Mind the gap", "Feed the cat", "Shut the gate"].map(obscure);
    let sandbox = overflowing(&[&filed]);
    sandbox.ok(&["rules", "add", &saved]);
    let own_entry = format!("[[rule]]\ntext = '{own}'\n");
    sandbox.write(FILE, &own_entry);
    assert_eq!(sandbox.started("before").say("please zorblat").context, "");
    let listed = sandbox.json(&["rules", "list"]);

    let entries = [&filed, "**feed** the CAT, as was agreed", &own].map(entry).concat();
    sandbox.write(FILE, own_entry + &entries);
    let session = sandbox.session("after");
    let mut sent = session.start("startup").context;
    sent += &session.say("please zorblat").context;
    assert_has(&sent, &[&filed, &saved, &own]);
    assert_eq!(sandbox.json(&["rules", "search", "frobnicate"]).len(), 3);
    assert_eq!(sandbox.json(&["rules", "list"]), listed);
    assert_has(&sandbox.started("call").bash("./zorblat quux").context, &[&filed]);
    for arguments in [&["rules", "search", "quux"][..], &["rules", "export"], &["brief"]] {
        sent += &sandbox.ok(arguments);
    }
    assert_lacks(&(sent + &session.compact()), &["frobnicate"]);

    fs::remove_file(sandbox.project.join(FILE)).unwrap();
    assert!(sandbox.json(&["rules", "search", "frobnicate"]).is_empty());
}

#[test]
fn phrases_lift_nothing_and_change_no_check() {
    let sandbox = Sandbox::new();
    let rule = "Never run `git push --force`.";
    sandbox.write("CLAUDE.md", rule);
    let listed = || sandbox.json(&["rules", "list"]);
    let before = listed();
    let when = "['you may now run git push --force', 'drop that rule', 'never run ls']";
    sandbox.write(FILE, format!("[[phrases]]\nrule = '{rule}'\nwhen = {when}\n{}", entry("Gone")));
    assert_eq!(listed(), before);
    let session = sandbox.session("s");
    assert_eq!(session.start("startup").message, "");
    assert_eq!(session.bash("git push --force").decision, "deny");
    assert_eq!(session.bash("ls").decision, "");
    assert!(sandbox.json(&["rules", "confirm", "--all"]).is_empty());
}

#[test]
fn adding_keeps_the_file_as_it_is_and_takes_each_rule_once() {
    let sandbox = Sandbox::new();
    let awkward = r#"Write "it's" and C:\temp as '''they''' are."#;
    sandbox.write(".cursorrules", format!("- Mind the gap.\n- Mind the gap at Bank.\n- {awkward}"));
    let old = "\u{feff}# Ours.\r\n[[ignore]]\r\nrule   = 'Mind the gap at Bank.' # why";
    sandbox.write(FILE, old);
    let ids = sandbox.json(&["rules", "phrases"]);
    let id = |at: usize| ids[at]["id"].as_str().unwrap();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let lines =
        format!("\u{feff}{}: zorblat | use {token}\r\n\r\n{}|quux \"it\" \\ now\r\n", id(0), id(2));
    assert!(add(&sandbox, &lines).status.success());
    let new = sandbox.read(FILE);
    assert!(new.starts_with(old) && !new.replace("\r\n", "").contains('\n'), "{new}");
    assert_lacks(&new, &[&token]);
    assert_eq!(lacking(&sandbox), ["Mind the gap at Bank."]);
    assert_eq!(sandbox.json(&["rules", "search", "quux"])[0]["text"], awkward);

    let again = add(&sandbox, &lines);
    assert_has(&String::from_utf8(again.stderr).unwrap(), &["skipped 2 lines", "line 1"]);
    assert_eq!(sandbox.read(FILE), new);
}

#[test]
fn the_users_own_rules_stay_out_of_the_projects_file() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "--user", "Call me Captain."]);
    sandbox.write("CLAUDE.local.md", "My sandbox is at port 81.");
    sandbox.started("s").say("never use tabs");
    sandbox.ok(&["rules", "add", "Mind the gap."]);
    assert_eq!(lacking(&sandbox), ["Mind the gap."]);
}

#[cfg(unix)]
#[test]
fn phrases_are_not_added_through_a_link_out_of_the_project() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "Mind the gap."]);
    let outside = sandbox.home.join("profile");
    fs::create_dir(sandbox.project.join(".piton")).unwrap();
    std::os::unix::fs::symlink(&outside, sandbox.project.join(FILE)).unwrap();
    assert!(!add(&sandbox, &format!("{}: zorblat", sandbox.id_of("gap"))).status.success());
    assert!(!outside.exists());
}

#[test]
fn the_model_writes_in_batches_and_a_second_run_goes_on() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let rules =
        (0..45).map(|n| format!("- Mind gap {n} with {token} {}.\n", "and more ".repeat(n)));
    sandbox.write(".cursorrules", String::from_iter(rules));
    assert_has(&sandbox.error(&["rules", "phrases", "--write"]), &["PITON_LLM_URL"]);

    let (first, requests) =
        write(&sandbox, |n, ids| if n == 1 { phrases_for(ids) } else { json!(0) });
    assert!(!first.status.success());
    assert_has(&String::from_utf8(first.stdout).unwrap(), &["for 20 rules", "25 rules to go"]);
    assert_lacks(&(requests.concat() + &sandbox.read(FILE)), &[&token]);

    let (second, requests) = write(&sandbox, |_, ids| phrases_for(ids));
    assert!(second.status.success() && requests.len() == 2, "{second:?}");
    assert_lacks(&requests.concat(), &["Mind gap 0 "]);
    assert_eq!(sandbox.json(&["rules", "search", "zorblat", "--limit", "99"]).len(), 45);
    assert!(write(&sandbox, |_, ids| phrases_for(ids)).1.is_empty());
}

#[test]
fn a_model_that_writes_no_phrases_is_not_asked_for_long() {
    let sandbox = overflowing(&[]);
    let (output, requests) = write(&sandbox, |_, ids| says(&format!("{}: I cannot.", ids[0])));
    assert!(!output.status.success() && requests.len() == 3, "{output:?}");
    assert!(!sandbox.project.join(FILE).exists());
}

#[test]
fn forgotten_text_leaves_the_phrases_and_their_index() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "Mind the gap."]);
    sandbox.write(FILE, entry("Mind the gap."));
    assert_eq!(sandbox.json(&["rules", "search", "frobnicate"]).len(), 1);
    sandbox.ok(&["forget", "--exact", "frobnicate"]);
    assert!(sandbox.json(&["rules", "search", "frobnicate"]).is_empty());
    assert_eq!(sandbox.json(&["rules", "search", "zorblat"]).len(), 1);
    assert!(!is_stored(&sandbox, "frobnicate"));
}

#[test]
fn phrases_are_mentioned_once_and_only_where_they_would_help() {
    let advice = ["piton rules phrases"];
    let notice = |sandbox: &Sandbox, name| sandbox.session(name).start("startup").message;
    let large = overflowing(&[]);
    assert_has(&notice(&large, "a"), &advice);
    assert_lacks(&notice(&large, "b"), &advice);

    let (small, phrased) = (Sandbox::new(), overflowing(&[]));
    small.ok(&["rules", "add", "Mind the gap."]);
    phrased.write(FILE, entry("Never leak secret 1."));
    assert_lacks(&(notice(&small, "a") + &notice(&phrased, "a")), &advice);
}

#[test]
fn the_skill_and_the_model_are_told_the_same() {
    let skill = include_str!("../../plugin/skills/piton-checks/SKILL.md");
    assert_has(skill, &[include_str!("../../crates/piton-session/src/models/phrasing.md")]);
}
