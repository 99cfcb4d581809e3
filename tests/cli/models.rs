//! `piton triage`, and the optional models. These are tiny or scripted, so the tests show wiring
//! and not quality.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::thread;

use serde_json::{Value, json};

use crate::retrieval::{obscure, overflowing};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

/// No thesaurus links these.
const SYNONYMS: &[&[&str]] = &[&["zorblat", "quuxify"], &["secret"]];

pub fn model_folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.data().join("models").join(piton_model::DEFAULT_MODEL)
}

pub fn write_model(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    piton_model::testing::write_model(folder, SYNONYMS);
}

/// Answers each request on loopback from its head, in lower case, and its body. Returns the address.
pub fn serve(answer: impl Fn(&[String], &str) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
            stream.read_exact(&mut body).unwrap();
            let reply = answer(&head, &String::from_utf8(body).unwrap());
            let size = reply.len();
            let head =
                format!("HTTP/1.1 200 OK\r\ncontent-length: {size}\r\nconnection: close\r\n\r\n");
            stream.get_mut().write_all(&[head.as_bytes(), &reply].concat()).unwrap();
        }
    });
    url
}

/// The file that a request asks for.
fn file_in(folder: &Path, head: &[String]) -> Vec<u8> {
    let path = head[0].split(' ').nth(1).unwrap();
    fs::read(folder.join(path.rsplit('/').next().unwrap())).unwrap()
}

pub fn piped(
    sandbox: &Sandbox,
    arguments: &[&str],
    variables: &[(&str, &str)],
    input: &str,
) -> Output {
    let mut command = sandbox.command(PITON);
    command.args(arguments).envs(variables.iter().copied());
    spawn(&mut command, input.as_bytes()).wait_with_output().unwrap()
}

fn pinned(output: &Output) -> Vec<bool> {
    assert!(output.status.success(), "{output:?}");
    let lines = output.stdout.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()));
    lines.map(|verdict| verdict.unwrap()["pinned"] == true).collect()
}

#[test]
fn triage_answers_each_line_of_json() {
    let sandbox = Sandbox::new();
    let chat =
        |input: &str| piped(&sandbox, &["triage", "--jsonl", "--source", "chat"], &[], input);
    let lines = "\u{feff}{\"text\": \"no console logs!\"}\r\n\r\n{\"text\": \"\"}\n\
                 {\"text\": \"why does this never load?\"}\n{\"text\": \"```\\nnever push\\n```\"}";
    assert_eq!(pinned(&chat(lines)), [true, false, false, false]);
    assert_has(&String::from_utf8(chat("{}\n").stderr).unwrap(), &["line 1"]);
}

#[test]
fn triage_shows_each_item_of_a_file_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", "# Notes\n\n- The CLI is written in Go.\n- Never push to main.\n");
    let report = sandbox.ok(&["triage", "notes.md"]);
    assert_has(&report, &["3  belief", "4  constraint", "* Never push to main."]);
    assert_has(&sandbox.error(&["triage", "absent.md"]), &["absent.md"]);
}

#[test]
fn a_fetched_model_finds_a_rule_by_meaning() {
    let rule = obscure("Always zorblat");
    let sandbox = overflowing(&[&rule]);
    assert_lacks(&sandbox.started("before").say("quuxify").context, &[&rule]);

    let hub = sandbox.root.join("hub");
    write_model(&hub);
    let url = serve(move |head, _| file_in(&hub, head));
    let fetched = piped(&sandbox, &["model", "fetch"], &[("HF_ENDPOINT", &url)], "");
    assert_has(&String::from_utf8(fetched.stdout).unwrap(), &["embedded 601 new rules"]);
    assert_eq!(sandbox.json(&["status"])[0]["embeddings"], piton_model::DEFAULT_MODEL);
    assert_has(&sandbox.started("after").say("quuxify").context, &[&rule]);
}

#[test]
fn the_meaning_of_a_rules_phrases_finds_it() {
    // To the test model, this means what all the other rules mean.
    let rule = obscure("Mind the secret gap");
    let sandbox = overflowing(&[&rule]);
    write_model(&model_folder(&sandbox));
    sandbox.ok(&["model", "embed"]);
    assert_lacks(&sandbox.started("before").say("quuxify").context, &[&rule]);
    sandbox.write(".piton/rules.toml", format!("[[phrases]]\nrule = '{rule}'\nwhen = 'zorblat'"));
    assert_eq!(sandbox.json(&["model", "embed"])[0]["embedded"], 1);
    assert_has(&sandbox.started("after").say("quuxify").context, &[&rule]);
}

