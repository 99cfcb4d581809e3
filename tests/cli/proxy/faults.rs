//! Refusals by the provider, and faults of Piton's own.

use piton_core::wire::Dialect;
use serde_json::json;

use super::agent::Agent;
use super::strict::extends;
use super::{DIALECTS, Rig, digest_in, eventually, http, references, text_of};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

fn long_session(dialect: Dialect) -> Agent {
    let mut agent = Agent::new(dialect, "Fix the build.");
    agent.hear("Never push.");
    agent.worked(40)
}

#[test]
fn an_overflow_is_cut_and_resent_and_the_cut_lasts() {
    let refusals = [
        (400, "prompt is too long: 210000 tokens > 70000 maximum"),
        (413, "Too large"),
        (
            400,
            "The input token count (90000) exceeds the maximum number of tokens allowed (30000).",
        ),
    ];
    for (dialect, (status, message)) in DIALECTS.into_iter().zip(refusals) {
        let mut rig = Rig::new("");
        rig.provider.refuse_over(30_000, status, message);
        let mut agent = long_session(dialect).in_session("a");
        let sent = rig.send(&mut agent);
        assert_has(&digest_in(&sent), &["Never push."]);
        assert_eq!(rig.provider.count(), 2);

        rig.restart();
        agent.work();
        assert!(extends(&rig.send(&mut agent), &sent));
        assert_eq!(rig.provider.count(), 3);

        rig.provider.script(|_, _| false);
        let (mut other_session, mut other_key) =
            (long_session(dialect).in_session("b"), long_session(dialect).in_session("a"));
        other_key.headers[0].1 = "dummy-key-2".into();
        assert_eq!(rig.send(&mut other_session), other_session.body());
        assert_eq!(rig.send(&mut other_key), other_key.body());
    }
}

#[test]
fn an_overflow_inside_a_stream_is_resent_on_the_same_stream() {
    let (created, done) = (
        "data: {\"type\":\"response.created\"}\n\n",
        "data: {\"type\":\"response.completed\"}\n\n",
    );
    let failed = "data: {\"type\":\"response.failed\",\"response\":{\"error\":{\"code\":\"context_length_exceeded\"}}}\n\n";
    for (most, ending) in [(30_000, done), (0, failed)] {
        let rig = Rig::new("");
        rig.provider.script(move |request, stream| {
            http::start_events(stream);
            let (start, end) = if request.body.len() > most { failed } else { done }.split_at(20);
            [created, start, end, ""].iter().for_each(|chunk| http::write_chunk(stream, chunk));
            true
        });
        let reply = long_session(Dialect::Responses).send(rig.proxy.port);
        assert_eq!((reply.text(), reply.is_whole), (format!("{created}{ending}"), true));
        assert!((2..=4).contains(&rig.provider.count()));
    }
}

#[test]
fn a_refusal_that_cutting_does_not_cure_changes_nothing() {
    for (message, tries) in
        [("Unknown parameter: 'context_window'", 1..=1), ("prompt is too long", 2..=4)]
    {
        let rig = Rig::new("");
        rig.provider.refuse_over(0, 400, message);
        let mut agent = long_session(Dialect::Anthropic);
        let reply = agent.send(rig.proxy.port);
        assert_eq!((reply.status, reply.json()["error"]["message"].as_str()), (400, Some(message)));
        assert!(tries.contains(&rig.provider.count()));
        rig.provider.script(|_, _| false);
        assert_eq!(rig.send(&mut agent), agent.body());
    }
}

#[test]
fn a_refused_giant_result_is_clipped() {
    let rig = Rig::new("");
    rig.provider.refuse_over(30_000, 400, "prompt is too long");
    let mut agent = Agent::new(Dialect::Anthropic, "Fix the build.");
    let giant = agent.code(5000);
    agent.call(&json!({}), &[giant]);
    assert_has(&text_of(&rig.send(&mut agent)), &["Piton clipped"]);
}

#[test]
fn shadow_mode_forwards_the_original_and_strict_mode_refuses() {
    let mut shadow = Rig::new("--threshold 4000 --shadow --strict");
    let mut agent = long_session(Dialect::Chat);
    assert_eq!(shadow.send(&mut agent), agent.body());
    shadow.stop();
    let stats = &shadow.sandbox.json(&["stats"])[0];
    assert!(
        stats["tokens_saved"] == 0 && stats["shadow_tokens"].as_u64() > Some(10_000),
        "{stats}"
    );

    let strict = Rig::new("--threshold 4000 --strict");
    digest_in(&strict.send(&mut agent));
    agent.history[0]["content"] = agent.code(500).into();
    let reply = agent.send(strict.proxy.port);
    assert_eq!(
        (reply.status, reply.json()["error"]["type"].as_str()),
        (400, Some("cliff_over_budget"))
    );
    assert_eq!(strict.provider.count(), 1);
}

