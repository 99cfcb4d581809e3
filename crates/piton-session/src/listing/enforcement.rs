//! What a rule's checks really do in a project: after confirming, going quiet, and the entries of
//! `.piton/rules.toml`.

use std::collections::{HashMap, HashSet};

use piton_core::Id;
use piton_core::checkfile::{self, Effect};
use piton_core::checks::CheckOrigin;
use piton_guard::compile::{self, Explanation};
use piton_guard::{Check, CheckKeys, Target};
use piton_store::{Ledger, Result, RuleMark, RuleOrigin};

use super::{Listing, RuleReach};
use crate::rulebook::Rulebook;
use crate::rulebook::written::WrittenEntry;

/// An entry of `.piton/rules.toml` with its checks.
#[derive(Clone, Debug)]
pub struct Written {
    pub placed: WrittenEntry,
    checks: Vec<Check>,
}

impl Written {
    /// Every entry, by line.
    pub fn all(ledger: &Ledger, rulebook: &Rulebook) -> Result<Vec<Self>> {
        let Some(file) = rulebook.check_file() else { return Ok(Vec::new()) };
        let mut checks: HashMap<Id, Vec<Check>> = HashMap::new();
        for filed in ledger.checks(&[file.book.id], &CheckKeys::all())? {
            let own = checks.entry(filed.rule).or_default();
            if !own.contains(&filed.check) {
                own.push(filed.check);
            }
        }
        let with_checks = |placed: WrittenEntry| Self {
            checks: checks.remove(&placed.entry.id).unwrap_or_default(),
            placed,
        };
        Ok(rulebook.written_entries(ledger)?.into_iter().map(with_checks).collect())
    }

    pub fn id(&self) -> Id {
        self.placed.entry.id
    }

    /// The rule that it quotes, unless it has lapsed.
    pub fn rule_id(&self) -> Option<Id> {
        self.placed.quoted.as_ref().map(|quoted| quoted.rule.item.id)
    }

    pub fn is_confirmed(&self) -> bool {
        self.placed.mark == Some(RuleMark::Confirmed)
    }

    pub fn is_quiet(&self) -> bool {
        matches!(self.placed.mark, Some(RuleMark::Quiet(_)))
    }

    /// True if confirming it would do more than keep it from going quiet.
    pub fn awaits_confirming(&self) -> bool {
        let is_in_force = self.placed.quoted.as_ref().is_some_and(|quoted| quoted.is_in_force);
        is_in_force && !self.is_confirmed() && self.placed.entry.effect != Effect::Pause
    }

    /// What it does with a mark, such as "stops running `k6 run` or running `just load*`".
    pub fn effect_with(&self, mark: Option<RuleMark>) -> String {
        let is_confirmed = mark == Some(RuleMark::Confirmed);
        let Some(first) = self.checks.first() else {
            return if is_confirmed { "switches off Piton's guesses" } else { "does nothing yet" }
                .into();
        };
        let is_guess = !is_confirmed || self.placed.entry.effect == Effect::Pause;
        let one = describe(
            &Check { is_guess, ..first.clone() },
            matches!(mark, Some(RuleMark::Quiet(_))),
        );
        let targets = Vec::from_iter(self.checks.iter().map(|check| check.target.to_string()));
        one.replacen(&targets[0], &targets.join(" or "), 1)
    }

    /// What it does now, where it is, and what confirming would change.
    fn describe(&self) -> String {
        let (id, line) = (self.id(), self.placed.entry.line);
        let next = match self.placed.entry.effect {
            _ if self.is_confirmed() => "",
            Effect::Pause => "",
            Effect::Ignore => "; switches off Piton's guesses once confirmed",
            Effect::Ask => "; asks once confirmed",
            Effect::Deny => "; firm once confirmed",
        };
        format!("{} [{id}, {}:{line}{next}]", self.effect_with(self.placed.mark), checkfile::PATH)
    }
}

fn describe(check: &Check, is_quiet: bool) -> String {
    // The end of a turn is held only once, however firm the rule.
    let shown =
        Check { is_guess: check.is_guess || check.target == Target::Finish, ..check.clone() };
    if is_quiet && check.is_guess { format!("quiet: no longer {shown}") } else { shown.to_string() }
}

