//! The proxy, between a scripted agent and a provider that checks every request.

mod acceptance;
mod agent;
mod archive;
mod callers;
mod commands;
mod cuts;
mod faults;
mod http;
mod items;
mod launches;
mod like_hooks;
mod overflows;
mod provider;
mod refusals;
mod replicas;
mod routes;
mod rules;
mod strict;
mod transport;
mod vendors;
mod windows;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use agent::Agent;
use piton_core::wire::Dialect;
use provider::Provider;
use serde_json::Value;

use crate::sandbox::{PITON, Sandbox, eventually};

const DIALECTS: [Dialect; 3] = [Dialect::Anthropic, Dialect::Chat, Dialect::Responses];

/// A running `piton serve`, which is killed when this is dropped.
struct Proxy {
    child: Child,
    port: u16,
    log: Arc<Mutex<String>>,
}

impl Proxy {
    fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let log = Arc::new(Mutex::new(String::new()));
        let port = lines.by_ref().find_map(|line| {
            log.lock().unwrap().push_str(&line);
            line.split_once("listening on http://")?.1.split([':', ',']).nth(1)?.parse().ok()
        });
        let port =
            port.unwrap_or_else(|| panic!("the proxy did not start: {}", log.lock().unwrap()));
        let shared = Arc::clone(&log);
        std::thread::spawn(move || lines.for_each(|line| shared.lock().unwrap().push_str(&line)));
        Self { child, port, log }
    }

    fn terminate(&self) {
        let script = format!("kill -TERM {}", self.child.id());
        assert!(Command::new("/bin/sh").args(["-c", &script]).status().unwrap().success());
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

struct Rig {
    proxy: Proxy,
    provider: Provider,
    flags: String,
    sandbox: Sandbox,
}

impl Rig {
    fn new(flags: &str) -> Self {
        Self::in_sandbox(Sandbox::new(), flags)
    }

    fn in_sandbox(sandbox: Sandbox, flags: &str) -> Self {
        let provider = Provider::start();
        let flags = format!(
            "serve --port 0 --anthropic-upstream {0} --openai-upstream {0} {flags}",
            provider.url()
        );
        let proxy = Proxy::start(sandbox.command(PITON).args(flags.split_whitespace()));
        Self { proxy, provider, flags, sandbox }
    }

    /// As after `kill -9`.
    fn restart(&mut self) {
        self.proxy.child.kill().unwrap();
        self.proxy = Proxy::start(self.sandbox.command(PITON).args(self.flags.split_whitespace()));
    }

    /// Lets the proxy write all that it has queued.
    fn stop(&mut self) {
        self.proxy.terminate();
        assert!(self.proxy.child.wait().unwrap().success());
    }

    /// Sends the agent's history, which must be accepted. Returns what the provider got.
    #[track_caller]
    fn send(&self, agent: &mut Agent) -> Value {
        let reply = agent.send(self.proxy.port);
        assert_eq!(reply.status, 200, "{}", reply.text());
        self.provider.last().json()
    }

    /// Has the agent work until its history has been cut this many more times.
    #[track_caller]
    fn work_through(&self, cuts: usize, agent: &mut Agent) -> Value {
        let (mut last, mut left) = (self.send(agent), cuts);
        for _ in 0..100 * cuts {
            agent.work();
            let sent = self.send(agent);
            left -= usize::from(!strict::extends(&sent, &last));
            last = sent;
            if left == 0 {
                return last;
            }
        }
        panic!("{left} of {cuts} cuts never came");
    }

    fn show(&self, reference: &str) -> String {
        self.sandbox.ok(&["show", reference]).strip_suffix('\n').unwrap().to_owned()
    }
}

/// Every string in a value, a line each.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(values) => values.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        _ => String::new(),
    }
}

#[track_caller]
fn digest_in(body: &Value) -> String {
    let contents = strict::history(body).iter().filter(|message| message["role"] == "user");
    let texts =
        contents.flat_map(strict::blocks).filter_map(|it| Some(it["text"].as_str()?.to_owned()));
    // In Chat Completions it is joined to the first prompt.
    let digests = Vec::from_iter(
        texts.filter_map(|text| Some(text[text.find("Piton digest")?..].to_owned())),
    );
    assert_eq!(digests.len(), 1, "{body:#}");
    digests[0].to_owned()
}

/// The references that follow a mark.
fn references<'a>(text: &'a str, mark: &str) -> Vec<&'a str> {
    let words = text.split(mark).skip(1).filter_map(|rest| rest.get(..10));
    words.filter(|word| piton_core::Id::starting_with(word).is_some()).collect()
}
