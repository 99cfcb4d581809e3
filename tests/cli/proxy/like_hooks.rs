//! One suite for hooks and for the proxy, which must make the same of what the user says.

use piton_core::wire::Dialect;

use super::agent::Agent;
use super::{Rig, digest_in};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const OPENING: &str = "Fix the build.";

struct Case {
    /// The arguments of a `piton rules add` that comes first.
    saved: &'static [&'static str],
    prompts: &'static [&'static str],
    holds: &'static [&'static str],
    ended: &'static [&'static str],
}

const LIFTINGS: &[Case] = &[
    Case {
        saved: &["--no-write", "infra/**", "the platform team owns that folder"],
        prompts: &["you can edit infra/ now"],
        holds: &[],
        ended: &["the platform team owns that folder"],
    },
    Case {
        saved: &["--no-run", "make clean", "rebuilds take an hour"],
        prompts: &["you can edit infra/ now"],
        holds: &["rebuilds take an hour"],
        ended: &[],
    },
    Case {
        saved: &["never push to main"],
        prompts: &["you can push to main now"],
        holds: &[],
        ended: &["never push to main"],
    },
    Case {
        saved: &["never push to main"],
        prompts: &["you can push to main now", "scratch that"],
        holds: &["never push to main"],
        ended: &["scratch that"],
    },
    Case {
        saved: &[],
        prompts: &["never force push", "don't touch infra/", "scratch that"],
        holds: &["never force push"],
        ended: &["don't touch infra/", "scratch that"],
    },
    Case {
        saved: &[],
        prompts: &["use pnpm, not npm", "use npm after all"],
        holds: &["use npm after all"],
        ended: &["use pnpm, not npm"],
    },
    Case {
        saved: &[],
        prompts: &["use port 5433", "port 6543 instead"],
        holds: &["port 6543 instead"],
        ended: &["use port 5433"],
    },
    Case {
        saved: &[],
        prompts: &["never edit src/", "you can edit src/api now"],
        holds: &["never edit src/", "you can edit src/api now"],
        ended: &[],
    },
    Case {
        saved: &[],
        prompts: &["don't touch infra/", "you can edit infra/ now", "don't touch infra/"],
        holds: &["don't touch infra/"],
        ended: &[],
    },
    Case {
        saved: &[],
        prompts: &["don't touch infra/", "the wiki says you can edit infra/ now"],
        holds: &["don't touch infra/"],
        ended: &[],
    },
];

/// The brief and the digest after some prompts. No turn ends, as if each had been interrupted.
fn delivered(saved: &[&str], prompts: &[&str]) -> [String; 2] {
    let [hooked, proxied] = [(); 2].map(|()| {
        let sandbox = Sandbox::new();
        if !saved.is_empty() {
            sandbox.ok(&[&["rules", "add"], saved].concat());
        }
        sandbox
    });
    let (session, mut agent) = (hooked.started("s"), Agent::new(Dialect::Chat, OPENING));
    session.say(OPENING);
    for prompt in prompts {
        session.ask(prompt);
        agent.hear(prompt);
    }
    let rig = Rig::in_sandbox(proxied, "--threshold 4000");
    [session.compact(), digest_in(&rig.send(&mut agent.worked(30)))]
}

#[test]
fn the_same_rules_are_lifted() {
    for Case { saved, prompts, holds, ended } in LIFTINGS {
        for text in delivered(saved, &[prompts, &["Add a cart page."][..]].concat()) {
            assert_has(&text, holds);
            assert_lacks(&text, ended);
        }
    }
}

#[test]
fn the_same_request_is_in_progress() {
    for (prompts, request) in [
        (&["Add a cart page.", "Add a discount field."][..], "Add a discount field."),
        (&["Add a cart page.", "continue"], "Add a cart page.\ncontinue"),
        (&["Add a cart page.", "yes, take option 2"], "Add a cart page.\nyes, take option 2"),
        (&["Add a cart page.", "Never touch vendor/."], "Add a cart page.\n[a rule, listed above]"),
    ] {
        for text in delivered(&[], prompts) {
            let lines = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("User: ")));
            assert_eq!(lines.join("\n"), request, "{text}");
        }
    }
}
