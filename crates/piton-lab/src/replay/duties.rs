//! Tells when a duty was met. The guard itself reports only a step that is missing.

use piton_guard::{
    AnchoredCheck, Check, FileSystem, History, ToolCall, find_skipped_step, find_violation,
};
use piton_store::Micros;

/// A time at which a duty's trigger came after a change that calls for its step.
pub(super) struct Occasion {
    /// `None` if the duty holds without a change.
    pub changed_at: Option<Micros>,
    pub is_met: bool,
}

pub(super) fn is_triggered(duty: &Check, call: &ToolCall, fs: &dyn FileSystem) -> bool {
    find_violation(call, AnchoredCheck { check: duty, folder: fs.root() }, &[], fs).is_some()
}

/// For a call that triggers the duty. `past` is the session's steps so far, and the call's time.
pub(super) fn occasion(
    duty: &Check,
    call: &ToolCall,
    past: (&History, Micros),
    fs: &dyn FileSystem,
) -> Option<Occasion> {
    let skipped = |check| {
        find_skipped_step(call, AnchoredCheck { check, folder: fs.root() }, past, &|_| true, fs)
    };
    // No step meets a duty that needs none, so only its change decides.
    let mut never_met = duty.clone();
    never_met.when.needs.clear();
    let changed_at = skipped(&never_met)?.change.map(|(_, at)| at);
    Some(Occasion { changed_at, is_met: skipped(duty).is_none() })
}
