//! What passes untouched, in both directions.

use std::io::{Read, Write};
use std::sync::{Arc, Barrier, mpsc};

use piton_core::wire::Dialect;

use super::agent::Agent;
use super::http::{self, Message};
use super::provider::Provider;
use super::{Proxy, Rig, digest_in, eventually};
use crate::sandbox::{PITON, Sandbox, assert_has};

const EVENT: &str = "event: message_start\ndata: {\"type\":\"message_start\"}\n\n";
const DELTA: &str = "data: {\"type\":\"content_block_delta\"}\n\n";

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn open(rig: &Rig) -> std::io::BufReader<std::net::TcpStream> {
    let agent = Agent::new(Dialect::Anthropic, "Hello.");
    http::open(rig.proxy.port, agent.line(), &[], agent.body().to_string().as_bytes())
}

/// Scenario 25.
#[test]
fn compressed_requests_are_read() {
    let rig = Rig::new("--threshold 4000");
    let mut agent = Agent::new(Dialect::Responses, "Fix the build.").worked(12);
    let (sent, body) = (rig.send(&mut agent), agent.body().to_string());
    digest_in(&sent);
    let zstd = zstd::encode_all(body.as_bytes(), 1).unwrap();
    for (encoding, bytes, is_read) in [
        ("gzip", gzip(body.as_bytes()), true),
        ("ZSTD", zstd, true),
        ("gzip", b"junk".into(), false),
        ("br", b"junk".into(), false),
    ] {
        let mut agent = agent.clone();
        agent.headers.push(("content-encoding", encoding.into()));
        agent.post(rig.proxy.port, &bytes);
        let seen = rig.provider.last();
        assert_eq!(seen.header("content-encoding"), (!is_read).then_some(encoding));
        assert!(if is_read { seen.json() == sent } else { seen.body == bytes });
    }
}

#[test]
fn a_request_over_the_limit_is_refused_by_name() {
    let rig = Rig::new("");
    let bomb = zstd::encode_all(&[b' '; 1 << 20][..], 1).unwrap().repeat(257);
    for (header, body) in
        [(("content-encoding", "zstd"), bomb), (("content-length", "300000000"), Vec::new())]
    {
        let reply = http::request(rig.proxy.port, "POST /v1/messages", &[header], &body);
        assert!(reply.status == 413 && reply.text().contains("256 MB"));
    }
    assert_eq!(rig.provider.count(), 0);
}

#[test]
fn replies_come_back_as_they_were() {
    let rig = Rig::new("");
    let headers = "retry-after: 7\r\ndate: Mon, 01 Jan 2024 00:00:00 GMT\r\nserver: mock\r\ncontent-encoding: gzip\r\nlocation: /elsewhere\r\n";
    for status in [200, 307, 400, 429, 500, 529] {
        rig.provider.script(move |_, stream| {
            http::reply(stream, status, headers, gzip(b"{}"));
            true
        });
        let reply = Agent::new(Dialect::Chat, "Hello.").send(rig.proxy.port);
        assert_eq!((reply.status, &reply.body), (status, &gzip(b"{}")));
        for (name, value) in headers.lines().filter_map(|line| line.split_once(": ")) {
            assert_eq!(reply.header(name), Some(value));
        }
    }
    assert_eq!(rig.provider.count(), 6);
}

#[test]
fn other_routes_go_untouched_to_their_own_vendor() {
    let (sandbox, anthropic, openai) = (Sandbox::new(), Provider::start(), Provider::start());
    let flags = format!(
        "serve --port 0 --anthropic-upstream {}/a/ --openai-upstream {}/v1",
        anthropic.url(),
        openai.url()
    );
    let proxy = Proxy::start(sandbox.command(PITON).args(flags.split(' ')));
    for (line, header, provider, arrives) in [
        (
            "GET /v1/models/a%2Fb?x=%20",
            ("x-api-key", "k"),
            &anthropic,
            "GET /a/v1/models/a%2Fb?x=%20",
        ),
        ("GET /v1/models", ("authorization", "Bearer k"), &openai, "GET /v1/models"),
        ("PUT /v1/embeddings", ("x-novel", "1"), &openai, "PUT /v1/embeddings"),
        ("POST /v1/messages", ("authorization", "Bearer k"), &anthropic, "POST /a/v1/messages"),
    ] {
        let body = if line.starts_with("GET") { "" } else { "anything" };
        http::request(proxy.port, line, &[header], body.as_bytes());
        let seen = provider.last();
        assert_eq!(
            (seen.first_line.as_str(), seen.text().as_str()),
            (format!("{arrives} HTTP/1.1").as_str(), body)
        );
        assert_eq!(seen.header(header.0), Some(header.1));
    }
    let upgrade = [("connection", "Upgrade"), ("upgrade", "WebSocket")];
    assert_eq!(http::request(proxy.port, "GET /v1/responses", &upgrade, b"").status, 426);
    assert_eq!(anthropic.count() + openai.count(), 4);
}

