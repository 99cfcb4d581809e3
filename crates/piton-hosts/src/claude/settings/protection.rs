//! Which changes to Claude Code's settings could turn Piton off.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::places;
use crate::claude::FOLDER;
use crate::host_file::is_wired;
use crate::settings::PendingCall;

pub fn protected_files(call: &PendingCall<'_>) -> Vec<PathBuf> {
    if !["settings.json", "settings.local.json", FOLDER].into_iter().any(call.may_write) {
        return Vec::new();
    }
    let mut files = Vec::from_iter(places::all_files(call.env, call.worktree).map(|it| it.0));
    let is_any_wired = files.iter().any(|file| call.mentions_piton(file));
    files.retain(|file| could_turn_off(call, file, is_any_wired));
    files
}

fn could_turn_off(call: &PendingCall<'_>, file: &Path, is_any_wired: bool) -> bool {
    let parse = |text: &str| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok();
    let current = (call.current_text)(file).unwrap_or_default();
    let before: Value = parse(&current).unwrap_or_default();
    if is_wired(&before["hooks"].to_string()) {
        return true;
    }
    let Some(written) = (call.written_text)(file) else {
        // Where no file has Piton, a flag or a policy brings it, and any file could turn it off.
        return is_wired(&current) || !is_any_wired;
    };
    match parse(&written) {
        Some(after @ Value::Object(_)) => switches(&before) != switches(&after),
        _ => {
            is_wired(&current)
                || ["disableAllHooks", "PITON_", "piton@"].iter().any(|it| written.contains(it))
        }
    }
}

/// The settings, other than hooks, that decide whether and how Piton runs.
fn switches(settings: &Value) -> Value {
    let members = |key: &str, start: &str| {
        let mut members = settings[key].as_object().cloned().unwrap_or_default();
        members.retain(|name, _| name.starts_with(start));
        members
    };
    json!([
        settings["disableAllHooks"] == true,
        members("enabledPlugins", "piton"),
        members("extraKnownMarketplaces", "piton"),
        members("env", "PITON_"),
        // The plugin finds the binary by its name.
        settings["env"]["PATH"],
    ])
}
