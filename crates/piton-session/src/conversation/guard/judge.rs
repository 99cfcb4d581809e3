//! Finds the rules that a call breaks, and how firmly each of them holds.

use piton_core::checkfile::Effect;
use piton_guard::{AnchoredCheck, Check, CheckKeys, SkippedStep, Verdict, Violation};
use piton_store::{
    BookId, CheckEntry, Micros, Result, Rule, RuleMark, RuleOrigin, RuleState, StoredCheck, Waivers,
};
use tracing::{debug, info};

use super::case::Case;
use super::{Breach, BrokenRule, Finding, tamper};
use crate::conversation::Conversation;
use crate::rulebook::Source;
use crate::time;

/// What the user has said that can set a rule aside.
struct Leeway {
    waivers: Waivers,
    /// The lasting permits, each with the statement that gives it.
    permits: Vec<(Check, Rule)>,
    /// The rule that stopped a call in the last turn, if this one began with a "yes".
    agreed: Option<piton_core::Id>,
}

impl Conversation<'_> {
    pub(super) fn judge(&self, case: &Case<'_>) -> Result<Option<Finding>> {
        let keys = case.call.keys(&case.disk);
        let books = Vec::from_iter(case.rulebook.sources.iter().map(|source| source.book.id));
        let earlier_books = self.ledger.standing_books(&self.session)?;
        let mut bans = self.ledger.checks(&[&books[..], &earlier_books].concat(), &keys)?;
        bans.extend(self.bans_of_turn(case));
        let concerned = bans.len();
        bans.retain(|filed| {
            let folder = match case.source_for(filed) {
                Some(source) => self.folder_of(source, case),
                None if earlier_books.contains(&filed.book) => self.launch_folder(case),
                None => return false,
            };
            let placed = AnchoredCheck { check: &filed.check, folder: &folder };
            filed.check.stops()
                && piton_guard::find_violation(&case.call, placed, &[], &case.disk).is_some()
        });
        debug!(concerned, broken = bans.len(), "held the call against the checks");

        let mut breaches =
            if bans.is_empty() { Vec::new() } else { self.breaches(case, &books, bans)? };
        let tampering = tamper::breach(&case.call, &keys, &case.disk, &self.project, self.env);
        breaches.extend(self.weakening(case, &keys)?.or(tampering).map(Breach::by_tampering));
        if breaches.is_empty() {
            return Ok(None);
        }
        let (mode, can_ask) =
            (self.ledger.mode(&self.project.id)?, self.host.capabilities().can_ask_user);
        Ok(Finding::of(breaches, case.call.is_finish(), mode, can_ask))
    }

    fn bans_of_turn(&self, case: &Case<'_>) -> Vec<StoredCheck> {
        let mut bans = Vec::new();
        for (rule, check) in self.session.turn.bans() {
            // The statement is in the session's book, unless it was saved for the project before.
            for source in case.rulebook.sources.iter().filter(|source| !source.is_file()) {
                bans.push(StoredCheck { book: source.book.id, rule, check: check.clone() });
            }
        }
        bans
    }

    /// Of the checks that a call matches, those whose rule is in force and was not set aside.
    fn breaches(
        &self,
        case: &Case<'_>,
        books: &[BookId],
        suspects: Vec<StoredCheck>,
    ) -> Result<Vec<Breach>> {
        let leeway = self.leeway(case, books)?;
        let has_earlier = suspects.iter().any(|filed| !books.contains(&filed.book));
        let remembered = if has_earlier { self.remembered_with_sources()? } else { Vec::new() };
        let mut breaches = Vec::new();
        for filed in suspects {
            if let Some(file) = case.rulebook.check_file().filter(|it| it.book.id == filed.book)
                && let Some(entry) = self.ledger.check_entry(filed.book, filed.rule)?
            {
                let broken = self.broken_by_entry(case, &entry, filed, &leeway)?;
                if let Some(broken) = broken {
                    breaches.extend(self.breach_of(case, file, broken, &leeway)?);
                }
                continue;
            }
            let found = match case.source_for(&filed) {
                Some(source) => {
                    self.in_force(source, &filed, &leeway.waivers)?.map(|it| (source, it))
                }
                None => remembered
                    .iter()
                    .find(|(source, rule)| {
                        source.book.id == filed.book && rule.item.id == filed.rule
                    })
                    .map(|(source, rule)| (source, rule.clone())),
            };
            let Some((source, rule)) = found else {
                info!(id = %filed.rule, check = %filed.check, "passed over a rule that is not in force");
                continue;
            };
            let broken = self.broken_rule(source, rule, filed.clone(), &leeway)?;
            let Some(breach) = self.breach_of(case, source, broken, &leeway)? else { continue };
            if self.is_replaced(case, source, &filed)? {
                info!(id = %filed.rule, check = %filed.check, "passed over a guess that a written check replaces");
            } else {
                breaches.push(breach);
            }
        }
        Ok(breaches)
    }

    /// The rule that a written check quotes, with that check. It counts as a file's rule wherever
    /// its words are.
    fn broken_by_entry(
        &self,
        case: &Case<'_>,
        entry: &CheckEntry,
        filed: StoredCheck,
        leeway: &Leeway,
    ) -> Result<Option<BrokenRule>> {
        let Some((quoted, filed)) = self.due_written_check(case, entry, filed, &leeway.waivers)?
        else {
            info!(id = %entry.id, line = entry.line, "passed over a written check that is not due, or whose rule is not in force");
            return Ok(None);
        };
        let mut broken = self.broken_rule(&quoted.source, quoted.rule, filed, leeway)?;
        broken.check.is_guess |= entry.effect == Effect::Pause;
        Ok(Some(BrokenRule { said_at: Micros::MIN, ..broken }))
    }

    fn leeway(&self, case: &Case<'_>, books: &[BookId]) -> Result<Leeway> {
        let waivers = self.ledger.waivers(&self.session)?;
        let mut permits = Vec::new();
        for filed in self.ledger.checks(books, &CheckKeys::of_permits())? {
            let Some(source) = case.source_for(&filed) else { continue };
            permits
                .extend(self.in_force(source, &filed, &waivers)?.map(|rule| (filed.check, rule)));
        }
        let mut agreed = None;
        if self.session.turn.agrees {
            agreed = self.ledger.last_stopped_before(self.session.id, self.session.turn_at)?;
        }
        Ok(Leeway { waivers, permits, agreed })
    }

    fn in_force(
        &self,
        source: &Source,
        filed: &StoredCheck,
        waivers: &Waivers,
    ) -> Result<Option<Rule>> {
        let rule = self.ledger.rule(&source.book, filed.rule)?;
        Ok(rule.filter(|rule| rule.state == RuleState::Active && !source.is_waived(rule, waivers)))
    }

    /// A rule with its check, which is a guess unless all is sure or the user has confirmed it.
    fn broken_rule(
        &self,
        source: &Source,
        rule: Rule,
        StoredCheck { rule: id, mut check, .. }: StoredCheck,
        leeway: &Leeway,
    ) -> Result<BrokenRule> {
        let is_for_turn = self.session.turn.bans().any(|ban| ban == (id, &check));
        let is_earlier = source.is_chat() && source.book.key != self.session.book_key();
        let mark = self.ledger.rule_mark(&self.project.id, id)?;
        let exceptions = self.ledger.exceptions_to(&self.session, rule.item.id)?;
        // The guard cannot tell whether an exception that gave no permit covers this call.
        let is_understood = |exception: &Rule| {
            leeway.permits.iter().any(|(_, said)| said.item.id == exception.item.id)
        };
        check.is_guess = ((check.is_guess || is_earlier) && mark != Some(RuleMark::Confirmed))
            || !exceptions.iter().all(is_understood);

        let at = time::timestamp(rule.said_at);
        let provenance = match &rule.origin {
            _ if is_earlier => {
                format!("said in an earlier session, on {}", time::date(rule.said_at))
            }
            _ if source.is_chat() => format!("said in this session at {at}"),
            _ if source.is_file() => {
                format!("written in {}, line {}", source.name, rule.item.position)
            }
            _ if source.is_teams() => "shared by the team".to_owned(),
            RuleOrigin::Copied(file) => format!("imported from {file} at {at}"),
            _ => format!("saved at {at}"),
        };
        Ok(BrokenRule {
            id,
            // A file's rule counts as older than anything said, since it may be read only now.
            said_at: if source.is_file() { Micros::MIN } else { rule.said_at },
            exceptions: exceptions.into_iter().map(|exception| exception.item.text).collect(),
            rule,
            provenance,
            check,
            is_for_turn,
            mark,
        })
    }

    fn breach_of(
        &self,
        case: &Case<'_>,
        source: &Source,
        broken: BrokenRule,
        leeway: &Leeway,
    ) -> Result<Option<Breach>> {
        let BrokenRule { id, check, .. } = &broken;
        let placed = AnchoredCheck { check, folder: &self.folder_of(source, case) };
        let Some(violation) = self.violation_of(case, placed, &broken, leeway) else {
            info!(%id, %check, "passed over a rule, as the user permitted this");
            return Ok(None);
        };
        let mut skipped = Vec::new();
        if check.when.is_duty() {
            let Some(step) = self.skipped_step(case, source, placed, &broken, leeway)? else {
                info!(%id, %check, "passed over a rule whose step is not due");
                return Ok(None);
            };
            skipped.push(step);
        }
        Ok(Some(Breach { violation, rule: Some(broken), skipped }))
    }

    /// What the call does against a check, unless the user has since permitted it.
    fn violation_of(
        &self,
        case: &Case<'_>,
        placed: AnchoredCheck<'_>,
        broken: &BrokenRule,
        leeway: &Leeway,
    ) -> Option<Violation> {
        let turn = &self.session.turn;
        let is_before = |at, position| (broken.said_at, broken.rule.item.position) < (at, position);
        let lasting = leeway.permits.iter().filter(|(permit, said)| {
            is_before(said.said_at, said.item.position) && permit.outlasts_turn_for(placed.check)
        });
        let for_turn = if is_before(self.session.turn_at, 0) { &turn.permits[..] } else { &[] };
        let later = turn.later_permits().filter(|&(at, _)| is_before(at, 0));
        let launch_dir = self.launch_folder(case);
        let granted: Vec<AnchoredCheck<'_>> = lasting
            .map(|(permit, _)| permit)
            .chain(for_turn)
            .chain(later.map(|(_, permit)| permit))
            .map(|check| AnchoredCheck { check, folder: &launch_dir })
            .collect();
        let violation = piton_guard::find_violation(&case.call, placed, &granted, &case.disk)?;

        // "Yes, go ahead" answers a question, but may not mean to break a ban.
        let id = broken.rule.item.id;
        let is_agreed = leeway.agreed == Some(id)
            || turn.has_agreed_to(id)
            || turn.is_answered_by_plan(placed.check, broken.said_at);
        match violation.verdict {
            Verdict::Deny if is_agreed => Some(Violation { verdict: Verdict::Ask, ..violation }),
            Verdict::Pause | Verdict::Ask if is_agreed && !placed.check.when.is_duty() => None,
            Verdict::Ask if is_agreed => None,
            _ => Some(violation),
        }
    }

    /// The step that a duty asks for, if it is missing and the user has not said to skip it.
    fn skipped_step(
        &self,
        case: &Case<'_>,
        source: &Source,
        duty: AnchoredCheck<'_>,
        broken: &BrokenRule,
        leeway: &Leeway,
    ) -> Result<Option<SkippedStep>> {
        let is_in_scope =
            |path: &str| source.scope.is_standing() || source.scope.covers_any(&[path.to_owned()]);
        let past = (self.history(case)?, self.env.now);
        let skipped =
            piton_guard::find_skipped_step(&case.call, duty, past, &is_in_scope, &case.disk);
        // A firm rule does not rely on a hook that may not be installed.
        let is_automatic = || {
            duty.check.is_guess && piton_guard::is_done_by_git_hook(&case.call, duty, &case.disk)
        };
        if skipped.is_none() || is_automatic() {
            return Ok(None);
        }
        let Some(chat) = case.rulebook.sources.iter().find(|it| it.is_chat()) else {
            return Ok(skipped);
        };
        let mut said = self.ledger.checks(&[chat.book.id], &CheckKeys::all())?;
        said.extend(self.bans_of_turn(case).into_iter().filter(|ban| ban.book == chat.book.id));
        for ban in said.iter().filter(|ban| piton_guard::waives(&ban.check, duty.check)) {
            let statement = self.in_force(chat, ban, &leeway.waivers)?;
            if statement.is_some_and(|statement| statement.said_at > broken.said_at) {
                return Ok(None);
            }
        }
        Ok(skipped)
    }
}