#[test]
fn streams_are_not_buffered_and_break_as_they_broke() {
    for chunks in [&[EVENT][..], &[EVENT, DELTA, "data: {\"ha"]] {
        let rig = Rig::new("");
        let gate = Arc::new(Barrier::new(2));
        let shared = Arc::clone(&gate);
        rig.provider.script(move |_, stream| {
            http::start_events(stream);
            for chunk in chunks {
                http::write_chunk(stream, chunk);
                shared.wait();
            }
            http::write_chunk(stream, "lf");
            true
        });
        let mut stream = open(&rig);
        assert_eq!(Message::read_head(&mut stream).unwrap().status, 200);
        for chunk in chunks {
            assert_eq!(http::read_chunk(&mut stream).unwrap(), chunk.as_bytes());
            gate.wait();
        }
        assert_eq!(http::read_chunk(&mut stream).unwrap(), b"lf");
        assert_eq!(http::read_chunk(&mut stream), None);
    }
}

#[test]
fn a_client_that_leaves_closes_the_upstream_request() {
    for has_headers in [false, true] {
        let rig = Rig::new("");
        let (closed, wait) = mpsc::channel();
        rig.provider.script(move |_, stream| {
            if has_headers {
                http::start_events(stream);
                http::write_chunk(stream, DELTA);
            }
            _ = stream.read(&mut [0]);
            closed.send(()).is_ok()
        });
        let mut stream = open(&rig);
        eventually(|| rig.provider.count() == 1);
        has_headers.then(|| Message::read_head(&mut stream).unwrap());
        drop(stream);
        wait.recv_timeout(std::time::Duration::from_secs(30)).unwrap();
    }
}

#[test]
fn many_streams_are_open_at_once_and_drain_on_sigterm() {
    const STREAMS: usize = 120;
    let mut rig = Rig::new("");
    let gate = Arc::new(Barrier::new(STREAMS + 1));
    let shared = Arc::clone(&gate);
    rig.provider.script(move |_, stream| {
        http::start_events(stream);
        shared.wait();
        [DELTA, ""].iter().for_each(|chunk| http::write_chunk(stream, chunk));
        true
    });
    let streams = Vec::from_iter((0..STREAMS).map(|_| open(&rig)));
    let mut watcher = http::open(rig.proxy.port, "GET /__cliff__/events", &[], b"");
    Message::read_head(&mut watcher).unwrap();
    eventually(|| rig.provider.count() == STREAMS);
    rig.proxy.terminate();
    while http::read_chunk(&mut watcher).is_some_and(|chunk| !chunk.is_empty()) {}
    gate.wait();
    for mut stream in streams {
        let reply = Message::read(&mut stream).unwrap();
        assert_eq!((reply.text().as_str(), reply.is_whole), (DELTA, true));
    }
    assert!(rig.proxy.child.wait().unwrap().success());
}

#[test]
fn an_upstream_that_hangs_up_is_a_502_that_says_so() {
    let rig = Rig::new("");
    rig.provider.script(|_, _| true);
    let reply = Agent::new(Dialect::Chat, "Hello.").send(rig.proxy.port);
    assert_eq!(reply.status, 502);
    assert_has(&reply.text(), &["upstream_error", &rig.provider.url()]);
}

#[test]
fn tls_upstreams_are_reached_through_https_proxy() {
    let (sandbox, tunnel) = (Sandbox::new(), Provider::start());
    let flags = "serve --port 0 --anthropic-upstream https://model.invalid --openai-upstream https://model.invalid";
    let proxy = Proxy::start(
        sandbox.command(PITON).env("HTTPS_PROXY", tunnel.url()).args(flags.split(' ')),
    );
    assert_eq!(Agent::new(Dialect::Chat, "Hello.").send(proxy.port).status, 502);
    assert_eq!(
        (tunnel.last().first_line.as_str(), tunnel.last().header("x-api-key")),
        ("CONNECT model.invalid:443 HTTP/1.1", None)
    );
}

#[test]
fn web_pages_cannot_use_pitons_own_routes() {
    let rig = Rig::new("");
    for route in ["GET /__cliff__/status", "GET /__cliff__/events"] {
        for header in [
            ("origin", "https://page.invalid"),
            ("origin", "null"),
            ("sec-fetch-site", "cross-site"),
            ("host", "page.invalid"),
        ] {
            assert_eq!(http::request(rig.proxy.port, route, &[header], b"").status, 403);
        }
    }
    assert_eq!(
        http::request(rig.proxy.port, "GET /__cliff__/status", &[("sec-fetch-site", "none")], b"")
            .status,
        200
    );
}
