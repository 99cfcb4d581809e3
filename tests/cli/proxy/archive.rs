//! One session that reaches the archive by both routes.

use piton_core::wire::Dialect;

use super::Rig;
use super::agent::Agent;
use crate::history::Transcript;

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
