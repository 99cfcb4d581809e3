//! Text that code must not gain: "no `console.log`".

use super::RuleText;
use crate::compile::CompiledStatement;

pub(super) fn guess(_rule: &RuleText<'_>, _compiled: &mut CompiledStatement) {}
