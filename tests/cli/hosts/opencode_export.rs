//! Importing the output of `opencode export`.

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, spawn};

/// 2026-03-07T12:00:00Z.
const NOON: i64 = 1_772_884_800_000;

fn message(role: &str, minute: i64, part: Value) -> Value {
    json!({"info": {"role": role, "time": {"created": NOON + minute * 60_000}}, "parts": [part]})
}

fn text(role: &str, minute: i64, words: &str) -> Value {
    message(role, minute, json!({"type": "text", "text": words}))
}

fn messages() -> Vec<Value> {
    let state = json!({"input": {"command": "make"}, "output": "no rule", "metadata": {"exit": 2}});
    vec![
        text("user", 0, "Why does the build fail?"),
        message(
            "assistant",
            1,
            json!({"type": "tool", "tool": "bash", "callID": "c1", "state": state}),
        ),
        text("assistant", 2, "The Makefile is missing."),
    ]
}

fn export(sandbox: &Sandbox, mut info: Value, messages: &[Value]) -> String {
    info["directory"] = json!(sandbox.project);
    serde_json::to_string_pretty(&json!({"info": info, "messages": messages})).unwrap()
}

/// Returns how many entries were new.
fn import(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> u64 {
    let file = sandbox.write("../export.json", content);
    sandbox.json(&["import", file.to_str().unwrap()])[0]["added"].as_u64().unwrap()
}

/// Some fields of each entry of a session.
fn entries(sandbox: &Sandbox, session: &str, fields: &[&str]) -> Value {
    let row = |entry: &Value| Value::from_iter(fields.iter().map(|&field| entry[field].clone()));
    sandbox.json(&["export", session]).iter().map(row).collect()
}

#[test]
fn an_export_keeps_its_name_calls_times_and_project() {
    let sandbox = Sandbox::new();
    let elsewhere = sandbox.root.join("other");
    let export = json!({"info": {"id": "ses_1", "directory": elsewhere}, "messages": messages()});
    import(&sandbox, export.to_string());
    assert_eq!(sandbox.json(&["sessions", "--all"])[0]["project"], json!(elsewhere));
    assert_eq!(
        entries(&sandbox, "ses_1", &["role", "tool", "error", "at"]),
        json!([
            ["user", null, false, "2026-03-07T12:00:00Z"],
            ["call", "bash", false, "2026-03-07T12:01:00Z"],
            ["result", "bash", true, "2026-03-07T12:01:00Z"],
            ["assistant", null, false, "2026-03-07T12:02:00Z"],
        ])
    );
}

#[test]
fn exports_of_one_session_and_its_plugins_history_add_only_what_is_new() {
    let sandbox = Sandbox::new();
    let upto = |count| export(&sandbox, json!({"id": "ses_1"}), &messages()[..count]);
    assert_eq!([2, 1, 3, 3].map(|count| import(&sandbox, upto(count))), [3, 0, 1, 0]);
    let live = [messages(), vec![text("user", 3, "Write one.")]].concat();
    let event = sandbox.session("ses_1").with("messages", live).event("History");
    spawn(sandbox.command(PITON).args(["hook", "--agent", "opencode"]), &event).wait().unwrap();
    let sessions = sandbox.json(&["sessions"]);
    assert_eq!((sessions.len(), &sessions[0]["entries"]), (1, &json!(5)));
}

#[test]
fn a_subagents_export_joins_its_parent_and_its_prompt_is_not_the_users() {
    let sandbox = Sandbox::new();
    let errand = [text("user", 1, "Review the Makefile.")];
    import(&sandbox, export(&sandbox, json!({"id": "ses_2", "parentID": "ses_1"}), &errand));
    import(&sandbox, export(&sandbox, json!({"id": "ses_1"}), &messages()[..1]));
    assert_eq!(
        entries(&sandbox, "ses_1", &["agent", "role"]),
        json!([[null, "user"], ["ses_2", "system"]])
    );
}

#[test]
fn sessions_whose_ids_were_scrubbed_stay_apart() {
    let sandbox = Sandbox::new();
    for created in [1, 2] {
        let info = json!({"id": "REDACTED", "parentID": "REDACTED", "time": {"created": created}});
        import(&sandbox, export(&sandbox, info, &messages()));
    }
    assert_eq!(sandbox.json(&["sessions"]).len(), 2);
}

#[test]
fn an_export_is_read_as_a_windows_shell_saves_it() {
    let sandbox = Sandbox::new();
    let export = export(&sandbox, json!({"id": "ses_1"}), &messages());
    let marked = format!("\u{feff}{}", export.replace('\n', "\r\n"));
    let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!([import(&sandbox, wide), import(&sandbox, marked)], [4, 0]);
}

#[test]
fn an_export_that_was_cut_short_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    let export = export(&sandbox, json!({"id": "ses_1"}), &messages());
    sandbox.write("cut.json", &export[..export.len() / 2]);
    assert_has(&sandbox.error(&["import", "cut.json"]), &["EOF", "run `opencode export` again"]);
}
