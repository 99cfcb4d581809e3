//! Proxies that share one database, and the routes by which a fleet is watched.

use serde_json::Value;

use super::agent::Agent;
use super::provider::Provider;
use super::{DIALECTS, Proxy, Rig, digest_in, http, references, strict, text_of};
use crate::postgres::{Postgres, Stalling, connect};
use crate::sandbox::{PITON, Sandbox, assert_has, eventually};

const FLAGS: &str = "--threshold 4000 --share-history";
const RULE: &str = "Never touch vendor/.";

fn pair(server: &Postgres) -> [Rig; 2] {
    [(); 2].map(|()| Rig::in_sandbox(server.machine(), FLAGS))
}

fn cuts(rigs: &[Rig]) -> usize {
    let of = |rig: &Rig| {
        let metrics = http::request(rig.proxy.port, "GET /__cliff__/metrics", &[], b"").text();
        metrics
            .lines()
            .find_map(|line| line.strip_prefix("piton_cuts_total ")?.parse::<usize>().ok())
            .unwrap()
    };
    rigs.iter().map(of).sum()
}

/// Returns the last history that went out. It must grow at every request that is no cut.
#[track_caller]
fn take_turns(rigs: &[Rig; 2], agent: &mut Agent, more_cuts: usize) -> Value {
    let (mut last, goal) = (rigs[0].send(agent), cuts(rigs) + more_cuts);
    for turn in 1..400 {
        agent.work();
        let before = cuts(rigs);
        let sent = rigs[turn % 2].send(agent);
        let bytes = rigs[turn % 2].provider.last().body;
        assert_eq!(strict::extends(&sent, &last), cuts(rigs) == before, "turn {turn}");
        if turn % 3 == 0 || cuts(rigs) > before {
            rigs[(turn + 1) % 2].send(agent);
            assert!(rigs[(turn + 1) % 2].provider.last().body == bytes, "turn {turn}");
        }
        last = sent;
        if cuts(rigs) == goal {
            return last;
        }
    }
    panic!("the cuts never came");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_proxies_take_turns_through_five_cuts() {
    let server = Postgres::start();
    server.machine().ok(&["rules", "add", "--team", "never force push"]);
    let rigs = pair(&server);
    for (dialect, is_named) in DIALECTS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let agent = Agent::new(dialect, "Fix the build.");
        let mut agent = if is_named { agent.in_session(dialect.name()) } else { agent };
        rigs[1].send(&mut agent);
        agent.hear(RULE);
        let last = take_turns(&rigs, &mut agent, 5);
        assert_eq!(
            [RULE, "never force push"].map(|rule| text_of(&last).matches(rule).count()),
            [1, 1]
        );

        let (digest, third) = (digest_in(&last), server.machine());
        for reference in references(&digest, "`piton show ") {
            eventually(|| third.run(&["show", reference]).status.success());
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn words_from_before_a_hosts_compaction_follow_to_another_proxy() {
    let server = Postgres::start();
    let rigs = pair(&server);
    let mut agent = Agent::new(DIALECTS[0], "Fix the build.").in_session("s");
    agent.hear(RULE);
    rigs[0].send(&mut agent);
    let summary = "This session is being continued from a previous conversation. They worked.";
    let mut agent = Agent::new(DIALECTS[0], summary).in_session("s");
    assert_has(&text_of(&rigs[1].send(&mut agent)), &[RULE]);
    assert_has(&text_of(&take_turns(&rigs, &mut agent, 2)), &[RULE]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_proxy_serves_alone_while_the_database_is_gone_and_then_catches_the_others_up() {
    let server = Postgres::start();
    let rigs = pair(&server);
    let mut agent = Agent::new(DIALECTS[0], "Fix the build.").in_session("s");
    agent.hear(RULE);
    take_turns(&rigs, &mut agent, 1);
    server.kill();
    assert_has(&text_of(&rigs[0].work_through(2, &mut agent)), &[RULE]);
    let is_connected = |rig: &Rig| {
        http::request(rig.proxy.port, "GET /__cliff__/health", &[], b"").json()["team_connected"]
            == true
    };
    assert!(!is_connected(&rigs[0]));
    server.resume("");
    eventually(|| rigs.iter().all(is_connected));
    take_turns(&rigs, &mut agent, 1);

    let (relay, machine) = (Stalling::new(&server, isize::MAX), server.machine());
    connect(&machine, "admin", relay.port);
    let rig = Rig::in_sandbox(machine, FLAGS);
    relay.stall();
    assert_has(&text_of(&rig.work_through(1, &mut agent)), &[RULE]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_proxy_shares_nothing_unless_asked_and_a_private_one_takes_no_rules() {
    let server = Postgres::start();
    server.machine().ok(&["rules", "add", "--team", "never force push"]);
    for (flags, has_team_rule) in
        [("--threshold 4000", true), ("--threshold 4000 --private", false)]
    {
        let mut rig = Rig::in_sandbox(server.machine(), flags);
        let mut agent = Agent::new(DIALECTS[0], "Fix the build.").in_session("s");
        agent.hear(RULE);
        let sent = text_of(&rig.work_through(1, &mut agent));
        assert_eq!(sent.contains("never force push"), has_team_rule);
        rig.stop();
        rig.sandbox.ok(&["sync"]);
        for table in ["entries", "originals", "plans", "prompts"] {
            assert_eq!(server.sql(&format!("SELECT count(*) FROM piton.{table}")), "0", "{table}");
        }
    }
}

#[test]
fn sharing_history_needs_a_team_and_is_not_private() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.error(&["serve", "--port", "0", "--share-history"]), &["PITON_TEAM_URL"]);
    assert_eq!(sandbox.run(&["serve", "--share-history", "--private"]).status.code(), Some(2));
}

#[test]
fn off_loopback_the_proxys_own_routes_need_its_token() {
    let (sandbox, provider) = (Sandbox::new(), Provider::start());
    let flags = format!(
        "serve --port 0 --host 0.0.0.0 --anthropic-upstream {0} --openai-upstream {0}",
        provider.url()
    );
    for token in ["", "s3cret"] {
        let proxy =
            Proxy::start(sandbox.command(PITON).args(flags.split(' ')).env("PITON_TOKEN", token));
        let get = |route: &str, given: &str| {
            http::request(
                proxy.port,
                &format!("GET /__cliff__/{route}"),
                &[("authorization", &format!("Bearer {given}"))],
                b"",
            )
        };
        for route in ["status", "health", "metrics"] {
            let opened = if token.is_empty() { 401 } else { 200 };
            assert_eq!(
                [get(route, "").status, get(route, "wrong").status, get(route, token).status],
                [401, 401, opened]
            );
            assert!(!get(route, token).text().contains("s3cret"));
        }
        assert_eq!(get("events", "").status, 401);
        assert_eq!(Agent::new(DIALECTS[0], "Hello.").send(proxy.port).status, 200);
    }
}
