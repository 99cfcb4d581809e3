//! What the proxy does after each kind of refusal.

use piton_core::wire::Dialect;
use serde_json::{Value, json};

use super::agent::Agent;
use super::strict::{extends, history};
use super::vendors::Vendor;
use super::{DIALECTS, Rig, digest_in, eventually, http, text_of};
use crate::sandbox::{assert_has, assert_lacks};

/// An agent that thinks, and whose session has had its first request.
pub fn thinker(rig: &Rig, dialect: Dialect) -> Agent {
    let mut agent = Agent::new(dialect, "Fix the build.").in_session("s");
    if dialect == Dialect::Anthropic {
        agent.fields["thinking"] = json!({"type": "enabled", "budget_tokens": 1024});
        agent.headers.push(("anthropic-beta", "interleaved-thinking-2025-05-14".into()));
    }
    rig.send(&mut agent);
    agent
}

fn log_has(rig: &Rig, words: &str) {
    eventually(|| rig.proxy.log.lock().unwrap().contains(words));
}

fn doctor(rig: &Rig) -> String {
    String::from_utf8(rig.sandbox.run(&["doctor"]).stdout).unwrap()
}

fn refuse_if(rig: &Rig, status: u16, is_refused: fn(&str) -> bool) {
    rig.provider.script(move |request, stream| {
        let error = json!({"error": {"message": "We do not like it."}}).to_string();
        is_refused(&request.text()).then(|| http::reply(stream, status, "", error)).is_some()
    });
}

#[test]
fn a_refused_cut_does_not_last_and_the_user_is_told() {
    for dialect in DIALECTS {
        let mut rig = Rig::new("--threshold 5000");
        refuse_if(&rig, 400, |body| body.contains("Piton"));
        let mut agent = Agent::new(dialect, "Fix the build.").worked(20);
        assert_eq!(rig.send(&mut agent), agent.body());
        log_has(&rig, "(We do not like it.), so it went as the agent sent it");
        assert_has(&doctor(&rig), &["We do not like it."]);

        // It is not tried again at once, even by a new process.
        rig.restart();
        let before = rig.provider.count();
        agent.work();
        assert_eq!(rig.send(&mut agent), agent.body());
        assert_eq!(rig.provider.count(), before + 1);

        rig.provider.script(|_, _| false);
        digest_in(&rig.work_through(1, &mut agent));
    }
}

#[test]
fn a_cut_lasts_only_once_it_is_accepted() {
    for status in [400, 401, 429, 500, 503, 529] {
        let mut rig = Rig::new("--threshold 5000");
        refuse_if(&rig, status, |_| true);
        let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(20);
        assert_eq!(agent.send(rig.proxy.port).status, status);
        assert_eq!(rig.provider.count() > 1, status == 400);

        rig.provider.script(|_, _| false);
        rig.flags = rig.flags.replace("--threshold 5000", "--threshold 900000");
        rig.restart();
        assert_eq!(rig.send(&mut agent), agent.body());
    }
}

#[test]
fn a_provider_that_takes_no_digest_gets_references_for_old_results() {
    let rig = Rig::new("--threshold 8000");
    refuse_if(&rig, 400, |body| body.contains("Piton digest"));
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(20);
    let sent = rig.send(&mut agent);
    assert_eq!(history(&sent).len(), agent.history.len());
    assert!(sent.to_string().len() < agent.body().to_string().len() * 2 / 3);
    log_has(&rig, "only old tool results were taken out");
}

#[test]
fn a_refused_note_leaves_the_cut_in_force() {
    let rig = Rig::new("--threshold 9000");
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(30);
    let cut = rig.send(&mut agent);
    rig.sandbox.ok(&["rules", "add", "Never force push."]);
    refuse_if(&rig, 400, |body| body.contains("force push"));
    agent.work();
    let sent = rig.send(&mut agent);
    assert!(extends(&sent, &cut) && digest_in(&sent) == digest_in(&cut));
    log_has(&rig, "it went without the new cut or rules");

    rig.provider.script(|_, _| false);
    assert_has(&text_of(&rig.send(&mut agent.worked(4))), &["Never force push."]);
}

