//! `piton init --agent opencode`.

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

const INIT: [&str; 3] = ["init", "--agent", "opencode"];

#[test]
fn a_new_file_has_the_server_and_the_proxy_and_goes_again() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.ok(&INIT), &["piton enable"]);
    let settings: Value = serde_json::from_str(&sandbox.read("opencode.json")).unwrap();
    assert_eq!(settings["mcp"]["piton"], json!({"type": "local", "command": [PITON, "mcp"]}));
    assert_eq!(settings["provider"]["anthropic"]["options"]["baseURL"], "http://127.0.0.1:8257/v1");
    sandbox.write("opencode.jsonc", "{}");
    sandbox.ok(&["uninstall"]);
    assert!(!sandbox.project.join("opencode.json").exists());
}

#[test]
fn comments_stay_and_uninstall_restores_every_byte() {
    let theirs = "{\n  // Mine, café\n  \"model\": \"anthropic/big\", /* for now */\n  \"mcp\": {\"db\": {\"url\": \"http://db\"},},\n  \
        \"provider\": {\n    \"openai\": {\"options\": {\"baseURL\": \"https://api.openai.com/v1\"}} // usual\n  },\n}\n";
    let opencodes = "{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}\n";
    for original in [
        theirs,
        &format!("\u{feff}{}", theirs.replace('\n', "\r\n")),
        "{ // nothing yet\n}",
        "{}",
        opencodes,
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("opencode.jsonc", original);
        sandbox.ok(&INIT);
        assert_eq!(sandbox.read("opencode.jsonc").matches("127.0.0.1:8257/v1").count(), 2);
        assert_has(&sandbox.ok(&INIT), &["already wired"]);
        sandbox.ok(&["uninstall", "--agent", "opencode"]);
        assert_eq!(sandbox.read("opencode.jsonc"), original);
    }
}

#[test]
fn a_provider_is_rerouted_only_if_the_proxy_goes_where_it_went() {
    let gateway =
        json!({"provider": {"anthropic": {"options": {"baseURL": "https://gateway.example/v1"}}}});
    for file in [
        "../home/.config/opencode/opencode.json",
        "../home/.config/opencode/config.json",
        ".opencode/opencode.jsonc",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, gateway.to_string());
        assert_has(
            &sandbox.ok(&INIT),
            &["piton enable --anthropic-upstream https://gateway.example`"],
        );
        assert_lacks(&sandbox.read("opencode.json"), &["baseURL"]);
        sandbox.write(
            "../home/.config/piton/config.toml",
            "proxy.anthropic-upstream = 'https://gateway.example'",
        );
        sandbox.ok(&INIT);
        assert_has(&sandbox.read("opencode.json"), &["127.0.0.1:8257/v1"]);
    }
}
