//! Text that a commit or pull request must or must not have: "no co-author trailers".

use super::RuleText;
use crate::compile::CompiledStatement;

pub(super) fn guess(_rule: &RuleText<'_>, _compiled: &mut CompiledStatement) {}
