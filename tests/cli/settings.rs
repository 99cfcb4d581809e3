//! The settings file, completions and the man page.

use std::net::TcpListener;

use serde_json::Value;

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

const FILE: &str = "../home/.config/piton/config.toml";

#[test]
fn a_variable_comes_before_the_file_however_that_is_saved() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let clean =
        format!("[proxy]\nport = {port}\nthreshold = 5000\nkeep-recent = 7\nstrict = true\n");
    let loose = format!(
        "\u{feff}\r\n# Mine\r\n[Proxy]\r\nport = '{port}'\r\nThreshold = 5_000\r\nkeep_recent = 7\r\nstrict = true"
    );
    for text in [clean, loose] {
        let sandbox = Sandbox::new();
        sandbox.write(FILE, text);
        let output = sandbox
            .command(PITON)
            .args(["status", "--json"])
            .env("CLIFF_KEEP_RECENT", "2")
            .output();
        let status: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        let shown = ["threshold", "keep-recent", "strict"]
            .map(|name| status["proxy"]["settings"][name].to_string());
        assert_eq!(shown, ["5000", "2", "true"]);
    }
}

#[test]
fn a_faulty_file_is_named_and_stops_no_hook() {
    for (text, cause) in [
        ("[llm]\nkey = hunter2", "line 2"),
        ("[proxy]\ntreshold = 1", "proxy.treshold"),
        ("port = 1", "outside"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(FILE, text);
        let (error, session) = (sandbox.error(&["serve", "--port", "0"]), sandbox.session("s"));
        assert_has(&error, &["config.toml", cause]);
        assert_lacks(&error, &["hunter2"]);
        assert_has(&session.start("startup").message, &[cause]);
        session.say("Never push.");
        session.expect("deny", &["git push"]);
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&sandbox.ok(&["completions", shell]), &["audit", "threshold"]);
    }
    assert_has(&sandbox.ok(&["man"]), &[".TH piton 1", "doctor"]);
    sandbox.ok(&["man", "pages"]);
    assert_has(&sandbox.read("pages/piton-rules-add.1"), &["no\\-write"]);
}
