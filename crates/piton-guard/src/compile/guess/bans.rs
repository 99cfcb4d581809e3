//! Bans in loose words: "no destructive git commands, ever".

use super::RuleText;
use crate::compile::CompiledStatement;

pub(super) fn guess(_rule: &RuleText<'_>, _compiled: &mut CompiledStatement) {}
