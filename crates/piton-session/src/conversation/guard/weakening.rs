//! Calls that would weaken the checks in `.piton/rules.toml`. Only the user may do that.

use piton_core::checkfile::{self, CheckFile, Effect, WrittenCheck};
use piton_core::display::abridged;
use piton_guard::{
    Access, AnchoredCheck, Check, CheckKeys, FileSystem, Paths, Policy, Step, Target, Violation,
};
use piton_store::{Result, RuleMark, Waivers};

use super::case::Case;
use crate::conversation::Conversation;
use crate::disk::slashed;
use crate::rulebook::written;

const MAX_QUOTE_LEN: usize = 100;

impl Conversation<'_> {
    /// A session may revise its own drafts, so this guards the checks that are older than the
    /// session or confirmed. `keys` are the call's own.
    pub(super) fn weakening(&self, case: &Case<'_>, keys: &CheckKeys) -> Result<Option<Violation>> {
        let Some(source) = case.rulebook.check_file() else { return Ok(None) };
        // The file may be a link, and its target is then among its other names.
        let names = [&source.name].into_iter().chain(&source.other_names);
        let mut changes = names
            .filter(|name| name.split(['/', '\\']).any(|part| keys.may_write(part)))
            .filter_map(|name| change_to(&slashed(&self.project.worktree.join(name)), case));
        let Some((violation, new_text)) = changes.next() else { return Ok(None) };
        let forgotten = self.ledger.forgotten().texts(Some(&self.project.id))?;
        let Ok(old) = written::read(&self.project, &*forgotten) else { return Ok(None) };
        let new = new_text.as_ref().map(|text| checkfile::parse(text, &*forgotten));

        let mut confirmed = Vec::new();
        for check in &old.checks {
            if self.ledger.rule_mark(&self.project.id, check.id)? == Some(RuleMark::Confirmed) {
                confirmed.push(check.id);
            }
        }
        let is_firm = |it: &WrittenCheck| it.effect > Effect::Pause && confirmed.contains(&it.id);
        let mut guarded = Vec::new();
        for check in
            checkfile::weakened(&old, new.as_ref().unwrap_or(&CheckFile::default()), is_firm)
        {
            let known_since = self.ledger.check_known_since(&self.project.id, check.id)?;
            let is_older = known_since.is_some_and(|at| at <= self.session.started_at);
            if is_older || confirmed.contains(&check.id) {
                guarded.push(check);
            }
        }
        // Nothing is lost with a check that has lapsed.
        while let Some(first) = guarded.first() {
            let entry = self.ledger.check_entry(source.book.id, first.id)?;
            let quoted = entry.map(|entry| self.quoted_rule(case, &entry, &Waivers::default()));
            if quoted.transpose()?.flatten().is_some_and(|quoted| quoted.is_in_force) {
                let operation = deed(&violation, &guarded, new.is_some());
                return Ok(Some(Violation { operation, is_sure: true, ..violation }));
            }
            guarded.remove(0);
        }
        Ok(None)
    }
}

/// How the call changes the file, with its new text if the call shows all of it.
fn change_to(
    path: &str,
    Case { call, disk, .. }: &Case<'_>,
) -> Option<(Violation, Option<String>)> {
    let does = |access| {
        let check = Check::new(Policy::Ask, Target::Files(access, Paths::Pattern(path.to_owned())));
        let placed = AnchoredCheck { check: &check, folder: disk.root() };
        piton_guard::find_violation(call, placed, &[], disk)
    };
    // A formatter or `git restore .` reaches every file, and is not about this one.
    let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
    let is_named = call.paths().chain(call.possible_paths()).any(|it| it == path || it == folder);
    if let Some(removal) = does(Access::Delete).filter(|it| it.is_sure || is_named) {
        return Some((removal, None));
    }
    let violation = does(Access::Write).filter(|_| is_named)?;
    let is_write =
        |step: &Step| matches!(step, Step::Write(name) if disk.name_of(path) == Some(name));
    let is_only_write = call.steps(false, disk).iter().filter(|step| is_write(step)).count() == 1;
    // What a command appends may be unknown, and then shows as no change.
    let is_shown = |text: &String| {
        let is_same = |old: String| old.replace("\r\n", "\n") == *text;
        call.programs().next().is_none() || !disk.text_of(path).is_some_and(is_same)
    };
    let text = call.text_written_to(path, disk).filter(|text| is_only_write && is_shown(text));
    // The guard puts this character for what only running a command would tell.
    Some((violation, text.filter(|text| !text.contains('\u{fffc}'))))
}

/// Completes "it would …".
fn deed(violation: &Violation, checks: &[&WrittenCheck], is_known: bool) -> String {
    let WrittenCheck { line, quotation, .. } = checks[0];
    let more = match checks.len() - 1 {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let quote = abridged(quotation, MAX_QUOTE_LEN);
    let named = format!("the check for \"{quote}\" ({}, line {line}){more}", checkfile::PATH);
    if is_known {
        format!("weaken or remove {named}")
    } else {
        format!("{}, which may weaken or remove {named}", violation.operation)
    }
}
