//! Tests the conditions of a check that one operation can answer. Those of a duty are in `duty`.

use std::sync::Arc;

use fast_glob::glob_match;
use piton_text::Globs;

use super::operation::Operation;
use crate::call::ToolCall;
use crate::conditions::Conditions;
use crate::file_system::FileSystem;
use crate::path;
use crate::shell::ShellCommand;
use crate::text::{Revision, TextCondition};

pub(super) fn hold(
    when: &Conditions,
    operation: Operation<'_>,
    call: &ToolCall,
    fs: &dyn FileSystem,
) -> bool {
    let is_on = |branch: &dyn Fn() -> Option<String>| {
        when.branch.is_empty()
            || branch().is_some_and(|own| when.branch.iter().any(|glob| glob_match(glob, &own)))
    };
    let is_in_place = match operation {
        Operation::Command(command) => {
            works_in_scope(when, command, fs)
                && is_on(&|| command.branch.clone().or_else(|| fs.branch_in(&command.folder)))
        }
        Operation::File(file) => is_on(&|| fs.branch_in(file.path())),
        Operation::Tool(_) | Operation::Finish => is_on(&|| fs.branch_in(fs.root())),
    };
    is_in_place
        && when.text.iter().all(|condition| {
            text_of(condition, operation, call, fs).is_some_and(|text| condition.holds(&text))
        })
}

/// A line that the operation adds against the conditions. It is not masked.
pub(super) fn added_line(
    when: &Conditions,
    operation: Operation<'_>,
    call: &ToolCall,
    fs: &dyn FileSystem,
) -> Option<String> {
    when.text.iter().find_map(|it| it.added_line(&*text_of(it, operation, call, fs)?))
}

fn text_of(
    condition: &TextCondition,
    operation: Operation<'_>,
    call: &ToolCall,
    fs: &dyn FileSystem,
) -> Option<Arc<Revision>> {
    match operation {
        Operation::File(file) => file.revision(fs).cloned(),
        Operation::Command(command) => Some(Arc::new(condition.text_of(command))),
        Operation::Tool(_) => {
            let message = call.message.as_ref()?;
            Some(Arc::new(Revision::of_text(message.text.clone(), message.is_whole)))
        }
        Operation::Finish => None,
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