#[test]
fn a_cut_that_is_refused_later_is_undone_and_made_afresh() {
    let rig = Rig::new("--threshold 9000");
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(30);
    digest_in(&rig.send(&mut agent));
    refuse_if(&rig, 400, |body| body.contains("Piton"));
    agent.work();
    assert_eq!(rig.send(&mut agent), agent.body());
    rig.provider.accept_all();
    digest_in(&rig.send(&mut agent.worked(1)));
}

#[test]
fn the_last_resort_is_the_very_bytes_that_came() {
    let rig = Rig::new("--threshold 5000");
    rig.provider.script(|request, stream| {
        let is_fresh = request.header("idempotency-key").is_none();
        let is_taken = is_fresh && request.header("content-encoding") == Some("gzip");
        http::reply(stream, if is_taken { 200 } else { 400 }, "", "{}");
        true
    });
    let mut agent = Agent::new(Dialect::Responses, "Fix the build.").worked(20);
    agent.headers.extend([("content-encoding", "gzip".into()), ("idempotency-key", "1".into())]);
    let body = super::transport::gzip(agent.body().to_string().as_bytes());
    assert_eq!(agent.post(rig.proxy.port, &body).status, 200);
    assert_eq!(rig.provider.last().body, body);
}

#[test]
fn a_server_error_counts_as_a_refusal_when_it_repeats() {
    let rig = Rig::new("--threshold 5000");
    refuse_if(&rig, 500, |body| body.contains("Piton"));
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(20);
    assert_eq!(agent.send(rig.proxy.port).status, 500);
    assert_eq!(rig.send(&mut agent), agent.body());
}

#[test]
fn an_outage_causes_few_requests_and_teaches_nothing() {
    let rig = Rig::new("--threshold 5000");
    Vendor::DeepSeek.take_over(&rig.provider);
    let mut agent = thinker(&rig, Dialect::Anthropic).worked(20);
    refuse_if(&rig, 503, |_| true);
    (0..6).for_each(|_| assert_eq!(agent.send(rig.proxy.port).status, 503));
    assert_eq!(rig.provider.count(), 1 + 6 + 3);
    rig.provider.accept_all();
    digest_in(&rig.send(&mut agent));
    assert_lacks(&rig.proxy.log.lock().unwrap(), &["refused"]);
}

#[test]
fn a_gateway_that_hides_the_refusal_gets_the_stricter_shape_in_the_end() {
    let rig = Rig::new("");
    rig.provider.script(|request, stream| {
        http::reply(stream, Vendor::Alternating(502).answer(request).0, "", "{}");
        true
    });
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(1);
    rig.sandbox.ok(&["rules", "add", "Never force push."]);
    assert_eq!(agent.send(rig.proxy.port).status, 502);
    assert_eq!(rig.send(&mut agent), agent.body());
    assert_has(&text_of(&rig.send(&mut agent.worked(4))), &["Never force push."]);
}

#[test]
fn the_agent_sees_the_fault_in_its_request_and_not_that_the_original_is_too_long() {
    let rig = Rig::new("--threshold 9000");
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.").worked(30);
    digest_in(&rig.send(&mut agent));
    rig.provider.script(|request, stream| {
        let message =
            if request.text().contains("Piton") { "Bad image" } else { "prompt is too long" };
        http::reply(stream, 400, "", json!({"error": {"message": message}}).to_string());
        true
    });
    assert_eq!(agent.worked(1).send(rig.proxy.port).json()["error"]["message"], "Bad image");
}

#[test]
fn an_overflow_with_the_status_200_is_cut() {
    let rig = Rig::new("");
    rig.provider.script(|request, stream| {
        let error = json!({"error": {"message": "prompt is too long"}}).to_string();
        let is_over = request.body.len() > 30_000;
        is_over
            .then(|| http::reply(stream, 200, "content-type: application/json\r\n", error))
            .is_some()
    });
    digest_in(&rig.send(&mut Agent::new(Dialect::Chat, "Fix the build.").worked(40)));
}

#[test]
fn a_provider_that_takes_no_cut_during_a_round_is_asked_only_once() {
    let rig = Rig::new("--threshold 5000");
    Vendor::Gateway.take_over(&rig.provider);
    let mut agent = thinker(&rig, Dialect::Anthropic);
    let mut extra = Vec::new();
    for round in 0..3 {
        let before = rig.provider.count();
        for _ in 0..12 {
            agent.work();
            rig.send(&mut agent);
        }
        extra.push(rig.provider.count() - before - 12);
        agent.hear(&format!("Now look at part {round}."));
        digest_in(&rig.send(&mut agent));
    }
    assert_eq!(extra, [3, 0, 0]);
}

