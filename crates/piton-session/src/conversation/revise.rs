//! Carries out in the ledger what a prompt does to earlier rules, and tells the user.
//!
//! Chat holds for one session, so a saved rule or a file's is only suspended there, unless the
//! statement starts with `rule:` or takes back the prompt that saved it.

use std::collections::{BTreeSet, HashMap};

use piton_core::display::abridged;
use piton_core::own_output::notice::{KEEPS, LIFTED, REPLACED};
use piton_core::prompt::Statement;
use piton_core::revise::{Fate, Revisions, RuleChange, RuleHome, RuleInForce};
use piton_core::{Id, Item};
use piton_guard::{Check, CheckKeys};
use piton_store::{BookId, Micros, Result, Rule, RuleOrigin, RuleState};
use tracing::info;

use super::Conversation;
use super::capture::Captured;
use super::log::quote;
use crate::rulebook::Source;

/// Notices quote this many characters of a rule.
const MAX_QUOTE_LEN: usize = 60;

impl Conversation<'_> {
    /// `statements` are those of a prompt that was said at `at` and has been stored.
    pub(super) fn revise(
        &self,
        statements: &[Statement],
        at: Micros,
        captured: &mut Captured,
    ) -> Result<()> {
        let Some(revisions) = Revisions::of(statements) else { return Ok(()) };
        let (ledger, session) = (self.ledger, &self.session);
        let rulebook = self.rulebook(&ledger.touched(session.id)?)?;
        let waivers = ledger.waivers(session)?;
        let mut rules: Vec<(&Source, Rule)> = Vec::new();
        for source in &rulebook.sources {
            for rule in ledger.active_rules(&source.book, Micros::MIN, |_| true)? {
                if !source.is_waived(&rule, &waivers) {
                    rules.push((source, rule));
                }
            }
        }
        let remembered = self.remembered_with_sources()?;
        rules.extend(remembered.iter().map(|(source, rule)| (source, rule.clone())));
        let sources = rulebook.sources.iter().chain(remembered.iter().map(|(source, _)| source));
        let books = Vec::from_iter(BTreeSet::from_iter(sources.map(|source| source.book.id)));
        let mut checks: HashMap<(BookId, Id), Vec<Check>> = HashMap::new();
        for stored in ledger.checks(&books, &CheckKeys::all())? {
            checks.entry((stored.book, stored.rule)).or_default().push(stored.check);
        }
        let in_force = Vec::from_iter(rules.iter().map(|(source, rule)| RuleInForce {
            item: &rule.item,
            checks: checks.get(&(source.book.id, rule.item.id)).map_or(&[], Vec::as_slice),
            home: home_of(source, rule),
            said_at: rule.said_at,
        }));

        for change in revisions.changes(&in_force, ledger.prompted_before(session.id, at)?, at) {
            match change {
                RuleChange::End { rule, by, fate, is_for_good } => {
                    let is_rule = in_force[rule].is_rule();
                    let (source, rule) = &rules[rule];
                    let (text, statement) = (&rule.item.text, &by.text);
                    info!(id = %rule.item.id, ?fate, is_for_good, text = quote(text), by = quote(statement), "ended a rule");
                    if is_for_good {
                        ledger.lift(&self.project.id, rule.item.id, at)?;
                    } else if fate == Fate::Lifted {
                        ledger.waive(session, rule, RuleState::Lifted, by.id, at)?;
                    } else {
                        ledger.waive(session, rule, RuleState::Superseded, by.id, at)?;
                    }
                    captured.forget(&[rule.item.id]);
                    if is_rule {
                        let is_kept_elsewhere = !source.is_chat() && !is_for_good;
                        captured.tell(notice(fate, &rule.item, by, is_kept_elsewhere));
                    }
                }
                RuleChange::Keep { rule, by, fate } => {
                    let id = rules[rule].1.item.id;
                    info!(%id, ?fate, by = quote(&by.text), "kept a rule that the prompt is about");
                    captured.tell(notice(fate, &rules[rule].1.item, by, false));
                }
                RuleChange::Pin(id) => ledger.pin(session, id)?,
                RuleChange::Limit { statement, limits } => {
                    ledger.limit(session, statement, limits)?
                }
                RuleChange::RestoreEndedBy(id) => {
                    for text in ledger.unwaive(session, id)? {
                        let text = abridged(&text, MAX_QUOTE_LEN);
                        captured.tell(format!("{KEEPS} \"{text}\" again (see: piton rules list)"));
                    }
                }
                RuleChange::Withdraw { rule } => {
                    let own = &rules[rule].1;
                    ledger.waive(session, own, RuleState::Superseded, own.item.id, at)?;
                }
            }
        }
        Ok(())
    }
}

fn home_of(source: &Source, rule: &Rule) -> RuleHome {
    let is_from_prompt = matches!(rule.origin, RuleOrigin::Prompt(_));
    if source.is_chat() {
        RuleHome::Chat
    } else if source.is_file() {
        RuleHome::File
    } else if source.is_teams() {
        RuleHome::Team { is_from_prompt }
    } else {
        RuleHome::Saved { is_from_prompt }
    }
}

fn notice(fate: Fate, rule: &Item, statement: &Item, is_kept_elsewhere: bool) -> String {
    let (old, new, id) = (
        abridged(&rule.full_text(), MAX_QUOTE_LEN),
        abridged(&statement.text, MAX_QUOTE_LEN),
        rule.id,
    );
    let undo = match is_kept_elsewhere {
        true => format!("for this session (for good: piton rules drop {id})"),
        false => format!("(undo: say it again, or piton rules keep {id})"),
    };
    match fate {
        Fate::Lifted => format!("{LIFTED} \"{old}\" {undo}"),
        Fate::Superseded => format!("{REPLACED} \"{old}\" with \"{new}\" {undo}"),
        Fate::Narrowed => format!(
            "{KEEPS} \"{old}\", with the exception \"{new}\" (to lift all of it: piton rules drop {id})"
        ),
        Fate::InConflict => format!(
            "{KEEPS} both \"{old}\" and \"{new}\", which may conflict (to lift the first: piton rules drop {id})"
        ),
    }
}
