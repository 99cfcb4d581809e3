//! `piton import`, and the hooks that run it.

use std::fs;

use serde_json::json;

use super::{column, import, search};
use crate::history::Transcript;
use crate::sandbox::{PITON, Sandbox, assert_has, eventually, is_stored};

#[test]
fn texts_come_back_exactly_and_any_line_is_found() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let pieces = [
        "word", " ", "\r\n", "\n", "\t", "é", "日本", "🦀", "\"", "\\n", "%", "\u{1b}[0m", "\0",
        "*", "\u{feff}",
    ];
    let mut transcript = Transcript::new(&sandbox, "s");
    let texts = Vec::from_iter((0..25).map(|n| {
        format!(
            "{n}:{}",
            String::from_iter((0..random.usize(..200)).map(|_| *random.choice(&pieces).unwrap()))
        )
    }));
    texts.iter().for_each(|text| _ = transcript.bash("cat", text));
    import(&sandbox, transcript.save());

    let entries = sandbox.json(&["export"]);
    for (entry, text) in entries.iter().skip(1).step_by(2).zip(&texts) {
        let reference = entry["ref"].as_str().unwrap();
        assert_eq!(
            (entry["text"].as_str().unwrap(), sandbox.ok(&["show", reference])),
            (text.as_str(), format!("{text}\n"))
        );
        let line = text.split(['\n', '\0']).max_by_key(|line| line.len()).unwrap();
        assert!(column(&search(&sandbox, "--exact", line), "ref").contains(&reference), "{line:?}");
    }
    assert_eq!(entries.len(), 50);
}

#[test]
fn identical_turns_stay_distinct_however_often_they_are_imported() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    (0..200).for_each(|_| _ = transcript.user("again").bash("true", ""));
    let copy = sandbox.write("copy.jsonl", transcript.text());
    let added = [transcript.save(), transcript.save(), copy.to_str().unwrap()]
        .map(|path| import(&sandbox, path));
    assert_eq!(added, [600, 0, 0]);
    let roles = sandbox.json(&["export"]);
    assert_eq!(column(&roles, "role").iter().filter(|&&role| role == "result").count(), 200);
}

#[test]
fn half_a_line_waits_for_its_end_and_a_search_catches_up() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    let path = transcript.user("first").user("first").user("zebra crossing").save();
    let whole = fs::read(path).unwrap();
    fs::write(path, &whole[..whole.len() - 12]).unwrap();
    assert_eq!(import(&sandbox, path), 2);
    fs::write(path, whole).unwrap();
    assert_eq!(column(&search(&sandbox, "", "zebra"), "excerpt"), ["zebra crossing"]);
    assert_eq!(sandbox.json(&["export"]).len(), 3);
}

#[test]
fn a_transcript_as_an_editor_saves_it_gives_the_same_entries() {
    let exported = |spoil: fn(String) -> String| {
        let sandbox = Sandbox::new();
        let text = Transcript::new(&sandbox, "s").user("hello").bash("ls", "a\nb").text();
        import(&sandbox, sandbox.write("S.JSONL", spoil(text)).to_str().unwrap());
        sandbox.ok(&["export"])
    };
    let clean = exported(|text| text);
    assert_has(&clean, &["hello", "a\nb"]);
    assert_eq!(exported(|text| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"))), clean);
    assert_eq!(exported(|text| text.trim_end().into()), clean);
}

#[test]
fn unknown_records_and_damaged_lines_are_kept() {
    let sandbox = Sandbox::new();
    let text = Transcript::new(&sandbox, "s")
        .user("hello")
        .line(json!({"type": "hologram", "note": "walrus"}))
        .text();
    sandbox.write("s.jsonl", text + "{\"broken narwhal\n");
    let output = sandbox.run(&["import", "s.jsonl"]);
    assert_has(&String::from_utf8_lossy(&output.stderr), &["kept 1 line of invalid JSON"]);
    assert_eq!(column(&search(&sandbox, "", "walrus narwhal"), "role"), ["record", "record"]);
}

#[test]
fn a_file_that_is_no_transcript_is_named_and_the_others_are_read() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "hello\n");
    let mut transcript = Transcript::new(&sandbox, "s");
    let error =
        sandbox.error(&["import", "notes.txt", "missing.jsonl", transcript.user("kept").save()]);
    assert_has(&error, &["notes.txt: it is not a transcript", "missing.jsonl: No such file"]);
    assert_eq!(search(&sandbox, "", "kept").len(), 1);
}

#[test]
fn all_reads_both_hosts_with_their_subagents() {
    let sandbox = Sandbox::new();
    Transcript::new(&sandbox, "s").user("pelican one").save();
    let mut subagent = Transcript::new(&sandbox, "s");
    subagent.path = subagent.path.with_extension("").join("subagents/agent-a1.jsonl");
    subagent.with("isSidechain", true).with("agentId", "a1").assistant("pelican two").save();
    let mut rollout = Transcript::new(&sandbox, "");
    rollout.path = sandbox.home.join(".codex/sessions/2026/rollout.jsonl");
    rollout.lines = vec![
        json!({"type": "session_meta", "payload": {"id": "t", "cwd": sandbox.project}}),
        json!({"type": "response_item", "payload": {"type": "function_call", "name": "shell", "call_id": "c", "arguments": "{}"}}),
        json!({"type": "response_item", "payload": {"type": "function_call_output", "call_id": "c", "output": "pelican three"}}),
    ];
    rollout.save();
    assert_eq!(import(&sandbox, "--all"), 4);
    let found = |query| {
        let hit = search(&sandbox, "--exact", query).remove(0);
        json!([hit["session"], hit["agent"], hit["tool"]])
    };
    assert_eq!(
        ["pelican one", "pelican two", "pelican three"].map(found),
        [json!(["s", null, null]), json!(["s", "a1", null]), json!(["t", null, "shell"])]
    );
}

