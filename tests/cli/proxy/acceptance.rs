//! A request that the provider would accept without Piton is accepted through it.

use std::sync::{Arc, Mutex};

use piton_core::wire::Dialect;
use serde_json::json;

use super::refusals::thinker;
use super::vendors::Vendor;
use super::{DIALECTS, Rig, http};

/// Plays a seeded session through the proxy, and its twin straight to the provider. Returns how
/// many bytes of the twin's last request were forwarded in its place, as a share.
fn play(rig: &mut Rig, dialect: Dialect, seed: u64, label: &str) -> f64 {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut agent = thinker(rig, dialect);
    agent.rng.seed(seed);
    let mut twin = agent.clone();
    twin.headers.push(("x-direct", "1".into()));
    let (mut past, mut share) = (Vec::new(), 1.0);
    for step in 0..60 {
        match dice.u8(..24) {
            0 => rig.restart(),
            1 => _ = rig.sandbox.ok(&["rules", "add", &format!("Never touch module {step}.")]),
            2 if past.len() > 3 => (agent, twin) = past.split_off(past.len() - 3).swap_remove(0),
            _ => {}
        }
        past.push((agent.clone(), twin.clone()));
        let (action, is_faulty) = (dice.u8(..10), dice.u8(..15) == 0);
        for player in [&mut agent, &mut twin] {
            match action {
                0 | 1 => player.hear(&format!("Now look at part {step}.")),
                2 if step % 3 == 0 => {
                    let giant = player.code(400);
                    player.call(&json!({}), &[giant]);
                }
                _ => player.work(),
            }
        }
        let ports = [rig.proxy.port, rig.provider.port()];
        if is_faulty {
            let [proxied, direct] =
                [(&agent, ports[0]), (&twin, ports[1])].map(|(player, port)| {
                    let mut faulty = player.clone();
                    faulty.fields["unheard_of"] = 1.into();
                    let reply = faulty.send(port);
                    (reply.status, reply.text())
                });
            assert_eq!(proxied, direct, "{label}, seed {seed}, step {step}");
        }
        let direct = twin.send(ports[1]);
        assert_eq!(direct.status, 200, "{label}, seed {seed}, step {step}: {}", direct.text());
        let whole = rig.provider.last().body.len();
        let reply = agent.send(ports[0]);
        assert_eq!(reply.status, 200, "{label}, seed {seed}, step {step}: {}", reply.text());
        share = rig.provider.last().body.len() as f64 / whole as f64;
    }
    share
}

#[test]
fn seeded_sessions_are_accepted_and_shrink_under_each_vendors_rules() {
    let vendors = [
        (Vendor::Anthropic, Dialect::Anthropic),
        (Vendor::Gateway, Dialect::Anthropic),
        (Vendor::OpenAi, Dialect::Chat),
        (Vendor::OpenAi, Dialect::Responses),
        (Vendor::DeepSeek, Dialect::Anthropic),
        (Vendor::DeepSeek, Dialect::Chat),
        (Vendor::Alternating(400), Dialect::Anthropic),
        (Vendor::Alternating(500), Dialect::Chat),
        (Vendor::Alternating(400), Dialect::Responses),
    ];
    for (seed, (vendor, dialect)) in (0..).zip(vendors.into_iter().chain(vendors)) {
        let mut rig = Rig::new("--threshold 5000");
        vendor.take_over(&rig.provider);
        let label = format!("{vendor:?} in {dialect:?}");
        let share = play(&mut rig, dialect, seed, &label);
        assert!(share < 0.5, "{label}, seed {seed}: {share}");
    }
}

#[test]
fn seeded_sessions_are_accepted_and_shrink_when_changes_are_refused_at_random() {
    let errors = [
        (400, "Bad request"),
        (400, "Invalid `signature` in `thinking` block"),
        (400, "prompt is too long"),
        (413, "Too large"),
        (422, "Unprocessable"),
    ];
    for (seed, dialect) in (100..).zip(DIALECTS.into_iter().chain(DIALECTS)) {
        let mut rig = Rig::new("--threshold 5000");
        let dice = Mutex::new(fastrand::Rng::with_seed(seed));
        let digests = Arc::new(Mutex::new(Vec::new()));
        let accepted = Arc::clone(&digests);
        rig.provider.script(move |request, stream| {
            let (mut status, mut body) = Vendor::DeepSeek.answer(request);
            let text = request.text();
            let is_changed = text.contains("Piton") || text.contains("Never touch");
            let mut dice = dice.lock().unwrap();
            if is_changed && status == 200 && dice.u8(..4) == 0 {
                let (code, message) = dice.choice(errors).unwrap();
                (status, body) = (code, json!({"error": {"message": message}}));
            }
            if status == 200 && request.header("x-direct").is_none() {
                accepted.lock().unwrap().push(text.contains("Piton digest"));
            }
            http::reply(stream, status, "", body.to_string());
            true
        });
        play(&mut rig, dialect, seed, &format!("{dialect:?}"));
        let with_digest = digests.lock().unwrap().iter().filter(|&&is_cut| is_cut).count();
        assert!(with_digest >= 10, "seed {seed}: {with_digest} requests had a digest");
    }
}
