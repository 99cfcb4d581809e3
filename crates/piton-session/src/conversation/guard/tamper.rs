//! Calls that would change Piton itself. Only the user lifts a rule, so the user is asked.

use piton_guard::{AnchoredCheck, CheckKeys, ExplicitCheck, FileSystem, ToolCall, Violation};
use piton_hosts::claude::settings;

use crate::Environment;
use crate::disk::{Disk, slashed};
use crate::project::{self, Project};

const COMMANDS: [&str; 15] = [
    "piton rules drop",
    "piton rules add --unenforced",
    "piton rules add --ask",
    "piton rules import",
    "piton rules add --team",
    "piton rules keep --team",
    "piton sync --archive",
    "piton serve --share-history",
    "piton guard off",
    "piton guard warn",
    "piton uninstall",
    "piton forget",
    "piton gc",
    // It would pass the agent's words off as a prompt.
    "piton hook",
    "cargo uninstall piton",
];

/// `keys` are the call's own, by which nearly every call is passed without any work.
pub(super) fn breach(
    call: &ToolCall,
    keys: &CheckKeys,
    disk: &Disk<'_>,
    project: &Project,
    env: &Environment,
) -> Option<Violation> {
    let does = |kind: &str, what: &str| {
        let given: ExplicitCheck = format!("ask {kind} {what}").parse().ok()?;
        piton_guard::find_violation(
            call,
            AnchoredCheck { check: given.check(), folder: disk.root() },
            &[],
            disk,
        )
    };
    let by_command = || {
        let may = keys.may_run("piton") || keys.may_run("cargo uninstall");
        COMMANDS.iter().filter(|_| may).find_map(|command| does("run", command))
    };
    let by_store = || {
        keys.may_write(&env.data_dir.file_name()?.to_string_lossy()).then_some(())?;
        does("write", &format!("{}/ledger.db*", slashed(&project::resolve(&env.data_dir))))
    };
    let by_settings = || {
        ["settings.json", "settings.local.json", ".claude"]
            .iter()
            .any(|name| keys.may_write(name))
            .then_some(())?;
        let files = settings::project_files(&project.worktree)
            .into_iter()
            .chain(settings::user_file(&env.user));
        let files: Vec<String> = files.map(|file| slashed(&file)).collect();
        let has_hooks =
            |file: &String| disk.text_of(file).is_some_and(|text| text.contains("piton"));
        let disables = |text: String| text.contains("disableAllHooks") || text.contains("PITON_");
        // Where no file has the hooks, a plugin or a flag brings them, and any file could turn them
        // off.
        let matters = |file: &String| {
            has_hooks(file)
                || call.text_written_to(file, disk).is_some_and(disables)
                || !files.iter().any(has_hooks)
        };
        files.iter().find_map(|file| does("write", file).filter(|_| matters(file)))
    };
    let by_codex = || {
        let name =
            ["hooks.json", "config.toml", ".codex"].into_iter().find(|it| keys.may_write(it));
        let folder = slashed(&name.and_then(|_| piton_hosts::codex::user_dir(&env.user))?);
        disk.text_of(&format!("{folder}/hooks.json")).filter(|text| text.contains("piton"))?;
        ["hooks.json", "config.toml"].iter().find_map(|it| does("write", &format!("{folder}/{it}")))
    };
    by_command().or_else(by_store).or_else(by_settings).or_else(by_codex)
}