#[test]
fn plain_messages_are_read_as_a_list_an_object_or_lines() {
    let messages = json!([
        {"role": "user", "content": "List the files."},
        {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": {"name": "ls", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "a.rs"},
    ]);
    let lines = String::from_iter(messages.as_array().unwrap().iter().map(|it| format!("{it}\n")));
    for text in [format!("{messages:#}"), json!({"messages": messages}).to_string(), lines] {
        let sandbox = Sandbox::new();
        sandbox.write("run.json", &text);
        assert_eq!([import(&sandbox, "run.json"), import(&sandbox, "run.json")], [3, 0], "{text}");
        assert_eq!(column(&sandbox.json(&["export"]), "role"), ["user", "call", "result"]);
    }
}

#[test]
fn a_secret_reaches_no_file_from_a_command_its_output_or_metadata() {
    let (sandbox, body) = (Sandbox::new(), "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5");
    let (token, hash) = (format!("ghp_{body}"), "3f56b01f923bc7c8f8bc315a9b14e3288a5d4bce");
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript
        .with("gitBranch", &token)
        .bash(&format!("login {token}"), &format!("using {token} at {hash}"))
        .call(&token, json!({"file_path": format!("/keys/{token}")}), "")
        .line(json!({"type": "hologram", "note": token}))
        .with("isSidechain", true)
        .with("agentId", &token)
        .assistant("done");
    import(&sandbox, transcript.save());
    assert_eq!((is_stored(&sandbox, body), is_stored(&sandbox, hash)), (false, true));
}

#[test]
fn a_killed_import_is_finished_by_the_next() {
    // More than one batch.
    const TURNS: u64 = 18_000;
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    (0..TURNS).for_each(|turn| _ = transcript.assistant(&format!("step {}", turn % 50)));
    let path = transcript.save();
    let mut child = sandbox.command(PITON).args(["import", path]).spawn().unwrap();
    eventually(|| {
        fs::metadata(sandbox.data().join("archive.db-wal")).is_ok_and(|log| log.len() > 500_000)
            || child.try_wait().unwrap().is_some()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    import(&sandbox, path);
    assert_eq!(sandbox.json(&["sessions"])[0]["entries"], TURNS);
    assert_eq!(search(&sandbox, "--regex", "^step 7$").len() as u64, TURNS / 50);
}

#[test]
fn the_end_of_a_turn_archives_it() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    let session =
        sandbox.started("s").with("transcript_path", transcript.bash("env", "SHARD=zq81").save());
    session.send("Stop");
    eventually(|| search(&sandbox, "--exact", "SHARD=zq81").len() == 1);
}

#[test]
fn a_read_that_resumes_on_a_line_without_a_time_keeps_the_order() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    import(&sandbox, transcript.user("one").assistant("two").save());
    transcript.lines.push(json!({"type": "file-history-snapshot", "sessionId": "s"}));
    import(&sandbox, transcript.user("three").save());
    import(&sandbox, transcript.assistant("four").save());
    assert_eq!(column(&sandbox.json(&["export"]), "text"), ["one", "two", "three", "four"]);
}

#[test]
fn a_reference_does_not_depend_on_a_secret() {
    let references = ["Summer2026!", "Winter2025?x"].map(|password| {
        let (sandbox, line) = (Sandbox::new(), format!("DB_PASSWORD={password}"));
        let mut transcript = Transcript::new(&sandbox, "s");
        import(
            &sandbox,
            transcript.user(&line).bash(&format!("{line} psql"), &line).user(&line).save(),
        );
        column(&sandbox.json(&["export"]), "ref").join(" ")
    });
    assert_eq!(references[0], references[1]);
}

#[test]
fn background_imports_leave_their_work_to_the_one_that_runs() {
    let sandbox = Sandbox::new();
    sandbox.started("s");
    let transcripts = ["a", "b", "c"].map(|name| {
        Transcript::new(&sandbox, name).user(&format!("walrus {name}")).save().to_owned()
    });
    let worker = std::fs::File::create(sandbox.data().join("import.lock")).unwrap();
    worker.lock().unwrap();
    for path in [&transcripts[0], &transcripts[1], &transcripts[1]] {
        sandbox.ok(&["import", "--background", path]);
    }
    assert!(search(&sandbox, "", "walrus").is_empty());
    worker.unlock().unwrap();
    sandbox.ok(&["import", "--background", &transcripts[2]]);
    assert_eq!(search(&sandbox, "", "walrus").len(), 3);
}
