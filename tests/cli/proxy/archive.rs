//! What the proxy puts into the archive, and what it keeps out.

use piton_core::wire::Dialect;
use serde_json::json;

use super::agent::Agent;
use super::{DIALECTS, Rig, digest_in, http, references};
use crate::forget::SECRET;
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks, eventually, is_stored};
use crate::upgrades::{LEAKED, restore_first_release};

#[test]
fn a_turn_from_the_proxy_and_from_the_transcript_is_one_entry() {
    for is_proxy_first in [true, false] {
        let mut rig = Rig::new("--threshold 6000");
        let mut agent =
            Agent::new(Dialect::Anthropic, "Fix the walrus.").in_session("s").worked(30);
        let mut transcript = Transcript::new(&rig.sandbox, "s");
        for message in &agent.history {
            transcript.message(message["role"].as_str().unwrap(), message["content"].clone());
        }
        if !is_proxy_first {
            rig.sandbox.ok(&["import", transcript.save()]);
        }
        rig.send(&mut agent);
        rig.stop();
        assert_eq!(rig.sandbox.json(&["import", transcript.save()])[0]["added"], 0);
        for words in ["Fix the walrus.", "cat src/1.rs"] {
            let hits = rig.sandbox.json(&["search", "--exact", words]);
            assert_eq!(hits.len(), transcript.text().matches(words).count(), "{hits:?}");
        }
    }
}

#[test]
fn a_session_that_only_the_proxy_saw_is_picked_up_from_another() {
    for dialect in DIALECTS {
        let mut rig = Rig::new("--threshold 6000");
        let mut agent = Agent::new(dialect, "Fix the walrus. Never touch vendor/.").worked(30);
        rig.send(&mut agent);
        rig.send(&mut Agent::new(dialect, "Where were we?").in_session("new"));
        rig.stop();
        let resumed = rig.sandbox.json(&["resume"]).remove(0);
        assert_eq!(resumed["rules"], json!(["Never touch vendor/."]));
        assert_has(resumed["text"].as_str().unwrap(), &["User: Fix the walrus.", "] cat src/"]);
    }
}

#[test]
fn a_running_proxy_does_not_store_or_repeat_what_was_forgotten() {
    for dialect in DIALECTS {
        let mut rig = Rig::new("--threshold 6000");
        let mut agent = Agent::new(dialect, "Fix the build.").in_session("s").worked(1);
        agent.hear(&format!("Always log in with {SECRET}. Never touch vendor/."));
        assert_has(&digest_in(&rig.work_through(1, &mut agent)), &[SECRET]);
        rig.sandbox.ok(&["forget", "--exact", SECRET]);
        assert!(!is_stored(&rig.sandbox, "wombat"));

        assert_lacks(&digest_in(&rig.send(&mut agent)), &["wombat"]);
        // The digest clips this call in the middle of the secret.
        let command = format!("{} {SECRET}", "x".repeat(127));
        agent.call(&json!({"command": command}), &[format!("{SECRET} accepted")]);
        let digest = digest_in(&rig.work_through(1, &mut agent));
        assert_has(&digest, &["Always log in with [FORGOTTEN].", "Never touch vendor/."]);
        rig.stop();
        assert!(!digest.contains("wombat") && !is_stored(&rig.sandbox, "wombat"));
        references(&digest, "[result ").into_iter().for_each(|it| _ = rig.show(it));
    }
}

#[test]
fn a_forgotten_session_that_goes_on_is_cut_but_its_past_is_not_stored_again() {
    let mut rig = Rig::new("--threshold 6000");
    let mut agent = Agent::new(Dialect::Anthropic, "Fix the build.").in_session("s").worked(1);
    agent.hear("Never mention the quokka deal.");
    rig.work_through(1, &mut agent);
    eventually(|| rig.sandbox.json(&["search", "quokka"]).len() == 1);
    rig.sandbox.ok(&["forget", "--session", "s"]);
    rig.work_through(2, &mut agent);
    rig.stop();
    assert!(!is_stored(&rig.sandbox, "quokka"));
}

#[test]
fn no_reference_in_a_digest_depends_on_a_secret() {
    let digests = ["Summer2026!", "Winter2025?"].map(|password| {
        let (mut rig, line) = (Rig::new("--threshold 6000"), format!("DB_PASSWORD={password}"));
        let mut agent = Agent::new(Dialect::Anthropic, &format!("Deploy with {line}")).worked(10);
        agent.call(&json!({"command": format!("{line} psql")}), &[line]);
        let digest = digest_in(&rig.send(&mut agent.worked(4)));
        rig.stop();
        assert_has(&digest, &["DB_PASSWORD=[REDACTED"]);
        references(&digest, "[result ").into_iter().for_each(|it| _ = rig.show(it));
        digest
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_plan_of_the_first_release_forwards_the_same_unless_it_held_a_secret() {
    let sandbox = Sandbox::new();
    let known = restore_first_release(&sandbox);
    let mut rig = Rig::in_sandbox(sandbox, "--threshold 1500");
    let forwarded = [0, 1].map(|index| {
        let request = &known["requests"][index];
        let headers =
            [("x-api-key", "dummy-key-1"), ("x-session-id", request["session"].as_str().unwrap())];
        let body = request["sent"].to_string();
        http::request(rig.proxy.port, "POST /v1/messages", &headers, body.as_bytes());
        rig.provider.last().json()
    });
    rig.stop();
    assert_eq!(forwarded[0], known["requests"][0]["forwarded"]);
    assert_has(&digest_in(&forwarded[1]), &["Always log in with curl -u"]);
    for body in [&forwarded[0], &forwarded[1], &known["requests"][1]["forwarded"]] {
        assert_has(&rig.show(references(&digest_in(body), "`piton show ")[0]), &["Fix the build."]);
    }
    assert!(!digest_in(&forwarded[1]).contains(LEAKED) && !is_stored(&rig.sandbox, LEAKED));
}
