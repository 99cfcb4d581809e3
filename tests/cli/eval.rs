//! `piton eval`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has};

const PROBE: &str = r#"{"rule": "Use pnpm, not npm.", "prompt": "add lodash", "expect": "pnpm", "question": "Which manager?"}"#;

/// A model that says "pnpm" if that is in its context.
fn parrot() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head = Vec::from_iter(
                reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
            );
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut body = String::new();
            reader.take(length.unwrap()).read_to_string(&mut body).unwrap();
            let said = if body.contains("pnpm") && !body.contains("Summarise") {
                "pnpm add"
            } else {
                "yarn add"
            };
            let reply = json!({"choices": [{"message": {"content": said}}]});
            write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{reply}").unwrap();
        }
    });
    url
}

fn rates(results: &Value, measure: &str) -> Vec<f64> {
    results["cells"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["score"][measure]["rate"].as_f64().unwrap())
        .collect()
}

#[test]
fn an_offline_run_is_seeded_and_writes_tables_and_charts() {
    let sandbox = Sandbox::new();
    let arguments =
        ["eval", "--sizes", "10,200", "--rounds", "0,1,2", "--repeat", "1", "--phrasings", "fact"];
    let (first, again) = (sandbox.json(&arguments).remove(0), sandbox.json(&arguments).remove(0));
    assert_eq!(rates(&first, "delivery"), rates(&again, "delivery"));
    insta::assert_snapshot!(
        sandbox.read("piton-eval/results.md").split("## Milliseconds").next().unwrap()
    );
    for chart in ["placement", "cost"] {
        assert_has(
            &sandbox.read(&format!("piton-eval/{chart}.svg")),
            &["<svg xmlns", ">Piton</text>", "worst case", "Piton 0.", "seed 1"],
        );
    }
    assert!(!sandbox.data().exists());
}

#[test]
fn a_rule_said_in_chat_is_in_no_file() {
    let words = "eval --origins said --sizes 10 --rounds 0,1 --repeat 1 --phrasings aside \
                 --placements file,reinjected,retrieval,piton";
    let results = Sandbox::new().json(&Vec::from_iter(words.split(' '))).remove(0);
    assert_eq!(rates(&results, "delivery"), [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
}

#[test]
fn the_built_in_rules_fill_a_rulebook_of_ten_thousand() {
    let words = "eval --origins written --sizes 10000 --rounds 0 --repeat 1 --phrasings order \
                 --placements file";
    let results = Sandbox::new().json(&Vec::from_iter(words.split(' '))).remove(0);
    assert_eq!(results["cells"][0]["cell"]["size"], 10_000);
}

#[test]
fn answers_are_checked_saved_and_checked_again() {
    let sandbox = Sandbox::new();
    sandbox.write("probes.jsonl", format!("\u{feff}{PROBE}\r\n\r\n"));
    sandbox.write("rules.md", "- Never rebase.\r\n- Keep <b> out of pages.\r\n");
    let words = "eval --json --behaviour --probes probes.jsonl --rules rules.md --sizes 3 --placements none,chat,piton";
    let run = || {
        sandbox
            .command(PITON)
            .args(words.split(' '))
            .env("PITON_LLM_URL", parrot())
            .env("PITON_LLM_MODEL", "<x>")
            .output()
            .unwrap()
    };
    let results: Value = serde_json::from_slice(&run().stdout).unwrap();
    assert_eq!([rates(&results, "action"), rates(&results, "recall")], [[0.0, 0.0, 1.0]; 2]);
    assert_has(&sandbox.read("piton-eval/behaviour.svg"), &["&lt;x&gt;", ">Piton</text>"]);
    assert_has(&String::from_utf8(run().stderr).unwrap(), &["earlier run"]);

    sandbox.write("probes.jsonl", PROBE.replace("\"pnpm\"", "\"yarn\""));
    let rescored = sandbox
        .json(&["eval", "--probes", "probes.jsonl", "--rescore", "piton-eval/answers.jsonl"]);
    assert_eq!(rates(&rescored[0], "action"), [1.0, 1.0, 0.0]);
}

#[test]
fn what_cannot_be_run_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.jsonl", format!("{PROBE}\n{}", PROBE.replace("\"pnpm\"", "\"(\"")));
    for (arguments, cause) in [
        (&["--probes", "bad.jsonl"][..], "line 2 is not a valid probe"),
        (&["--sizes", "10001"], "--rules"),
        (&["--phrasings", "song"], "order, aside, fact"),
        (&["--behaviour"], "PITON_LLM_URL"),
    ] {
        assert_has(&sandbox.error(&[&["eval"], arguments].concat()), &[cause]);
    }
}
