//! Takes in what the user says and what the agent touches.

use std::path::{Path, PathBuf};

use piton_core::checks::{CheckOrigin, Turn};
use piton_core::display::abridged;
use piton_core::own_output::notice::{PINNED, WARNING};
use piton_core::{Globs, Id, Item, Masked, forgotten, prompt};
use piton_store::{BookKey, Filing, Heard, MAX_RULES, Micros, Result, RuleOrigin};

use super::{Conversation, Outcome, log};
use crate::rulebook::TOO_MANY_RULES;

/// More `@name` words than this in one prompt are code, not mentions of files.
const MAX_MENTIONS: usize = 16;

/// What the user has to be told about prompts that were just stored.
#[derive(Default)]
pub(super) struct Captured {
    for_project: Vec<Item>,
    for_session: Vec<Item>,
    was_project_full: bool,
    /// What became of earlier rules.
    revisions: Vec<String>,
}

impl Captured {
    pub(super) fn forget(&mut self, ids: &[Id]) {
        self.for_project.retain(|item| !ids.contains(&item.id));
        self.for_session.retain(|item| !ids.contains(&item.id));
    }

    pub(super) fn tell(&mut self, notice: String) {
        if !self.revisions.contains(&notice) {
            self.revisions.push(notice);
        }
    }

    pub(super) fn announce(&self, outcome: &mut Outcome) {
        if self.was_project_full {
            outcome.warn(&format!("this rule holds for this session only, as {TOO_MANY_RULES}"));
        }
        outcome.notices.extend(pinned_notice(&self.for_project, " for this project"));
        outcome.notices.extend(pinned_notice(&self.for_session, ""));
        outcome.notices.extend_from_slice(&self.revisions);
    }
}

impl Conversation<'_> {
    /// Stores a prompt for good, and only then tells the user what was pinned.
    pub fn record_prompt(
        &self,
        text: &str,
        turn: Option<&str>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let mut captured = Captured::default();
        let heard = Heard { at: self.env.now, turn, is_from_transcript: false };
        self.record(&Masked::new(text.trim()), heard, &mut captured)?;
        self.ledger.commit()?;
        captured.announce(outcome);
        Ok(())
    }

    /// Tells the user what has happened to the project's rules in the background.
    pub fn pass_on_notices(&self, outcome: &mut Outcome) -> Result<()> {
        for notice in self.ledger.take_notices(&self.project.id)? {
            outcome.warn(&notice);
        }
        Ok(())
    }

    /// Stores a prompt and its statements.
    pub(super) fn record(
        &self,
        text: &Masked,
        heard @ Heard { at, turn, .. }: Heard<'_>,
        captured: &mut Captured,
    ) -> Result<()> {
        // From the text before anything forgotten is taken out, so that a `forget` changes no id.
        let reference = self.reference_of(text);
        let text = &text.clone().without(&*self.ledger.forgotten().texts(Some(&self.project.id))?);
        if text.as_str() == forgotten::MARKER {
            if !heard.is_from_transcript {
                captured.tell(format!(
"{WARNING} this prompt was not kept, as you had it forgotten (undo: piton forget --undo TEXT)"
));
            }
            return self.ledger.begin_turn(self.session.id, Turn::default(), turn, at);
        }
        let statements = prompt::statements(text, reference);
        if statements.is_empty() {
            return Ok(());
        }
        self.ledger.add_prompt(self.session.id, reference, text, heard)?;
        log::statements(&statements);

        let declared = statements.iter().filter(|statement| statement.for_project).count();
        let has_room = declared == 0
            || self.ledger.count_rules(&self.project.id, &self.project.worktree_name())? + declared
                <= MAX_RULES;
        captured.was_project_full |= !has_room;
        // A rule that is saved already needs no copy in the session, and no second announcement.
        let mut fresh = Vec::new();
        for statement in &statements {
            let id = statement.item.id;
            if !(statement.item.triage.pinned
                && self.ledger.is_saved(&self.project.id, id)?
                && !self.ledger.waivers(&self.session)?.has(id))
            {
                fresh.push(statement);
            }
        }
        let items = |for_project: bool| {
            let chosen = fresh
                .iter()
                .filter(move |statement| (statement.for_project && has_room) == for_project);
            chosen.map(|statement| &statement.item)
        };
        let file = |book_key: &BookKey, for_project: bool| {
            self.ledger.add_rules(
                &Filing {
                    book_key,
                    origin: RuleOrigin::Prompt(reference),
                    basis: CheckOrigin::Prompt,
                    at,
                },
                items(for_project),
            )
        };
        let saved =
            BookKey::Saved { project: Some(self.project.id.clone()), globs: Globs::default() };
        captured.for_project.extend(file(&saved, true)?.into_iter().cloned());
        captured.for_session.extend(file(&self.session.book_key(), false)?.into_iter().cloned());
        self.remember(&statements)?;
        let checks = Turn::of(statements.iter().map(|statement| &statement.item));
        self.ledger.begin_turn(self.session.id, checks, turn, at)?;
        self.revise(&statements, at, captured)?;
        // The agent has just read the project's new rules in the prompt.
        self.mark_given(items(true).map(|item| item.id).collect())
    }

    pub(super) fn reference_of(&self, text: &Masked) -> Id {
        Id::of_prompt(&self.session.name, text.as_str())
    }

    /// The files that a prompt attaches with `@`.
    pub fn mentioned_in(text: &str, cwd: &Path) -> Vec<PathBuf> {
        let names =
            text.split_whitespace().filter_map(|word| word.strip_prefix('@')).take(MAX_MENTIONS);
        let without_lines = names.filter_map(|name| name.split(['#', ':']).next());
        without_lines
            .map(|name| cwd.join(name.trim_end_matches([',', '.', '?', ')'])))
            .filter(|path| path.exists())
            .collect()
    }

    /// Remembers an absolute path. Returns its names in the project; a folder's end in `/`.
    pub(super) fn touch(&self, path: &Path, at: Micros) -> Result<Vec<String>> {
        let mut names = self.project.names_of(path, self.env);
        for name in &mut names {
            if path.is_dir() {
                name.push('/');
            }
            self.ledger.touch(self.session.id, name, at)?;
        }
        Ok(names)
    }
}

fn pinned_notice(items: &[Item], reach: &str) -> Option<String> {
    const MAX_NAMED: usize = 3;
    let longest = 72 / items.len().clamp(1, MAX_NAMED);
    let quoted = || {
        items
            .iter()
            .map(|item| format!("\"{}\"", abridged(&item.full_text(), longest)))
            .collect::<Vec<_>>()
    };
    let ids = || items.iter().map(|item| item.id.to_string()).collect::<Vec<_>>();
    match items.len() {
        0 => None,
        1..=MAX_NAMED => Some(format!(
            "{PINNED} {}{reach} (undo: piton rules drop {})",
            quoted().join(", "),
            ids().join(" ")
        )),
        count => Some(format!(
            "{PINNED} {count} rules{reach} (see: piton rules list; undo: piton rules drop ID)"
        )),
    }
}
