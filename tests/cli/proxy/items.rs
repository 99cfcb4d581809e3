//! Settings, programs, failed compactions and items that Piton does not know.

use piton_core::wire::Dialect;
use serde_json::{Value, json};

use super::agent::Agent;
use super::strict::history;
use super::{Rig, digest_in};

fn of_type<'a>(body: &'a Value, kind: &str) -> Vec<&'a Value> {
    history(body).iter().filter(|item| item["type"] == kind).collect()
}

#[test]
fn settings_and_unknown_items_outlast_cuts() {
    let rig = Rig::new("--threshold 5000");
    let mut agent = Agent::new(Dialect::Responses, "Fix the build.").worked(1);
    let lasting = [
        json!({"type": "configuration_update", "reasoning": {"effort": "high"}}),
        json!({"type": "configuration_update", "tools": {"remove": ["Bash"]}}),
        json!({"type": "sandbox_grant", "id": null, "scope": "network"}),
    ];
    for item in &lasting {
        agent.history.push(item.clone());
        agent.work();
    }
    for step in 0..80 {
        agent.history.push(json!({"type": "current_time_reminder", "current_time": step}));
        agent
            .history
            .push(json!({"type": "telemetry", "text": agent.clone().code(5), "step": step}));
        agent.work();
        rig.send(&mut agent);
    }
    let sent = rig.work_through(2, &mut agent);
    let kept = history(&sent).iter().filter(|item| lasting.contains(item));
    assert_eq!(Vec::from_iter(kept.cloned()), lasting);
    assert_eq!(
        of_type(&sent, "current_time_reminder"),
        [&json!({"type": "current_time_reminder", "current_time": 79})]
    );
    let telemetry = of_type(&sent, "telemetry");
    assert!(telemetry.len() < 5 && telemetry.last().unwrap()["step"] == 79, "{telemetry:?}");
}

#[test]
fn an_unknown_item_stays_with_what_it_needs_and_what_needs_it() {
    let rig = Rig::new("--threshold 5000");
    rig.provider.accept_all();
    let mut agent = Agent::new(Dialect::Responses, "Fix the build.").worked(1);
    let call_id = agent.history.last().unwrap()["call_id"].clone();
    let (filler, thought) = (agent.code(60), json!({"type": "reasoning", "summary": []}));
    let canvas = json!({"type": "canvas", "id": "canvas_1", "text": filler});
    agent.history.push(json!({"type": "review", "reviewed_id": call_id}));
    agent.history.extend([thought.clone(), canvas.clone()]);
    agent.history.push(json!({"role": "user", "content": "Go on."}));
    agent.work();
    agent.history.push(json!({"type": "canvas", "id": "canvas_2", "text": ""}));
    let mut agent = agent.worked(20);
    agent.history.push(json!({"type": "canvas_edit", "canvas_id": "canvas_1"}));

    let sent = rig.send(&mut agent);
    digest_in(&sent);
    assert!(history(&sent).windows(2).any(|pair| pair == [thought.clone(), canvas.clone()]));
    assert_eq!(of_type(&sent, "review").len(), 0);
}

#[test]
fn a_program_is_never_parted_from_its_calls() {
    let rig = Rig::new("--threshold 4000 --keep-recent 1");
    rig.provider.accept_all();
    let mut agent = Agent::new(Dialect::Responses, "Fix the build.");
    for program in 0..8 {
        let id = format!("program_{program}");
        agent.history.push(json!({"type": "program", "call_id": id, "code": "run()"}));
        for call in 0..3 {
            let (call_id, caller) =
                (format!("{id}_{call}"), json!({"type": "program", "caller_id": id}));
            let output = agent.code(25);
            agent.history.extend([
                json!({"type": "function_call", "call_id": call_id, "name": "Bash", "arguments": "{}", "caller": caller}),
                json!({"type": "function_call_output", "call_id": call_id, "output": output, "caller": caller}),
            ]);
            rig.sandbox.ok(&["rules", "add", &format!("Never touch module {program}{call}.")]);
            let sent = rig.send(&mut agent);
            let count = |kind: &str| of_type(&sent, kind).len();
            assert_eq!(count("program"), count("program_output") + 1);
            assert_eq!(count("function_call"), 3 * count("program_output") + call + 1);
            assert_eq!(history(&sent).last().unwrap()["call_id"], call_id, "a note came inside it");
        }
        agent.history.push(json!({"type": "program_output", "call_id": id, "result": "done"}));
    }
    digest_in(&rig.provider.last().json());
}

#[test]
fn a_failed_compaction_hides_nothing() {
    let rig = Rig::new("--threshold 5000");
    let mut agent = Agent::new(Dialect::Anthropic, "Fix the build.").worked(1);
    agent.hear("Never push.");
    let mut agent = agent.worked(20);
    let last_reply = agent.history.len() - 2;
    let blocks = agent.history[last_reply]["content"].as_array_mut().unwrap();
    blocks.insert(0, json!({"type": "compaction", "content": null}));
    let sent = rig.send(&mut agent);
    assert!(digest_in(&sent).contains("Never push."));
    assert_eq!(history(&sent).last_chunk::<2>(), history(&agent.body()).last_chunk::<2>());
}
