//! Calls that would change Piton itself. Only the user lifts a rule, so the user is asked.

use piton_guard::{AnchoredCheck, CheckKeys, ExplicitCheck, FileSystem, ToolCall, Violation};
use piton_hosts::HOSTS;
use piton_hosts::settings::PendingCall;

use crate::Environment;
use crate::disk::{Disk, slashed};
use crate::project::{self, Project};

const COMMANDS: [&str; 16] = [
    "piton rules confirm",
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
        if !keys.may_run("piton") && !keys.may_run("cargo uninstall") {
            return None;
        }
        COMMANDS.iter().find_map(|command| does("run", command))
    };
    let by_store = || {
        if !keys.may_write(&env.data_dir.file_name()?.to_string_lossy()) {
            return None;
        }
        does("write", &format!("{}/ledger.db*", slashed(&project::resolve(&env.data_dir))))
    };
    let by_settings = || {
        let pending = PendingCall {
            env: &env.user,
            worktree: &project.worktree,
            may_write: &|name| keys.may_write(name),
            current_text: &|file| disk.text_of(&slashed(file)),
            written_text: &|file| call.text_written_to(&slashed(file), disk),
        };
        let mut files = HOSTS.iter().flat_map(|host| host.settings().protected_files(&pending));
        files.find_map(|file| does("write", &slashed(&file)))
    };
    by_command().or_else(by_store).or_else(by_settings)
}
