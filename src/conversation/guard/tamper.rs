//! Calls that would change Piton itself. Only the user lifts a rule, so the user is asked.

use std::collections::BTreeSet;

use piton_core::guard::{self, Breach, Call, Given, Placed, Surroundings};

use crate::claude::settings;
use crate::disk::{Disk, slashed};
use crate::environment::Environment;
use crate::project::{self, Project};

const COMMANDS: [&str; 9] = [
    "piton rules drop",
    "piton rules add --unenforced",
    "piton rules add --ask",
    "piton rules import",
    "piton guard off",
    "piton guard warn",
    "piton uninstall",
    // It would pass the agent's words off as a prompt.
    "piton hook",
    "cargo uninstall piton",
];

/// `keys` are the call's own, by which nearly every call is passed without any work.
pub(super) fn breach(
    call: &Call,
    keys: Option<&BTreeSet<String>>,
    disk: &Disk<'_>,
    project: &Project,
    env: &Environment,
) -> Option<Breach> {
    let may = |kind: &str| keys.is_none_or(|keys| keys.iter().any(|key| key.contains(kind)));
    let does = |kind: &str, what: &str| {
        let given: Given = format!("ask {kind} {what}").parse().ok()?;
        let is_possible = keys.is_none_or(|keys| keys.contains(&given.check().key()));
        is_possible.then(|| {
            guard::breach(call, Placed { check: given.check(), folder: disk.root() }, &[], disk)
        })?
    };
    let by_command = || COMMANDS.iter().find_map(|command| does("run", command));
    let by_write = || {
        let files = || settings::project_files(project).into_iter().chain(settings::user_file(env));
        let has_hooks = |file: &str| disk.text_of(file).is_some_and(|text| text.contains("piton"));
        let store = || {
            let name = env.data_dir.file_name()?.to_string_lossy().to_lowercase();
            may(&format!("write {name}")).then(|| {
                does("write", &format!("{}/ledger.db*", slashed(&project::resolve(&env.data_dir))))
            })?
        };
        store().or_else(|| {
            files().map(|file| slashed(&file)).find_map(|file| {
                let breach = may("write settings.").then(|| does("write", &file))??;
                let disables = call.text_written_to(&file, disk).is_some_and(|text| {
                    text.contains("disableAllHooks") || text.contains("PITON_")
                });
                // Where no file has the hooks, a plugin or a flag may bring them, and any could turn them off.
                (has_hooks(&file) || disables || !files().any(|other| has_hooks(&slashed(&other))))
                    .then_some(breach)
            })
        })
    };
    may("piton").then(by_command).flatten().or_else(by_write)
}
