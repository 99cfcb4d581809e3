//! The longer entries of the log. Each function returns at once while the log is off.

use piton_core::brief::{Brief, Material};
use piton_core::checks::{CheckOrigin, lasting_checks};
use piton_core::display::abridged;
use piton_core::prompt::Statement;
use piton_guard::Check;
use tracing::{Level, debug, enabled, info};

/// The log quotes this many characters of a text.
const MAX_QUOTE_LEN: usize = 200;

pub(super) fn quote(text: &str) -> String {
    abridged(text, MAX_QUOTE_LEN)
}

/// Why each statement of a prompt is pinned or not, and enforced or not.
pub(super) fn statements(statements: &[Statement]) {
    if !enabled!(Level::INFO) {
        return;
    }
    for Statement { item, for_project, .. } in statements {
        let checks = lasting_checks(item, &CheckOrigin::Prompt);
        let is_enforced = checks.iter().any(Check::stops);
        let why = if item.pasted {
            "it looks pasted"
        } else if *for_project {
            "it was declared a rule for the project"
        } else if item.triage.pinned && is_enforced {
            "the guard can enforce it"
        } else if item.triage.pinned {
            "the classifier takes it for a rule"
        } else if is_enforced {
            "it may be for this task only, though the guard enforces it"
        } else {
            "the classifier does not take it for a rule"
        };
        info!(
            id = %item.id,
            kind = %item.triage.kind.name(),
            score = %format_args!("{:.2}", item.triage.score),
            checks = ?Vec::from_iter(checks.iter().map(Check::to_string)),
            compiler = piton_guard::compile::explain(&item.context, &item.text).to_string(),
            text = quote(&item.text),
            "{}, as {why}",
            if item.triage.pinned { "pinned" } else { "not pinned" },
        );
    }
}

/// What became of each item that was on offer for a brief.
pub(super) fn offered(material: &Material, brief: Option<&Brief>) {
    if !enabled!(Level::DEBUG) {
        return;
    }
    for group in &material.groups {
        for item in group.entries.iter().map(|entry| &entry.item) {
            let fate = if material.withheld.contains(&item.id) {
                "withheld, as it was lifted"
            } else if brief.is_some_and(|brief| brief.text.contains(&item.text)) {
                "in the brief"
            } else {
                "left out of the brief"
            };
            debug!(id = %item.id, from = ?group.source, text = quote(&item.text), "{fate}");
        }
    }
}

/// That a brief goes out, and why.
pub(super) fn sent(brief: Option<&Brief>, why: &str) {
    if let Some(Brief { text, delivered, safety, .. }) = brief {
        info!(rules = ?delivered, bytes = text.len(), ?safety, "sent a brief, as {why}");
    }
}
