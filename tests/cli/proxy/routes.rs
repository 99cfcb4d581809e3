//! Which routes are read, where they go, and what the user hears of those that go uncut.

use std::io::{Read, Write};

use piton_core::wire::Dialect;
use serde_json::{Value, json};

use super::agent::Agent;
use super::http::{self, Message};
use super::provider::Provider;
use super::{Proxy, Rig, digest_in, eventually};
use crate::sandbox::{PITON, Sandbox};

const VERTEX: &str = "/v1/projects/chat/locations/global/publishers/anthropic/models";
const SIGNATURE: &str = "AWS4-HMAC-SHA256 Credential=AKID/x, SignedHeaders=host, Signature=1";
const HANDSHAKE: [(&str, &str); 3] =
    [("connection", "Upgrade"), ("upgrade", "websocket"), ("sec-websocket-key", "a2V5")];

/// Has the provider answer 200 to the requests that pass a test, and `status` to the others.
fn accept_only(
    provider: &Provider,
    status: u16,
    test: impl Fn(&Message) -> bool + Send + Sync + 'static,
) {
    provider.script(move |request, stream| {
        let (status, kind) =
            if test(request) { (200, "application/json") } else { (status, "text/html") };
        http::reply(stream, status, &format!("content-type: {kind}\r\n"), "{}");
        true
    });
}

fn path_of(request: &Message) -> &str {
    request.first_line.split(' ').nth(1).unwrap()
}

/// A history that is over a threshold of 4,000 tokens, and names no model.
fn long_history() -> String {
    let mut body = Agent::new(Dialect::Anthropic, "Fix the build.").worked(12).body();
    body.as_object_mut().unwrap().remove("model");
    body["anthropic_version"] = "bedrock-2023-05-31".into();
    body.to_string()
}

fn post(port: u16, path: &str, headers: &[(&str, &str)], body: &str) -> Message {
    http::request(port, &format!("POST {path}"), headers, body.as_bytes())
}

/// Stops the proxy, and counts the warnings that hold these words.
fn times_said(rig: &mut Rig, words: &str) -> usize {
    rig.stop();
    eventually(|| std::sync::Arc::strong_count(&rig.proxy.log) == 1);
    rig.proxy.log.lock().unwrap().matches(words).count()
}

#[test]
fn a_path_without_a_version_reaches_the_route_that_the_upstream_has() {
    for (base, route, miss, tries) in [
        ("", "/v1/messages", 404, 1),
        ("/anthropic", "/anthropic/v1/messages", 200, 2),
        ("/anthropic", "/anthropic/v1/messages", 403, 2),
        ("/v1", "/v1/messages", 404, 1),
        ("/gateway/v1/", "/gateway/v1/messages", 404, 1),
        ("/gateway", "/gateway/messages", 404, 1),
        ("", "/messages", 404, 2),
    ] {
        let (sandbox, provider) = (Sandbox::new(), Provider::start());
        accept_only(&provider, miss, move |request| path_of(request) == route);
        let flags = format!(
            "serve --port 0 --threshold 4000 --anthropic-upstream {0}{base} --openai-upstream {0}",
            provider.url()
        );
        let proxy = Proxy::start(sandbox.command(PITON).args(flags.split(' ')));
        for count in [tries, tries + 1] {
            assert_eq!(post(proxy.port, "/messages", &[], &long_history()).status, 200);
            assert_eq!((path_of(&provider.last()), provider.count()), (route, count));
            digest_in(&provider.last().json());
        }
    }
}

#[test]
fn a_route_that_the_upstream_lacks_either_way_gets_its_refusal() {
    let rig = Rig::new("");
    rig.provider.script(|request, stream| {
        http::reply(stream, 404, "", path_of(request));
        true
    });
    let reply = http::request(rig.proxy.port, "GET /models", &[], b"");
    assert_eq!((reply.status, reply.text().as_str()), (404, "/models"));
}

#[test]
fn bedrock_and_vertex_histories_are_cut_and_go_to_the_anthropic_upstream() {
    let (sandbox, anthropic, openai) = (Sandbox::new(), Provider::start(), Provider::start());
    accept_only(&anthropic, 404, |_| true);
    let flags = format!(
        "serve --port 0 -v --threshold 4000 --anthropic-upstream {} --openai-upstream {}",
        anthropic.url(),
        openai.url()
    );
    let proxy = Proxy::start(sandbox.command(PITON).args(flags.split(' ')));
    for path in [
        "/model/us.anthropic.claude-haiku-4-5-v1%3A0/invoke".to_owned(),
        "/model/arn:aws:bedrock:us-east-1:1:application-inference-profile%2Fa/invoke-with-response-stream".into(),
        format!("{VERTEX}/claude-opus-4-5@20251101:rawPredict"),
        format!("{VERTEX}/claude-opus-4-5@20251101:streamRawPredict?alt=sse"),
        format!("{VERTEX}/count-tokens:rawPredict"),
    ] {
        let reply = post(proxy.port, &path, &[("authorization", "Bearer k")], &long_history());
        let seen = anthropic.last();
        assert_eq!((reply.status, path_of(&seen)), (200, path.as_str()));
        digest_in(&seen.json());
        assert_eq!(seen.json()["model"], Value::Null);
    }
    assert_eq!(openai.count(), 0);
    for model in ["us.anthropic.claude-haiku-4-5-v1:0: ", "claude-opus-4-5@20251101: "] {
        eventually(|| proxy.log.lock().unwrap().contains(model));
    }
}

