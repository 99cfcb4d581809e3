//! Whether an operation touches something that a warning names.

use super::commands::arguments;
use super::naming::has_segment;
use super::operation::Operation;
use crate::file_system::FileSystem;
use crate::path;

pub(super) fn touches(operation: Operation<'_>, names: &[String], fs: &dyn FileSystem) -> bool {
    let is_named = |text: &str| names.iter().any(|name| has_segment(text, name));
    match operation {
        Operation::Command(command) => {
            !command.invocation.is_looking() && arguments(&command.invocation).any(is_named)
        }
        Operation::File(file) => {
            file.is_change()
                && is_named(path::inside(file.path(), fs.root()).unwrap_or(file.path()))
        }
        Operation::Tool(_) | Operation::Finish => false,
    }
}
