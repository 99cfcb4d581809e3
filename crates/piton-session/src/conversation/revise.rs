//! Lifts and replaces rules when the user says so.
//!
//! Chat holds for one session, so a saved rule or a file's is only suspended there, unless the
//! statement starts with `rule:` or takes back the prompt that saved it.

use std::collections::HashMap;

use piton_core::display::abridged;
use piton_core::prompt::Statement;
use piton_core::revise::{Earlier, Fate, Revision};
use piton_core::{Id, Item};
use piton_guard::{Check, CheckKeys};
use piton_store::{BookId, Micros, Result, Rule, RuleOrigin, RuleState};

use super::Conversation;
use super::capture::Captured;
use crate::rulebook::Source;

impl Conversation<'_> {
    /// `statements` are those of a prompt that was said at `at` and has been stored.
    pub(super) fn revise(
        &self,
        statements: &[Statement],
        at: Micros,
        captured: &mut Captured,
    ) -> Result<()> {
        let revisions =
            statements.iter().filter_map(|statement| Some((statement, Revision::of(statement)?)));
        let mut revisions = revisions.take(Revision::MOST_IN_A_PROMPT).peekable();
        if revisions.peek().is_none() {
            return Ok(());
        }
        let rulebook = self.rulebook(&self.ledger.touched(self.session.id)?)?;
        let waivers = self.ledger.waivers(&self.session)?;
        let mut rules: Vec<(&Source, Rule)> = Vec::new();
        for source in &rulebook.sources {
            let active = self.ledger.active_rules(&source.book, Micros::MIN, |_| true)?;
            rules.extend(
                active
                    .into_iter()
                    .filter(|rule| !source.is_waived(rule, &waivers))
                    .map(|rule| (source, rule)),
            );
        }
        let books: Vec<BookId> = rulebook.sources.iter().map(|source| source.book.id).collect();
        let mut checks: HashMap<(BookId, Id), Vec<Check>> = HashMap::new();
        for filed in self.ledger.checks(&books, &CheckKeys::all())? {
            checks.entry((filed.book, filed.rule)).or_default().push(filed.check);
        }

        let previous_prompt = self.ledger.prompted_before(self.session.id, at)?;
        for (statement, revision) in revisions {
            let item = &statement.item;
            let is_earlier = |(source, rule): &&(&Source, Rule)| {
                rule.item.id != item.id
                    && (source.is_file()
                        || (rule.said_at, rule.item.position) < (at, item.position))
            };
            let earlier: Vec<&(&Source, Rule)> = rules.iter().filter(is_earlier).collect();
            let said = earlier.iter().filter(|(source, rule)| {
                source.is_chat()
                    || (matches!(rule.origin, RuleOrigin::Prompt(_))
                        && [previous_prompt, at].contains(&rule.said_at))
            });
            let said = Vec::from_iter(said.map(|(_, rule)| (&rule.item, rule.said_at)));
            let latest = revision.latest(&said, previous_prompt, at);
            let views: Vec<Earlier<'_>> = earlier
                .iter()
                .map(|(source, rule)| Earlier {
                    item: &rule.item,
                    checks: checks.get(&(source.book.id, rule.item.id)).map_or(&[], Vec::as_slice),
                    is_latest: latest.contains(&rule.item.id),
                    is_chat: source.is_chat(),
                })
                .collect();

            let mut ended = Vec::new();
            for (index, fate) in revision.fates(&views) {
                let (source, rule) = earlier[index];
                // Only a command ends a rule for the whole team.
                let is_for_good = !source.is_chat()
                    && !source.is_teams()
                    && (statement.for_project || views[index].is_latest);
                let state = match fate {
                    Fate::Lifted => RuleState::Lifted,
                    Fate::Superseded => RuleState::Superseded,
                    Fate::Narrowed | Fate::InConflict => RuleState::Active,
                };
                match state {
                    RuleState::Active if fate == Fate::Narrowed => {
                        self.ledger.pin(&self.session, item.id)?
                    }
                    RuleState::Active => {}
                    _ if is_for_good => self.ledger.lift(&self.project.id, rule.item.id, at)?,
                    _ => self.ledger.waive(&self.session, rule, state, item.id, at)?,
                }
                // The host gives the agent the file anyway, so the brief must say what has changed.
                if state != RuleState::Active && source.is_file() {
                    self.ledger.pin(&self.session, item.id)?;
                }
                if fate == Fate::Lifted && revision.is_only_retraction() {
                    for text in self.ledger.unwaive(&self.session, rule.item.id)? {
                        captured.tell(format!(
                            "Piton keeps \"{}\" again (see: piton rules list)",
                            abridged(&text, 60)
                        ));
                    }
                }
                ended.extend((state != RuleState::Active).then_some(rule.item.id));
                captured.tell(notice(fate, &rule.item, item, !source.is_chat() && !is_for_good));
            }
            // Left in the history, "scratch that" would seem to be about something else.
            if let Some((_, own)) = rules.iter().find(|(_, rule)| {
                rule.item.id == item.id && !ended.is_empty() && revision.is_only_retraction()
            }) {
                self.ledger.waive(&self.session, own, RuleState::Superseded, item.id, at)?;
            }
            captured.forget(&ended);
            rules.retain(|(_, rule)| !ended.contains(&rule.item.id));
        }
        Ok(())
    }
}

fn notice(fate: Fate, rule: &Item, statement: &Item, is_kept_elsewhere: bool) -> String {
    let (old, new, id) = (abridged(&rule.full_text(), 60), abridged(&statement.text, 60), rule.id);
    let undo = match is_kept_elsewhere {
        true => format!("for this session (for good: piton rules drop {id})"),
        false => format!("(undo: say it again, or piton rules keep {id})"),
    };
    match fate {
        Fate::Lifted => format!("Piton lifted \"{old}\" {undo}"),
        Fate::Superseded => format!("Piton replaced \"{old}\" with \"{new}\" {undo}"),
        Fate::Narrowed => format!(
            "Piton keeps \"{old}\", with the exception \"{new}\" (to lift all of it: piton rules drop {id})"
        ),
        Fate::InConflict => format!(
            "Piton keeps both \"{old}\" and \"{new}\", which may conflict (to lift the first: piton rules drop {id})"
        ),
    }
}
