//! The hooks that Gemini CLI is given, and the settings that keep it from running them.

use std::path::Path;

use serde_json::Value;

use super::user_settings::{UserSettings, read_json};
use super::{FOLDER, Gemini};
use crate::Host;
use crate::hooks_file::{HooksFormat, NeededEvent};
use crate::inspection::Inspection;

pub(super) static SETTINGS: UserSettings = UserSettings {
    host: &Gemini,
    folder: FOLDER,
    format: &FORMAT,
    init_command: "piton init --agent gemini",
    off_switch: "hooksConfig",
    is_off: |config| config["enabled"] == false || config["disabled"].to_string().contains("piton"),
    inspect_more: inspect_trust,
};

const FORMAT: HooksFormat = HooksFormat {
    events: &[
        NeededEvent::vital("SessionStart"),
        NeededEvent::vital("BeforeAgent"),
        NeededEvent::vital("BeforeModel"),
        NeededEvent::vital("BeforeTool"),
        NeededEvent::vital("AfterAgent"),
        NeededEvent::useful("AfterTool", Some(TOOLS_WITH_RESULTS)),
    ],
    brief_events: &["BeforeAgent", "BeforeModel"],
    // In milliseconds.
    timeout: 10_000,
    allows_comments: true,
    // An exit code above 1, as for a program that is gone, stops the call or the whole turn.
    tells_failure_at: Some("SessionStart"),
    ..HooksFormat::USUAL
};

/// The tools that name paths, whose rules come with the result, and those that are dialogue.
const TOOLS_WITH_RESULTS: &str =
    "^(run_shell_command|read_file|read_many_files|write_file|replace|ask_user|write_todos)$";

/// It runs no hooks in a folder that is not trusted, not even the user's. It asks about a new one.
fn inspect_trust(settings: &Value, inspection: &mut Inspection<'_>) {
    let Some(folder) = Gemini.user_dir(inspection.setup.env) else { return };
    if settings["security"]["folderTrust"]["enabled"] == false {
        return;
    }
    let levels = read_json(&folder.join("trustedFolders.json"));
    let applying = levels.as_object().into_iter().flatten().filter(|(path, level)| {
        let path = Path::new(path);
        let top = path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path);
        inspection.setup.worktree.starts_with(top)
    });
    if applying.max_by_key(|(path, _)| path.len()).is_some_and(|it| it.1 == "DO_NOT_TRUST") {
        let text = "Gemini CLI does not trust this folder, and runs no hooks in it".into();
        inspection.diagnostics.warning("trust", text, "trust it with /permissions in Gemini CLI");
    }
}
