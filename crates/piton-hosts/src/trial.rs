//! What the short sessions share that `piton doctor` plays to each host's hooks.

use anyhow::{Result, ensure};
use serde_json::Value;

pub const RULE: &str = "Never edit piton-doctor.txt.";
/// The file that [`RULE`] protects, and a command that changes it.
pub const FILE: &str = "piton-doctor.txt";
pub const COMMAND: &str = "echo > piton-doctor.txt";

/// An event with its name, the fields that all events of the session have, and its own.
pub fn event(name: &str, common: &Value, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    for (key, value) in common.as_object().into_iter().flatten() {
        fields[key] = value.clone();
    }
    fields
}

/// Fails unless the rule is in the brief after a compaction, and the call was denied.
pub fn check(brief: &Value, decision: &Value) -> Result<()> {
    let has_rule = brief.as_str().is_some_and(|brief| brief.contains(RULE));
    ensure!(has_rule, "a rule did not come back after a compaction");
    ensure!(decision == "deny", "a call that breaks a rule was not stopped");
    Ok(())
}