#[test]
fn a_history_that_cannot_be_cut_keeps_its_bytes_and_the_user_hears_why_once() {
    let (history, signed) = (long_history(), [("authorization", SIGNATURE)]);
    let delta =
        json!({"input": [{"role": "user", "content": "Go on."}], "previous_response_id": "r"});
    for (path, headers, body, words) in [
        ("/model/anthropic.claude/invoke", &signed[..], &history, "signed requests go uncut"),
        ("/anthropic/v1/messages", &signed, &history, "signed requests go uncut"),
        ("/model/claude/invoke?X-Amz-Signature=1", &[], &history, "signed requests go uncut"),
        ("/model/anthropic.claude/converse-stream", &[], &history, "Converse API go uncut"),
        ("/model/amazon.nova/invoke-with-response-stream", &[], &history, "other than Claude"),
        ("/v1beta/models/g:streamGenerateContent", &[], &history, "Gemini's own API go uncut"),
        ("/v1/messages", &[("content-encoding", "br")], &history, "cannot decompress"),
        ("/v1/responses", &[], &delta.to_string(), "the server keeps their history"),
    ] {
        let mut rig = Rig::new("--threshold 4000");
        accept_only(&rig.provider, 404, |_| true);
        for _ in 0..2 {
            assert_eq!(post(rig.proxy.port, path, headers, body).status, 200);
            assert!(rig.provider.last().text() == *body, "{path}");
        }
        assert_eq!(times_said(&mut rig, words), 1, "{path}");
    }
}

#[test]
fn requests_without_a_history_get_no_warning() {
    let mut rig = Rig::new("");
    accept_only(&rig.provider, 404, |_| true);
    for (path, body) in [
        ("/v1/responses", r#"{"input": "Hello.", "previous_response_id": null}"#),
        ("/v1/embeddings", r#"{"input": ["Hello."]}"#),
        ("/model/amazon.titan-embed-text-v2:0/invoke", r#"{"inputText": "Hello."}"#),
    ] {
        assert_eq!(post(rig.proxy.port, path, &[], body).status, 200);
    }
    assert_eq!(times_said(&mut rig, "uncut"), 0);
}

#[test]
fn an_upstream_that_checks_a_signature_gets_the_host_that_was_signed() {
    let rig = Rig::new("");
    accept_only(&rig.provider, 403, |request| request.header("host") == Some("signed.invalid"));
    let headers = [("authorization", SIGNATURE), ("host", "signed.invalid")];
    for count in [2, 3] {
        let reply = post(rig.proxy.port, "/model/claude/invoke", &headers, &long_history());
        assert_eq!((reply.status, rig.provider.count()), (200, count));
    }
}

#[test]
fn a_websocket_passes_through_in_both_directions() {
    let mut rig = Rig::new("");
    rig.provider.script(|_, stream| {
        let head = "HTTP/1.1 101 X\r\nconnection: upgrade\r\nupgrade: websocket\r\nsec-websocket-accept: ok\r\n\r\n";
        stream.write_all(format!("{head}hello ").as_bytes()).unwrap();
        let mut sent = [0; 4];
        stream.read_exact(&mut sent).unwrap();
        stream.write_all(&sent).is_ok()
    });
    for path in ["/v1/responses", "/v1/realtime?model=m"] {
        let headers = [&HANDSHAKE[..], &[("authorization", "Bearer k")]].concat();
        let mut stream = http::open(rig.proxy.port, &format!("GET {path}"), &headers, b"");
        let reply = Message::read_head(&mut stream).unwrap();
        assert_eq!((reply.status, reply.header("sec-websocket-accept")), (101, Some("ok")));
        stream.get_mut().write_all(b"back").unwrap();
        assert_eq!(std::io::read_to_string(stream).unwrap(), "hello back");
        let seen = rig.provider.last();
        assert_eq!((path_of(&seen), seen.header("authorization")), (path, Some("Bearer k")));
    }
    assert_eq!(times_said(&mut rig, "WebSocket sessions go uncut"), 1);
}

#[test]
fn codex_is_sent_back_to_http_and_other_clients_get_the_upstreams_refusal() {
    let rig = Rig::new("");
    accept_only(&rig.provider, 401, |_| false);
    for (path, client, status) in [
        ("/v1/responses", ("originator", "codex_exec"), 426),
        ("/v1/responses", ("x-codex-turn-metadata", "{}"), 426),
        ("/v1/responses", ("user-agent", "OpenAI/Python"), 401),
        ("/v1/realtime", ("originator", "codex_exec"), 401),
    ] {
        let headers = [&HANDSHAKE[..], &[client]].concat();
        let reply = http::request(rig.proxy.port, &format!("GET {path}"), &headers, b"");
        assert_eq!(reply.status, status, "{client:?}");
    }
    assert_eq!(rig.provider.count(), 2);
}

/// The kernel's table has a row for each connection. Timer 2 is that of keepalive probes.
#[test]
#[cfg(target_os = "linux")]
fn an_upstream_is_probed_while_its_reply_is_awaited() {
    let rig = Rig::new("");
    rig.provider.script(|_, stream| stream.read(&mut [0]).is_ok());
    let _waiting = http::open(rig.proxy.port, "GET /v1/models", &[], b"");
    let port: u16 = rig.provider.url().rsplit(':').next().unwrap().parse().unwrap();
    eventually(|| {
        std::fs::read_to_string("/proc/net/tcp").unwrap().lines().any(|row| {
            let fields = Vec::from_iter(row.split_whitespace());
            fields[2].ends_with(&format!(":{port:04X}")) && fields[5].starts_with("02:")
        })
    });
}
