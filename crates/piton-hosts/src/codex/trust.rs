//! How Codex names a hook and its content. It runs only those whose hash its settings hold.

use std::path::{Path, PathBuf};

use heck::ToSnakeCase;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::FOLDER;
use crate::UserEnvironment;
use crate::hooks_file::{CONTEXT_LIMIT, HooksFile};

/// What Codex fills in for a hook that sets no timeout.
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
/// Codex leaves this limit out of the hash, as if the hook had set none.
const DEFAULT_CONTEXT_LIMIT: u64 = 2500;

/// The entry in `config.toml` that marks one hook as trusted.
pub struct TrustRecord {
    pub key: String,
    /// The end of the key: the hook's event and position.
    pub place: String,
    pub hash: String,
    /// The binary that the hook runs.
    pub program: PathBuf,
}

impl TrustRecord {
    /// The record for each of Piton's hooks.
    pub fn of_each(hooks: &HooksFile, env: &UserEnvironment) -> Vec<Self> {
        Self::under(&path_in_codex(&hooks.file.path, env), hooks)
    }

    /// Those, and the records under the path by which Piton found the file. The first release wrote
    /// these, which Codex ignores if the path has a link.
    pub fn with_older(hooks: &HooksFile, env: &UserEnvironment) -> Vec<Self> {
        let mut records = Self::of_each(hooks, env);
        records.extend(Self::under(&hooks.file.path, hooks));
        records
    }

    fn under(file: &Path, hooks: &HooksFile) -> Vec<Self> {
        let (settings, file) = (hooks.value(), file.to_string_lossy());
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
            let place = format!("{event}:{}:{}", entry.group, entry.index);
            records.push(Self {
                key: format!("{file}:{place}"),
                place,
                hash: format!("sha256:{}", hex::encode(Sha256::digest(content.to_string()))),
                program: entry.command.program,
            });
        }
        records
    }
}

/// How Codex spells the path of a file in its folder. It follows the links in `CODEX_HOME`, but
/// takes `HOME` as it is.
fn path_in_codex(file: &Path, env: &UserEnvironment) -> PathBuf {
    let folder = match env.folder("CODEX_HOME") {
        // `init` may be about to create it.
        Some(folder) => folder.ancestors().find_map(|existing| {
            Some(dunce::canonicalize(existing).ok()?.join(folder.strip_prefix(existing).ok()?))
        }),
        None if cfg!(unix) => env.folder("HOME").map(|home| home.join(FOLDER)),
        None => None,
    };
    folder.zip(file.file_name()).map_or(file.into(), |(folder, name)| folder.join(name))
}