/// Gives listings their marks and written checks, and takes away the guesses that those replace.
pub fn apply(ledger: &Ledger, rulebook: &Rulebook, listings: &mut [Listing]) -> Result<()> {
    let (mut by_rule, mut replaced) = (HashMap::<_, Vec<Written>>::new(), HashSet::<Id>::new());
    for written in Written::all(ledger, rulebook)? {
        replaced.extend(&written.placed.replaces);
        by_rule.entry(written.rule_id()).or_default().push(written);
    }
    apply_marks(ledger, &rulebook.project, listings)?;
    for listing in listings {
        let id = listing.rule.item.id;
        if listing.reach != RuleReach::Session {
            listing.written = by_rule.get(&Some(id)).cloned().unwrap_or_default();
        }
        let is_projects_file = listing.is_followed && listing.reach == RuleReach::Project;
        if is_projects_file && replaced.contains(&id) && listing.mark != Some(RuleMark::Confirmed) {
            listing.checks.retain(|check| !check.is_guess);
        }
    }
    Ok(())
}

/// The part of [`apply`] that needs no rule files.
pub fn apply_marks(ledger: &Ledger, project: &str, listings: &mut [Listing]) -> Result<()> {
    for listing in listings.iter_mut().filter(|listing| !listing.checks.is_empty()) {
        // Saying or saving a rule again wakes it.
        let is_current = |mark: &RuleMark| match *mark {
            RuleMark::Quiet(at) => listing.is_followed || at > listing.rule.said_at,
            RuleMark::Confirmed => true,
        };
        listing.mark = ledger.rule_mark(project, listing.rule.item.id)?.filter(is_current);
    }
    Ok(())
}

impl Listing {
    /// True if it has a check that is not quiet.
    pub fn is_enforced(&self) -> bool {
        let is_quiet = matches!(self.mark, Some(RuleMark::Quiet(_)));
        self.is_active()
            && (self.checks.iter().any(|check| !(is_quiet && check.is_guess))
                || self.written.iter().any(|it| !it.checks.is_empty() && !it.is_quiet()))
    }

    /// True if any of its checks has gone quiet.
    pub fn is_quiet(&self) -> bool {
        (matches!(self.mark, Some(RuleMark::Quiet(_))) && self.has_guesses())
            || self.written.iter().any(Written::is_quiet)
    }

    /// True if some of its own checks only pause until confirmed. Those of a rule from chat do so
    /// in later sessions.
    pub fn has_guesses(&self) -> bool {
        self.checks.iter().any(|check| check.is_guess || self.reach == RuleReach::Session)
    }

    /// What each of the checks that Piton made from its words or flags does.
    pub fn own_effects(&self) -> Vec<String> {
        let is_quiet = matches!(self.mark, Some(RuleMark::Quiet(_)));
        let effect = |check: &Check| {
            let is_guess = check.is_guess && self.mark != Some(RuleMark::Confirmed);
            let text = describe(&Check { is_guess, ..check.clone() }, is_quiet);
            let is_quiet_later = is_quiet && !is_guess && self.reach == RuleReach::Session;
            if is_quiet_later { format!("{text}, but is quiet in later sessions") } else { text }
        };
        self.checks.iter().map(effect).collect()
    }

    pub fn written_effects(&self) -> Vec<String> {
        self.written.iter().map(Written::describe).collect()
    }

    /// A line for its own checks and one for each written one. Empty unless it is active.
    pub fn enforcement(&self) -> Vec<String> {
        let own = Some(self.own_effects().join("; ")).filter(|own| !own.is_empty());
        own.into_iter().chain(self.written_effects()).filter(|_| self.is_active()).collect()
    }

    /// Why an active rule has no check, if it is pinned or looks like a ban.
    pub fn why_not_enforced(&self) -> Option<String> {
        let rule = &self.rule;
        if !self.is_active() || rule.item.pasted || !self.enforcement().is_empty() {
            return None;
        }
        let reason = match &rule.basis {
            _ if rule.origin == RuleOrigin::Agent => "the agent recorded it".to_owned(),
            CheckOrigin::Explicit(_) => "it was saved with no check".to_owned(),
            _ if !self.is_used => "its file is not used".to_owned(),
            _ => match compile::explain(&rule.item.context, &rule.item.text) {
                Explanation::Matched(_) => "its words give no lasting check".to_owned(),
                Explanation::NoFrame => Explanation::NoFrame.to_string(),
                reason => return Some(reason.to_string()),
            },
        };
        if rule.item.triage.pinned { Some(reason) } else { None }
    }
}

/// "3 checks, 1 of them waiting for `piton rules confirm`"
pub fn summary(entries: &[Written]) -> String {
    let checks = piton_core::display::counted(entries.len(), "check");
    match entries.iter().filter(|entry| entry.awaits_confirming()).count() {
        0 => checks,
        waiting => format!("{checks}, {waiting} waiting for `piton rules confirm`"),
    }
}
