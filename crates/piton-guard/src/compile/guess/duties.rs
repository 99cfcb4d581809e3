//! A step before an action or before finishing: "run the tests before you commit".

use super::RuleText;
use crate::compile::CompiledStatement;

pub(super) fn guess(_rule: &RuleText<'_>, _compiled: &mut CompiledStatement) {}
