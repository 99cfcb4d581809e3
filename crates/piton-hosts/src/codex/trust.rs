//! How Codex names a hook and its content. It runs only those whose hash its settings hold.

use std::path::PathBuf;

use heck::ToSnakeCase;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::hooks_file::{CONTEXT_LIMIT, HooksFile};

/// What Codex fills in for a hook that sets no timeout.
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
/// Codex leaves this limit out of the hash, as if the hook had set none.
const DEFAULT_CONTEXT_LIMIT: u64 = 2500;

/// The entry in `config.toml` that marks one hook as trusted.
pub struct TrustRecord {
    pub key: String,
    pub hash: String,
    /// The binary that the hook runs.
    pub program: PathBuf,
}

impl TrustRecord {
    /// The record for each of Piton's hooks.
    pub fn of_each(hooks: &HooksFile) -> Vec<Self> {
        let (settings, file) = (hooks.value(), hooks.file.path.to_string_lossy().into_owned());
        let mut records = Vec::new();
        for entry in hooks.entries() {
            let (group, hook) = (entry.group_in(&settings), entry.hook_in(&settings));
            let event = entry.event.to_snake_case();
            let mut content = json!({"event_name": event, "hooks": [{
                "async": hook["async"] == true,
                "command": hook["command"],
                "timeout": hook["timeout"].as_u64().unwrap_or(DEFAULT_TIMEOUT_SECONDS),
                "type": "command",
            }]});
            if let Some(matcher) = group.get("matcher") {
                content["matcher"] = matcher.clone();
            }
            if let Some(message) = hook.get("statusMessage") {
                content["hooks"][0]["statusMessage"] = message.clone();
            }
            if let Some(limit) = hook.get(CONTEXT_LIMIT).filter(|it| **it != DEFAULT_CONTEXT_LIMIT)
            {
                content["hooks"][0][CONTEXT_LIMIT] = limit.clone();
            }
            content.sort_all_objects();
            records.push(Self {
                key: format!("{file}:{event}:{}:{}", entry.group, entry.index),
                hash: format!("sha256:{}", hex::encode(Sha256::digest(content.to_string()))),
                program: entry.command.program,
            });
        }
        records
    }
}
