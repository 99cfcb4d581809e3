//! The settings by which an organisation manages Claude Code. They override the user's.

use std::fs;
use std::path::PathBuf;

use crate::UserEnvironment;

const FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};
/// Replaces [`FOLDER`], for tests. Claude Code has the name too, but its releases ignore it.
const FOLDER_VARIABLE: &str = "CLAUDE_CODE_MANAGED_SETTINGS_PATH";

/// The managed settings files on this machine. A later one overrides an earlier one.
///
/// Policies from a server, a macOS profile or the Windows registry are not files of this kind.
pub fn files(env: &UserEnvironment) -> Vec<PathBuf> {
    let folder = env.folder(FOLDER_VARIABLE).unwrap_or(FOLDER.into());
    let entries = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut files = Vec::from_iter(visible.map(|entry| entry.path()));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files.retain(|file| file.extension().is_some_and(|it| it == "json") && file.is_file());
    files
}
