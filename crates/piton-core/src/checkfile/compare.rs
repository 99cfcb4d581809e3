//! Tells whether a change to the file weakens its checks.

use std::collections::HashSet;

use piton_guard::{Access, Check, Conditions, Paths, Target};

use super::quotation::{Passages, normalise};
use super::{CheckFile, Effect, WrittenCheck};

/// The checks of `old` that `new` removes or may narrow. Any change to a check for which
/// `is_firm` holds weakens it, since the changed check is not confirmed.
pub fn weakened<'a>(
    old: &'a CheckFile,
    new: &CheckFile,
    is_firm: impl Fn(&WrittenCheck) -> bool,
) -> Vec<&'a WrittenCheck> {
    let [old_rules, new_rules] =
        [old, new].map(|file| Passages::of(file.rules.iter().map(|rule| &rule.item)));
    let loses_rule = |check: &WrittenCheck| {
        !old_rules.find(&check.quotation).is_empty() && new_rules.find(&check.quotation).is_empty()
    };
    let unchanged: HashSet<_> = new.checks.iter().map(|check| check.id).collect();
    let stands = |check: &WrittenCheck| {
        unchanged.contains(&check.id) || (!is_firm(check) && is_covered(check, new))
    };
    let checks = old.checks.iter().filter(|check| check.effect != Effect::Ignore);
    checks.filter(|check| loses_rule(check) || !stands(check)).collect()
}

/// True if checks of the same rule in `new` surely fire wherever `old` does, and no less firmly.
fn is_covered(old: &WrittenCheck, new: &CheckFile) -> bool {
    let quotation = normalise(&old.quotation);
    let is_heir =
        |it: &&WrittenCheck| it.effect >= old.effect && normalise(&it.quotation) == quotation;
    let heirs = Vec::from_iter(new.checks.iter().filter(is_heir).flat_map(|it| &it.checks));
    old.checks.iter().all(|old| heirs.iter().any(|new| covers(new, old)))
}

fn covers(new: &Check, old: &Check) -> bool {
    let Conditions { needs, changed, text, under, branch, .. } = &new.when;
    let was = &old.when;
    let all_within = |narrow: &[Target], wide: &[Target]| {
        !narrow.is_empty() && narrow.iter().all(|it| wide.iter().any(|wide| is_within(it, wide)))
    };
    // With no `changed`, a step that was taken once is never due again.
    let is_due_as_often = match (changed.is_empty(), was.changed.is_empty()) {
        (true, true) => true,
        (true, false) => needs.is_empty(),
        (false, _) => all_within(&was.changed, changed),
    };
    is_within(&old.target, &new.target)
        && (needs.is_empty() || all_within(needs, &was.needs))
        && is_due_as_often
        && text.iter().all(|condition| was.text.contains(condition))
        && (under == &["**"] || are_globs_within(&was.under, under))
        && (branch.is_empty() || (!was.branch.is_empty() && are_globs_within(&was.branch, branch)))
}

fn is_within(narrow: &Target, wide: &Target) -> bool {
    match (narrow, wide) {
        (Target::Files(access, Paths::Globs(narrow)), Target::Files(other, Paths::Globs(wide))) => {
            (access == other || (*other == Access::Write && *access != Access::Read))
                && are_globs_within(narrow, wide)
        }
        (Target::Command(narrow), Target::Command(wide)) => narrow.starts_with(wide),
        _ => narrow == wide,
    }
}

/// True if `wide` is `narrow` with globs added or exclusions taken away.
fn are_globs_within(narrow: &[String], wide: &[String]) -> bool {
    let excludes = |glob: &&String| glob.starts_with('!');
    let has_all = narrow.iter().all(|glob| excludes(&glob) || wide.contains(glob));
    let adds_no_exclusion = wide.iter().filter(excludes).all(|glob| narrow.contains(glob));
    // An exclusion applies to the globs before it.
    let keeps_order = || {
        let kept = narrow.iter().filter(|glob| wide.contains(glob));
        kept.eq(wide.iter().filter(|glob| narrow.contains(glob)))
    };
    has_all && adds_no_exclusion && (!wide.iter().any(|glob| excludes(&glob)) || keeps_order())
}
