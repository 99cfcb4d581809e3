//! Holds a tool call against the rules in force.

mod reason;
mod tamper;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use piton_guard::{AnchoredCheck, CheckKeys, FileSystem, ToolCall, ToolInput, Verdict, Violation};
use piton_store::{BookId, GuardMode, Micros, Result, Rule, RuleState, StoredCheck, Waivers};
pub use reason::{Cause, Finding};
use tracing::{debug, info};

use super::related::CALL_BUDGET;
use super::update::Touch;
use super::{Conversation, Outcome};
use crate::disk::{self, Disk};
use crate::rulebook::{Rulebook, Source};

/// A call brings the agent the rules for this many of its paths. It is held against those for all.
const MAX_DELIVERED_PATHS: usize = 32;

/// A call, with what is needed to judge it.
struct Case<'a> {
    call: ToolCall,
    disk: Disk<'a>,
    /// The paths and folders that it works on, from the top of the project.
    names: Vec<String>,
    rulebook: Rulebook,
}

impl Conversation<'_> {
    /// Stops a call that breaks a rule. One that goes ahead brings the rules for its paths.
    pub fn tool_call(
        &self,
        tool: &str,
        input: ToolInput,
        cwd: &Path,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let case = self.case(tool, input, cwd)?;
        outcome.finding = self.judge(&case)?.filter(|finding| finding.mode != GuardMode::Off);
        if let Some(finding) = &outcome.finding {
            info!(tool, verdict = %finding.verdict_name(), reason = finding.reason(), "the call breaks a rule");
            self.ledger.log_stop(self.session.id, &finding.log_entry(tool, self.env.now))?;
            if finding.decision() == Some(Verdict::Deny) {
                return Ok(());
            }
        }
        let names = &case.names[..case.names.len().min(MAX_DELIVERED_PATHS)];
        for name in names {
            self.ledger.touch(self.reader(), name, self.env.now)?;
        }
        let opened = if self.host.loads_rule_files_at(tool) { names } else { &[] };
        let worked_on = case.call.worked_on();
        let is_worked_on = |name: &&String| {
            worked_on.iter().any(|path| case.disk.name_of(path) == Some(name.trim_end_matches('/')))
        };
        let worked_on = Vec::from_iter(names.iter().filter(is_worked_on).cloned());
        if self.update_from(
            &case.rulebook,
            &Touch { names, opened, worked_on: &worked_on },
            CALL_BUDGET,
            outcome,
        )? {
            self.relate_call(&case.call, names, &case.rulebook, outcome)?;
        }
        Ok(())
    }

    /// What would be found against a call, in any mode.
    pub fn check(&self, tool: &str, input: ToolInput, cwd: &Path) -> Result<Option<Finding>> {
        self.judge(&self.case(tool, input, cwd)?)
    }

    fn case(&self, tool: &str, input: ToolInput, cwd: &Path) -> Result<Case<'_>> {
        let disk = Disk::new(&self.project, self.env);
        let call = ToolCall::read(tool, input, &disk::slashed(cwd), &disk);
        let folders: BTreeSet<String> = call.folders().collect();
        let name_of = |path: &str| {
            let name = disk.name_of(path)?;
            let is_folder = folders.contains(path) || disk.is_folder(path);
            Some(if is_folder { format!("{name}/") } else { name.to_owned() })
        };
        let mut seen = HashSet::new();
        let paths = call.paths().chain(folders.iter().map(String::as_str));
        let names: Vec<String> =
            paths.filter(|&path| seen.insert(path)).filter_map(name_of).collect();
        let possible = call.possible_paths().filter(|&path| seen.insert(path)).filter_map(name_of);
        let searched: Vec<String> = names.iter().cloned().chain(possible).collect();
        Ok(Case { rulebook: self.rulebook(&searched)?, call, disk, names })
    }

    fn judge(&self, case: &Case<'_>) -> Result<Option<Finding>> {
        let keys = case.call.keys(&case.disk);
        let books: Vec<BookId> =
            case.rulebook.sources.iter().map(|source| source.book.id).collect();
        let mut bans = self.ledger.checks(&books, &keys)?;
        for (rule, check) in self.session.turn.bans() {
            // The statement is in the session's book, unless it was saved for the project before.
            let stored = case.rulebook.sources.iter().filter(|source| !source.is_file());
            bans.extend(stored.map(|source| StoredCheck {
                book: source.book.id,
                rule,
                check: check.clone(),
            }));
        }
        let suspects: Vec<(&Source, &StoredCheck)> = bans
            .iter()
            .filter(|filed| filed.check.stops())
            .filter_map(|filed| Some((case.source_for(filed)?, filed)))
            .filter(|(source, filed)| {
                piton_guard::find_violation(
                    &case.call,
                    AnchoredCheck { check: &filed.check, folder: &self.folder_of(source, case) },
                    &[],
                    &case.disk,
                )
                .is_some()
            })
            .collect();

        debug!(concerned = bans.len(), broken = suspects.len(), "held the call against the checks");
        let found = if suspects.is_empty() { None } else { self.gravest(case, &books, &suspects)? };
        let found = found.or_else(|| {
            Some((
                tamper::breach(&case.call, &keys, &case.disk, &self.project, self.env)?,
                Cause::Tampering,
            ))
        });
        found
            .map(|(breach, cause)| {
                let can_ask = self.host.capabilities().can_ask_user;
                Ok(Finding { breach, cause, mode: self.ledger.mode(&self.project.id)?, can_ask })
            })
            .transpose()
    }

    /// Of the checks that a call breaks, the strictest whose rule is in force and was not set
    /// aside.
    fn gravest(
        &self,
        case: &Case<'_>,
        books: &[BookId],
        suspects: &[(&Source, &StoredCheck)],
    ) -> Result<Option<(Violation, Cause)>> {
        let waivers = self.ledger.waivers(&self.session)?;
        let mut permits = Vec::new();
        for filed in self.ledger.checks(books, &CheckKeys::of_permits())? {
            let Some(source) = case.source_for(&filed) else { continue };
            permits
                .extend(self.in_force(source, &filed, &waivers)?.map(|rule| (filed.check, rule)));
        }
        let launch_dir = self.launch_folder(case);
        let agreed = if self.session.turn.agrees {
            self.ledger.last_stopped_before(self.session.id, self.session.turn_at)?
        } else {
            None
        };

        let mut gravest: Option<(Violation, Cause)> = None;
        for &(source, filed) in suspects {
            let Some(rule) = self.in_force(source, filed, &waivers)? else {
                info!(id = %filed.rule, check = %filed.check, "passed over a rule that is not in force");
                continue;
            };
            // A file's rule counts as older than anything said, since it may be read only now.
            let is_before = |at, position| {
                source.is_file() || (rule.said_at, rule.item.position) < (at, position)
            };
            let lasting = permits.iter().filter(|(permit, said)| {
                is_before(said.said_at, said.item.position)
                    && permit.outlasts_turn_for(&filed.check)
            });
            let turn = &self.session.turn;
            let for_turn = if is_before(self.session.turn_at, 0) { &turn.permits[..] } else { &[] };
            let later = turn.later_permits().filter(|&(at, _)| is_before(at, 0));
            let granted: Vec<AnchoredCheck<'_>> = lasting
                .map(|(permit, _)| permit)
                .chain(for_turn)
                .chain(later.map(|(_, permit)| permit))
                .map(|check| AnchoredCheck { check, folder: &launch_dir })
                .collect();
            let placed =
                AnchoredCheck { check: &filed.check, folder: &self.folder_of(source, case) };
            let Some(mut breach) =
                piton_guard::find_violation(&case.call, placed, &granted, &case.disk)
            else {
                info!(id = %filed.rule, check = %filed.check, "passed over a rule, as the user permitted this");
                continue;
            };
            // "Yes, go ahead" answers a question, but may not mean to break a ban.
            let said_at = if source.is_file() { Micros::MIN } else { rule.said_at };
            let is_agreed = agreed == Some(rule.item.id)
                || turn.has_agreed_to(rule.item.id)
                || turn.is_answered_by_plan(&filed.check, said_at);
            match breach.verdict {
                Verdict::Ask if is_agreed => continue,
                Verdict::Deny if is_agreed => breach.verdict = Verdict::Ask,
                _ => {}
            }
            if gravest.as_ref().is_none_or(|(known, _)| known.verdict < breach.verdict) {
                let is_for_turn = self.session.turn.bans().any(|(_, check)| *check == filed.check);
                gravest = Some((breach, Cause::of_rule(source, rule, &filed.check, is_for_turn)));
            }
        }
        Ok(gravest)
    }

    fn in_force(
        &self,
        source: &Source,
        filed: &StoredCheck,
        waivers: &Waivers,
    ) -> Result<Option<Rule>> {
        let rule = self.ledger.rules_with_id(&source.book, &(filed.rule..=filed.rule))?.pop();
        Ok(rule.filter(|rule| rule.state == RuleState::Active && !source.is_waived(rule, waivers)))
    }

    /// Where the paths in a book's rules start from.
    fn folder_of(&self, source: &Source, case: &Case<'_>) -> String {
        if source.is_chat() {
            self.launch_folder(case)
        } else {
            format!("{}/{}", case.disk.root(), source.scope.folder)
        }
    }

    fn launch_folder(&self, case: &Case<'_>) -> String {
        format!("{}/{}", case.disk.root(), self.session.location.launch_dir)
    }
}

impl Case<'_> {
    /// The book of a check, if its scope takes in this call. A rule that names a path says itself
    /// where it applies.
    fn source_for(&self, filed: &StoredCheck) -> Option<&Source> {
        let is_in_scope = |source: &Source| {
            source.scope.is_standing()
                || source.scope.covers_any(&self.names)
                || (filed.check.names_path() && source.scope.is_delivered())
        };
        self.rulebook
            .sources
            .iter()
            .find(|source| source.book.id == filed.book && is_in_scope(source))
    }
}
