//! What a project's sessions remember of earlier ones: the few statements that are surely standing
//! rules or hazards. They are shown to the agent, and can at most pause a call.

use piton_core::brief::{self, BriefItem, Group, GroupSource};
use piton_core::display::abridged;
use piton_core::own_output::notice::REMINDS;
use piton_core::prompt::{Reach, Statement};
use piton_store::{Grounds, Result, Rule, StandingRule};

use super::Conversation;
use crate::rulebook::Source;
use crate::time;

/// The most characters of rules that a session is shown. The newest go first.
const BUDGET: usize = 1200;
const MAX_RULES: u32 = 32;

impl Conversation<'_> {
    /// Notes which statements of a stored prompt later sessions are to be shown.
    pub(super) fn remember(&self, statements: &[Statement]) -> Result<()> {
        for statement in statements.iter().filter(|statement| !statement.for_project) {
            let grounds = match statement.reach {
                Reach::Session => continue,
                Reach::NextSessions => Grounds::Likely,
                Reach::AllSessions => Grounds::Sure,
            };
            self.ledger.mark_standing(&self.session, statement.item.id, grounds)?;
        }
        Ok(())
    }

    /// The rules from earlier sessions that this one is shown, oldest first.
    fn remembered(&self) -> Result<Vec<StandingRule>> {
        let mut remembered: Vec<StandingRule> = Vec::new();
        let mut room = BUDGET;
        for standing in self.ledger.standing_rules_before(&self.session, MAX_RULES)? {
            let item = &standing.rule.item;
            if let Some(known) = remembered.iter_mut().find(|it| it.rule.item.id == item.id) {
                known.is_announced |= standing.is_announced;
            } else if !self.ledger.is_saved(&self.project.id, item.id)?
                && let Some(rest) = room.checked_sub(brief::length(&item.full_text()))
            {
                room = rest;
                remembered.push(standing);
            }
        }
        remembered.reverse();
        Ok(remembered)
    }

    /// The same with their books, so that this session's words can lift them.
    pub(super) fn remembered_with_sources(&self) -> Result<Vec<(Source, Rule)>> {
        let remembered = self.remembered()?;
        if remembered.is_empty() {
            return Ok(Vec::new());
        }
        let books = self.ledger.chat_books(&self.project.id, u32::MAX)?;
        let mut rules = Vec::new();
        for StandingRule { book, rule, .. } in remembered {
            if let Some(book) = books.iter().find(|it| it.id == book) {
                self.ledger.refresh_checks(book)?;
                rules.push((Source::stored(book.clone()), rule));
            }
        }
        Ok(rules)
    }

    /// The same for a brief, under the day on which each was said.
    pub(super) fn remembered_groups(&self) -> Result<Vec<Group>> {
        // This brings their checks up to date, for the calls that follow.
        self.remembered_with_sources()?;
        let mut groups: Vec<Group> = Vec::new();
        for StandingRule { mut rule, is_quoted: is_agents_choice, .. } in self.remembered()? {
            let source = GroupSource::Earlier { date: time::date(rule.said_at), is_agents_choice };
            rule.item.triage.pinned = true;
            let entry =
                BriefItem { item: rule.item, prompt: None, check_origin: rule.basis, limits: None };
            match groups.last_mut().filter(|group| group.source == source) {
                Some(group) => group.entries.push(entry),
                None => groups.push(Group { source, entries: vec![entry] }),
            }
        }
        Ok(groups)
    }

    /// Tells the user of each remembered rule once: the first time that a later session is shown it.
    pub(super) fn announce_remembered(&self) -> Result<Option<String>> {
        const MAX_QUOTED: usize = 3;
        const MAX_QUOTE_LEN: usize = 60;
        let mut news = self.remembered()?;
        news.retain(|standing| !standing.is_announced);
        for standing in &news {
            self.ledger.mark_announced(standing)?;
        }
        let items = news.iter().map(|standing| &standing.rule.item);
        let (what, ids) = match news.len() {
            0 => return Ok(None),
            1..=MAX_QUOTED => {
                let quote = |text: String| format!("\"{}\"", abridged(&text, MAX_QUOTE_LEN));
                let quotes = Vec::from_iter(items.clone().map(|item| quote(item.full_text())));
                (quotes.join(", "), Vec::from_iter(items.map(|it| it.id.to_string())).join(" "))
            }
            count => (format!("{count} rules (see: piton rules list)"), "ID".to_owned()),
        };
        Ok(Some(format!(
            "{REMINDS} the agent of {what} from an earlier session (save: piton rules keep {ids}; stop: piton rules drop {ids})"
        )))
    }
}