#[test]
fn a_fetch_sends_the_token_that_the_hubs_own_client_would() {
    let cases: [(&[(&str, &str)], _); 4] = [
        (&[], Some("saved")),
        (&[("HF_TOKEN", "given")], Some("given")),
        (&[("HF_HOME", "elsewhere")], None),
        (&[("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")], None),
    ];
    for (variables, token) in cases {
        let sandbox = Sandbox::new();
        let saved = sandbox.home.join(".cache/huggingface/token");
        sandbox.write(saved.to_str().unwrap(), "\u{feff}saved\r\n");
        let hub = sandbox.root.join("hub");
        write_model(&hub);
        let url = serve(move |head, _| {
            let sent = head.iter().find_map(|line| line.strip_prefix("authorization: bearer "));
            if sent == token { file_in(&hub, head) } else { Vec::new() }
        });
        let variables = [variables, &[("HF_ENDPOINT", &url)]].concat();
        let output = piped(&sandbox, &["model", "fetch"], &variables, "");
        assert!(output.status.success(), "{variables:?}: {output:?}");
    }
}

#[test]
fn a_rule_is_embedded_as_it_is_saved() {
    let sandbox = Sandbox::new();
    write_model(&model_folder(&sandbox));
    sandbox.ok(&["rules", "add", "Always zorblat"]);
    assert_eq!(sandbox.json(&["model", "embed"])[0]["embedded"], 0);
    assert_eq!(sandbox.json(&["rules", "search", "quuxify"])[0]["text"], "Always zorblat");
}

#[test]
fn a_damaged_model_is_reported_once_and_never_by_a_tool_call() {
    let money = obscure("Amounts are integers in cents");
    let sandbox = overflowing(&[&money]);
    let session = sandbox.started("s");
    write_model(&model_folder(&sandbox));
    fs::write(model_folder(&sandbox).join("model.safetensors"), "junk").unwrap();

    assert_eq!(session.bash("terraform plan").message, "");
    let first = session.say("add a discount to the invoice");
    assert_has(&first.context, &[&money]);
    assert_has(&first.message, &["by words alone", "model.safetensors", "piton model fetch"]);
    assert_eq!(session.say("rename the invoice page").message, "");
    assert_has(&sandbox.ok(&["status"]), &["model.safetensors"]);
}

#[test]
fn a_missing_model_is_reported_once() {
    let sandbox = Sandbox::new();
    let add = |rule| {
        let output = piped(&sandbox, &["rules", "add", rule], &[("PITON_MODEL_DIR", "none")], "");
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_has(&add("never push"), &["there is no model in"]);
    assert_eq!(add("never merge"), "");
}

#[test]
fn a_language_model_can_pin_more_but_no_less() {
    let sandbox = Sandbox::new();
    let url = serve(|_, body| {
        let harm = if body.contains("written in Go") { "0.9" } else { "0" };
        json!({"choices": [{"message": {"content": harm}}]}).to_string().into_bytes()
    });
    let judge = [("PITON_LLM_URL", url.as_str()), ("PITON_LLM_MODEL", "scripted")];
    let notes = "- The CLI is written in Go.\n- Never push.\n- The project was started in 2019.\n";
    assert_eq!(pinned(&piped(&sandbox, &["triage", "--json"], &[], notes)), [false, true, false]);
    assert_eq!(pinned(&piped(&sandbox, &["triage", "--json"], &judge, notes)), [true, true, false]);
    let compacted = piped(&sandbox, &["compact", "-", "--budget", "20"], &judge, notes);
    assert_eq!(compacted.status.code(), Some(3));

    let broken = serve(|_, _| b"not json".into());
    let output = piped(&sandbox, &["triage", "--json"], &[("PITON_LLM_URL", &broken)], notes);
    assert_eq!(pinned(&output), [false, true, false]);
    assert_has(&String::from_utf8(output.stderr).unwrap(), &["built-in classifier decides"]);
}
