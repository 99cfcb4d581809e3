//! Takes in what the user says and what the agent touches.

use std::path::{Path, PathBuf};

use piton_core::checks::{CheckOrigin, Turn};
use piton_core::own_output::notice::WARNING;
use piton_core::{Globs, Id, Masked, forgotten, prompt};
use piton_store::{
    BookKey, ContextWindow, Filing, GuardMode, Heard, MAX_RULES, Micros, Result, RuleOrigin,
};

use super::pin_notice::{self, NewRule};
use super::{Conversation, Outcome, log};
use crate::rulebook::TOO_MANY_RULES;

/// More `@name` words than this in one prompt are code, not mentions of files.
const MAX_MENTIONS: usize = 16;

/// How the user's words relate to the agent's turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    /// A prompt, which ends what the last one forbade and permitted.
    StartsTurn,
    /// An answer or a comment, which adds to that.
    DuringTurn,
}

/// What the user has to be told about prompts that were just stored.
#[derive(Default)]
pub(super) struct Captured {
    for_project: Vec<NewRule>,
    for_session: Vec<NewRule>,
    was_project_full: bool,
    mode: GuardMode,
    /// All that the user said.
    pub texts: Vec<Masked>,
    /// What became of earlier rules.
    revisions: Vec<String>,
}

impl Captured {
    pub(super) fn forget(&mut self, ids: &[Id]) {
        self.for_project.retain(|rule| !ids.contains(&rule.item.id));
        self.for_session.retain(|rule| !ids.contains(&rule.item.id));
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
        outcome
            .notices
            .extend(pin_notice::notice(&self.for_project, " for this project", self.mode));
        outcome.notices.extend(pin_notice::notice(&self.for_session, "", self.mode));
        outcome.notices.extend_from_slice(&self.revisions);
    }
}

impl Conversation<'_> {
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
        timing: Timing,
        captured: &mut Captured,
    ) -> Result<()> {
        let set_checks = |checks| match timing {
            Timing::StartsTurn => self.ledger.begin_turn(self.session.id, checks, turn, at),
            Timing::DuringTurn => {
                self.ledger.amend_turn(self.session.id, at, |running| running.add(checks, at))
            }
        };
        // From the text before anything forgotten is taken out, so that a `forget` changes no id.
        let reference = self.reference_of(text);
        let text = &text.clone().without(&*self.ledger.forgotten().texts(Some(&self.project.id))?);
        if text.as_str() == forgotten::MARKER {
            if !heard.is_from_transcript {
                captured.tell(format!(
"{WARNING} this prompt was not kept, as you had it forgotten (undo: piton forget --undo TEXT)"
));
            }
            return set_checks(Turn::default());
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
        let mut checks = Turn::of(statements.iter().map(|statement| &statement.item));
        if statements.iter().any(prompt::Statement::is_plan) {
            checks.approve_plan(at);
        }
        let file = |book_key: &BookKey, for_project: bool| -> Result<Vec<_>> {
            let filing =
                |basis| Filing { book_key, origin: RuleOrigin::Prompt(reference), basis, at };
            // Saved, "don't push until I approve" is about every push, as it is in a command.
            let (holds, others): (Vec<_>, Vec<_>) =
                items(for_project).partition(|item| for_project && checks.is_held(item.id));
            let mut added = self.ledger.add_rules(&filing(CheckOrigin::Prompt), others)?;
            if !holds.is_empty() {
                added.extend(self.ledger.add_rules(&filing(CheckOrigin::Command), holds)?);
            }
            Ok(added)
        };
        let saved =
            BookKey::Saved { project: Some(self.project.id.clone()), globs: Globs::default() };
        let new_rule = |item| NewRule::new(item, &checks);
        captured.for_project.extend(file(&saved, true)?.into_iter().map(new_rule));
        captured
            .for_session
            .extend(file(&self.session.book_key(), false)?.into_iter().map(new_rule));
        captured.mode = self.ledger.mode(&self.project.id)?;
        self.remember(&statements)?;
        set_checks(checks)?;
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

    /// Remembers an absolute path for the main agent. Returns its names in the project; a folder's end in `/`.
    pub(super) fn touch(&self, path: &Path, at: Micros) -> Result<Vec<String>> {
        let mut names = self.project.names_of(path, self.env);
        for name in &mut names {
            if path.is_dir() {
                name.push('/');
            }
            self.ledger.touch(ContextWindow { agent: "", ..self.reader() }, name, at)?;
        }
        Ok(names)
    }
}
