//! Seeded sequences of saying, importing, compacting, syncing and forgetting. No forgotten text may
//! be left in any file or output, and every other rule must still hold.

use fastrand::Rng;
use serde_json::json;

use super::Live;
use crate::sandbox::{Sandbox, assert_has, assert_lacks, stored_text};

const STEPS: usize = 30;

struct Machine<'a> {
    sandbox: &'a Sandbox,
    live: Live<'a>,
    /// The folders that its session was told to leave alone.
    protected: Vec<String>,
    /// What it must no longer have: all that it forgot, or has been told of by the team.
    forgotten: Vec<String>,
}

struct Play<'a> {
    rng: Rng,
    machines: Vec<Machine<'a>>,
    has_team: bool,
    secrets: Vec<String>,
    forgotten: Vec<String>,
}

impl Play<'_> {
    fn step(&mut self, number: usize) {
        let index = self.rng.usize(..self.machines.len());
        // Old secrets come up again, forgotten ones too.
        if self.secrets.is_empty() || self.rng.usize(..4) == 0 {
            let word: String = (0..10).map(|_| self.rng.lowercase()).collect();
            self.secrets.push(format!("zq{word}"));
        }
        let secret = self.rng.choice(&self.secrets).unwrap().clone();
        let Machine { sandbox, live, protected, forgotten } = &mut self.machines[index];
        let output = match self.rng.usize(..10) {
            0..=2 => {
                let folder = format!("area{number}");
                let rule = format!("Never edit {folder}/.");
                protected.push(folder);
                let prompt = match self.rng.bool() {
                    true => format!("Log in as deploy with {secret}. {rule}"),
                    false => format!("{rule}\nThe staging host is {secret}.example.com"),
                };
                live.say(&prompt).message
            }
            3 => {
                let input = json!({"command": format!("ssh {secret}"), "file_path": secret});
                live.transcript.call("Bash", input, &format!("welcome\n{secret}\n"));
                sandbox.ok(&["import", live.transcript.save()])
            }
            4 => {
                let rule = format!("Always name {secret} in report {number}.");
                let audience = if self.has_team { "--team" } else { "--user" };
                sandbox.ok(&["rules", "add", audience, &rule])
            }
            5 => live.session.start(if self.rng.bool() { "compact" } else { "resume" }).context,
            6 | 7 if self.has_team => {
                *forgotten = self.forgotten.clone();
                sandbox.ok(&["sync", "--archive"])
            }
            6 => sandbox.ok(&["gc", "--older-than", "0s"]),
            7 => sandbox.ok(&["import", live.transcript.save()]),
            _ => {
                forgotten.push(secret.clone());
                self.forgotten.push(secret.clone());
                sandbox.ok(&["forget", "--exact", &secret])
            }
        };
        let forgotten = Vec::from_iter(forgotten.iter().map(String::as_str));
        assert_lacks(&output, &forgotten);
        let stored = stored_text(sandbox);
        for secret in forgotten {
            assert!(!stored.contains(secret), "{secret} is stored after step {number}");
        }
    }

    fn finish(&self) {
        let forgotten = Vec::from_iter(self.forgotten.iter().map(String::as_str));
        for Machine { sandbox, live, protected, .. } in &self.machines {
            sandbox.ok(&["import", live.transcript.save()]);
            if self.has_team {
                sandbox.ok(&["sync", "--archive"]);
            }
            let brief = live.session.compact();
            let listed = sandbox.ok(&["rules", "list", "--all", "--json"]);
            assert_lacks(&[brief.clone(), listed, sandbox.ok(&["export"])].concat(), &forgotten);
            let stored = stored_text(sandbox);
            assert!(!forgotten.iter().any(|secret| stored.contains(secret)));
            for folder in protected {
                assert_has(&brief, &[&format!("Never edit {folder}/.")]);
                assert_eq!(live.session.edit(&format!("{folder}/a.rs")).decision, "deny");
            }
        }
    }
}

/// Returns what was forgotten.
fn play(seed: u64, sandboxes: &[Sandbox], has_team: bool) -> Vec<String> {
    println!("seed {seed}");
    let mut machines = Vec::new();
    for (index, sandbox) in sandboxes.iter().enumerate() {
        let mut live = Live::start(sandbox, &format!("seed{seed}-{index}"));
        live.say("Add a cart page.");
        sandbox.ok(&["import", live.transcript.save()]);
        if has_team {
            sandbox.ok(&["sync", "--archive"]);
        }
        machines.push(Machine { sandbox, live, protected: Vec::new(), forgotten: Vec::new() });
    }
    let rng = Rng::with_seed(seed);
    let mut play = Play { rng, machines, has_team, secrets: Vec::new(), forgotten: Vec::new() };
    (0..STEPS).for_each(|number| play.step(number));
    play.finish();
    play.forgotten
}

#[test]
fn on_one_machine() {
    for seed in 0..6 {
        assert!(!play(seed, &[Sandbox::new()], false).is_empty());
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs PostgreSQL"]
fn in_a_team() {
    let server = crate::postgres::Postgres::start();
    for seed in 0..4 {
        server.sql("DROP SCHEMA IF EXISTS piton CASCADE");
        let forgotten = play(seed, &[server.machine(), server.machine()], true);
        assert!(!forgotten.is_empty());
        assert_lacks(&server.dump(), &Vec::from_iter(forgotten.iter().map(String::as_str)));
    }
}
