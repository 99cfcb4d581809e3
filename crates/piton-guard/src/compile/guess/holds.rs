//! Work that waits for the user: "no edits until I approve".

use super::RuleText;
use crate::compile::CompiledStatement;

pub(super) fn guess(_rule: &RuleText<'_>, _compiled: &mut CompiledStatement) {}