#[test]
fn thinking_that_was_signed_under_another_key_strands_no_session() {
    let rig = Rig::new("");
    rig.sandbox.ok(&["rules", "add", "Never force push."]);
    let mut agent = thinker(&rig, Dialect::Anthropic).worked(1);
    rig.sandbox.ok(&["rules", "drop", &rig.sandbox.id_of("force")]);
    agent.headers[0].1 = "dummy-key-2".into();
    assert_lacks(&text_of(&rig.send(&mut agent)), &["force push"]);
}

#[test]
fn rules_that_make_a_request_too_long_give_way() {
    let rig = Rig::new("");
    rig.sandbox.ok(&["rules", "add", "Never force push."]);
    let mut agent = Agent::new(Dialect::Chat, "Fix the build.");
    rig.provider.refuse_over(agent.body().to_string().len(), 400, "prompt is too long");
    assert_eq!(rig.send(&mut agent), agent.body());
}

#[test]
fn the_agent_learns_of_an_overflow_that_no_accepted_change_cures() {
    let rig = Rig::new("");
    rig.provider.script(|request, stream| {
        let message = if request.text().contains("Piton") { "No." } else { "prompt is too long" };
        http::reply(stream, 400, "", json!({"error": {"message": message}}).to_string());
        true
    });
    let reply = Agent::new(Dialect::Chat, "Fix the build.").worked(20).send(rig.proxy.port);
    assert_eq!(reply.json()["error"]["message"], "prompt is too long");
}

#[test]
fn strict_mode_never_falls_back_on_a_request_over_the_threshold() {
    let rig = Rig::new("--threshold 4000 --strict");
    refuse_if(&rig, 400, |body| body.contains("Piton"));
    let reply = Agent::new(Dialect::Chat, "Fix the build.").worked(30).send(rig.proxy.port);
    assert_eq!(reply.status, 400);
    assert_has(&rig.provider.last().text(), &["Piton"]);
}

#[test]
fn a_cut_keeps_the_thinking_of_the_open_round() {
    let rig = Rig::new("--threshold 5000");
    Vendor::DeepSeek.take_over(&rig.provider);
    let mut agent = thinker(&rig, Dialect::Anthropic);
    let sent = rig.work_through(2, &mut agent);
    assert_eq!(history(&sent).last_chunk::<2>(), history(&agent.body()).last_chunk::<2>());
    assert_lacks(&rig.proxy.log.lock().unwrap(), &["refused"]);
}

#[test]
fn what_a_provider_takes_is_remembered_for_its_model() {
    let mut rig = Rig::new("--threshold 5000");
    Vendor::Anthropic.take_over(&rig.provider);
    let sent = rig.work_through(1, &mut thinker(&rig, Dialect::Anthropic));
    let binding = json!({"prefix_mismatch_behavior": "drop_block"});
    assert_eq!(
        sent["thinking"],
        json!({"block_binding": binding, "type": "enabled", "budget_tokens": 1024})
    );
    assert_eq!(
        rig.provider.last().header("anthropic-beta"),
        Some("interleaved-thinking-2025-05-14,thinking-binding-controls-2026-08-01")
    );
    log_has(&rig, "so Piton now asks it to drop the thinking from before a cut");
    assert_lacks(&doctor(&rig), &["refused"]);

    rig.restart();
    for (model, refusals) in [("mock", 0), ("another", 1)] {
        let mut agent = thinker(&rig, Dialect::Anthropic).in_session(model);
        agent.headers.retain(|(_, value)| value != "s");
        agent.fields["model"] = model.into();
        let before = rig.provider.count();
        rig.work_through(2, &mut agent);
        let requests = agent.history.len().div_ceil(2);
        assert_eq!(rig.provider.count() - before, requests + refusals, "{model}");
    }
}