/// With scenario 24.
#[test]
fn malformed_bodies_and_deltas_pass_byte_for_byte() {
    let rig = Rig::new("--threshold 100");
    let (messages, responses) =
        (long_session(Dialect::Anthropic), long_session(Dialect::Responses));
    let with = |agent: &Agent, key: &str, value| {
        let mut body = agent.body();
        body[key] = value;
        body.to_string().into_bytes()
    };
    let whole = messages.body().to_string();
    let orphan = json!({"thread": {"type": "continue"}, "messages": [messages.history.last()]});
    let cases: [(&Agent, Vec<u8>); 10] = [
        (&messages, Vec::new()),
        (&messages, whole.as_bytes()[..whole.len() - 1].to_vec()),
        (&messages, format!("{whole} x").into_bytes()),
        (&messages, whole.bytes().map(|byte| if byte == 0xc3 { 0xff } else { byte }).collect()),
        (&messages, format!("{{\"messages\":{}", "[".repeat(200_000)).into_bytes()),
        (&messages, with(&messages, "messages", json!([1, null, "x"]))),
        (&messages, orphan.to_string().into_bytes()),
        (&responses, with(&responses, "previous_response_id", "resp_1".into())),
        (&responses, with(&responses, "conversation", "conv_1".into())),
        (&responses, with(&responses, "input", whole.clone().into())),
    ];
    for (number, (agent, body)) in cases.iter().enumerate() {
        agent.post(rig.proxy.port, body);
        assert!(rig.provider.last().body == *body, "case {number}");
    }
    assert_lacks(&rig.proxy.log.lock().unwrap(), &["warning"]);
}

#[test]
fn a_damaged_store_forwards_the_original_and_is_left_alone() {
    for (file, is_cut) in [("proxy.db", false), ("ledger.db", true), ("archive.db", true)] {
        let sandbox = Sandbox::new();
        let damaged = sandbox.write(sandbox.data().join(file).to_str().unwrap(), "not a database");
        let rig = Rig::in_sandbox(sandbox, "--threshold 4000");
        let mut agent = long_session(Dialect::Anthropic);
        assert_eq!(rig.send(&mut agent) != agent.body(), is_cut, "{file}");
        eventually(|| rig.proxy.log.lock().unwrap().contains("the store is damaged"));
        assert_eq!(std::fs::read(&damaged).unwrap(), b"not a database");

        std::fs::remove_file(damaged).unwrap();
        let digest = digest_in(&rig.send(&mut agent));
        assert_has(&rig.show(references(&digest, "`piton show ")[0]), &["Never push."]);
    }
}

#[test]
fn no_credential_or_secret_is_stored_or_logged() {
    let sandbox = Sandbox::new();
    let dumps = sandbox.data().join("dumps");
    let mut rig =
        Rig::in_sandbox(sandbox, &format!("--threshold 4000 -v --debug-dir {}", dumps.display()));
    let secret = "ghp_16C7e42F292c6912E7710c838347Ae178B4a";
    let mut agent = Agent::new(Dialect::Anthropic, "Fix the build.").in_session("s");
    agent.hear(&format!("Always use {secret} for the API."));
    let giant = format!("{secret}\n{}{secret}", agent.code(900));
    agent.call(&json!({"command": secret}), &[secret.into(), giant]);
    let digest = digest_in(&rig.work_through(1, &mut agent));
    rig.stop();

    let mut kept = rig.proxy.log.lock().unwrap().clone();
    for file in walkdir::WalkDir::new(rig.sandbox.data())
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        kept += &String::from_utf8_lossy(&std::fs::read(file.path()).unwrap());
        assert_eq!(
            std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions())
                & 0o077,
            0
        );
    }
    let index = rig.show(references(&digest, "`piton show ")[0]);
    kept.extend(index.lines().skip(1).map(|line| rig.show(&line[..10])));
    assert!(
        kept.contains("\"forwarded\"") && !kept.contains(secret) && !kept.contains("dummy-key")
    );
}

#[test]
fn a_refused_giant_call_or_paste_goes_into_the_digest() {
    for dialect in DIALECTS {
        let rig = Rig::new("--threshold 32000");
        rig.provider.refuse_over(100_000, 400, "prompt is too long");
        let mut agent = Agent::new(dialect, "Fix the build.").worked(1);
        let giant = agent.code(6000);
        agent.call(&json!({"content": giant, "path": "big.rs"}), &["Written.".into()]);
        assert_has(&digest_in(&rig.send(&mut agent)), &["big.rs"]);
        agent.hear(&format!("<bash-stdout>{giant}</bash-stdout>"));
        assert_has(&text_of(&rig.send(&mut agent)), &["Piton clipped"]);
        agent.hear(&format!("```\n{giant}```\nNever push."));
        assert_has(&digest_in(&rig.send(&mut agent)), &["Never push."]);
    }
}
