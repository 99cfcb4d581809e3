//! Tests the conditions of a check that one operation can answer. Those of a duty are in `duty`.

use fast_glob::glob_match;
use piton_text::Globs;

use super::operation::Operation;
use crate::conditions::Conditions;
use crate::file_system::FileSystem;
use crate::path;
use crate::shell::ShellCommand;

pub(super) fn hold(when: &Conditions, operation: Operation<'_>, fs: &dyn FileSystem) -> bool {
    let is_on = |branch: &dyn Fn() -> Option<String>| {
        when.branch.is_empty()
            || branch().is_some_and(|own| when.branch.iter().any(|glob| glob_match(glob, &own)))
    };
    match operation {
        Operation::Command(command) => {
            works_in_scope(when, command, fs)
                && is_on(&|| command.branch.clone().or_else(|| fs.branch_in(&command.folder)))
                && when.text.iter().all(|text| text.holds_for_command(command))
        }
        Operation::File(file) => {
            is_on(&|| fs.branch_in(file.path()))
                && when.text.iter().all(|text| text.holds_for_file(file, fs))
        }
        Operation::Tool(_) | Operation::Finish => {
            when.text.is_empty() && is_on(&|| fs.branch_in(fs.root()))
        }
    }
}

/// A check with conditions is about this project, so a commit in another repository breaks none.
fn works_in_scope(when: &Conditions, command: &ShellCommand, fs: &dyn FileSystem) -> bool {
    if when.is_empty() {
        return true;
    }
    let spellings = fs.spellings(&path::normalise(&command.folder), true);
    let Some(folder) = spellings.iter().find_map(|it| path::inside(it, fs.root())) else {
        return false;
    };
    // `web/**` matches only what is inside `web`.
    let inside = if folder.is_empty() { "_".to_owned() } else { format!("{folder}/_") };
    when.under.is_empty() || Globs::parse(&when.under.join("\n")).matcher().matches(&inside)
}