#[test]
fn roles_alternate_in_chat_completions_from_the_first_request() {
    let rig = Rig::new("--threshold 5000");
    Vendor::Alternating(400).take_over(&rig.provider);
    rig.sandbox.ok(&["rules", "add", "Never force push."]);
    let mut agent = Agent::new(Dialect::Chat, "Fix the \"build\".");
    let first = rig.send(&mut agent);
    let prompt = history(&first)[1]["content"].as_str().unwrap();
    assert!(prompt.starts_with("Fix the \"build\".\n\n") && prompt.contains("Never force push."));
    digest_in(&rig.work_through(2, &mut agent));
    assert_lacks(&rig.proxy.log.lock().unwrap(), &["refused"]);

    // After a tool's result, no `user` message may come.
    rig.sandbox.ok(&["rules", "add", "Never use curl."]);
    agent.call(&json!({}), &["ok".into()]);
    let sent = rig.send(&mut agent);
    let [result, bridge, note] = history(&sent).last_chunk().unwrap();
    assert_eq!((result, &bridge["reasoning_content"]), (agent.history.last().unwrap(), &json!("")));
    assert_has(&text_of(note), &["Never use curl."]);
    log_has(&rig, "so Piton now keeps the roles strictly alternating");
}

#[test]
fn a_refusal_inside_a_stream_is_answered_only_before_any_output() {
    let event = |data: Value| format!("data: {data}\n\n");
    let error = event(
        json!({"type": "error", "error": {"type": "invalid_request_error", "message": "No."}}),
    );
    let output = event(json!({"type": "content_block_start"}));
    for opening in [String::new(), output.clone()] {
        let rig = Rig::new("--threshold 5000");
        let (refused, accepted) = (format!("{opening}{error}"), output.clone());
        let expected = if opening.is_empty() { accepted.clone() } else { refused.clone() };
        rig.provider.script(move |request, stream| {
            http::start_events(stream);
            let events = if request.text().contains("Piton") { &refused } else { &accepted };
            [events, ""].iter().for_each(|chunk| http::write_chunk(stream, chunk));
            true
        });
        let reply =
            Agent::new(Dialect::Anthropic, "Fix the build.").worked(20).send(rig.proxy.port);
        assert_eq!(reply.text(), expected);
        assert_eq!(rig.provider.count() == 1, !opening.is_empty());
    }
}

#[test]
fn an_error_with_the_status_200_is_no_acceptance() {
    let error = json!({"error": {"message": "Jinja Exception: no", "type": "server_error"}});
    for is_stream in [false, true] {
        let (rig, error) = (Rig::new("--threshold 5000"), error.clone());
        rig.provider.script(move |request, stream| {
            let body = if request.text().contains("Piton") { &error } else { &json!({"ok": 1}) };
            if is_stream {
                http::start_events(stream);
                [&format!("data: {body}\n\n"), ""]
                    .iter()
                    .for_each(|it| http::write_chunk(stream, it));
            } else {
                http::reply(
                    stream,
                    200,
                    "content-type: application/json\r\n",
                    format!("\n \n{body}"),
                );
            }
            true
        });
        let reply = Agent::new(Dialect::Chat, "Fix the build.").worked(20).send(rig.proxy.port);
        assert!(reply.is_whole && reply.text().contains(r#"{"ok":1}"#), "{}", reply.text());
    }
}

#[test]
fn words_from_before_a_summary_arrive_after_a_rate_limit() {
    const SUMMARY: &str = "This session is being continued from a previous conversation.";
    let rig = Rig::new("");
    let mut agent = Agent::new(Dialect::Chat, SUMMARY).in_session("s");
    agent.hear("Never push.");
    agent.hear("CRITICAL: Respond with TEXT ONLY.");
    rig.send(&mut agent);
    let mut agent = Agent::new(Dialect::Chat, SUMMARY).in_session("s");
    refuse_if(&rig, 429, |_| true);
    assert_eq!(agent.send(rig.proxy.port).status, 429);
    rig.provider.accept_all();
    assert_has(&text_of(&rig.send(&mut agent)), &["Never push."]);
}

#[test]
fn a_refused_count_is_made_of_the_original() {
    let rig = Rig::new("--threshold 5000");
    refuse_if(&rig, 400, |body| body.contains("Piton"));
    let body = Agent::new(Dialect::Anthropic, "Fix the build.").worked(20).body().to_string();
    let reply =
        http::request(rig.proxy.port, "POST /v1/messages/count_tokens", &[], body.as_bytes());
    assert_eq!((reply.status, rig.provider.last().text()), (200, body));
}
