//! Takes in what the user says and what the agent touches.

use std::path::{Path, PathBuf};

use piton_core::{Globs, Id, Item, Masked, prompt};
use piton_store::{Filing, MAX_RULES, Micros, Origin, Result, Shelf};

use super::{Conversation, Outcome};
use crate::rulebook::TOO_MANY_RULES;
use crate::terminal::abridged;

/// More `@name` words than this in one prompt are code, not mentions of files.
const MOST_MENTIONS: usize = 16;

impl Conversation<'_> {
    /// Stores a prompt for good, and only then tells the user what was pinned.
    pub fn hear(&self, text: &str, turn: Option<&str>, outcome: &mut Outcome) -> Result<()> {
        let notices = self.record(&Masked::new(text.trim()), turn, self.env.now)?;
        self.ledger.commit()?;
        outcome.notices.extend(notices);
        Ok(())
    }

    /// Stores a prompt and its statements. Returns what there is to tell the user.
    pub(super) fn record(
        &self,
        text: &Masked,
        turn: Option<&str>,
        at: Micros,
    ) -> Result<Vec<String>> {
        let reference = self.reference_of(text);
        let statements = prompt::statements(text, reference);
        if statements.is_empty() {
            return Ok(Vec::new());
        }
        self.ledger.add_prompt(self.session.id, reference, turn, text, at)?;

        let mut notices = Vec::new();
        let declared = statements.iter().filter(|statement| statement.for_project).count();
        let has_room = declared == 0
            || self.ledger.count_rules(&self.project.id, &self.project.worktree_name())? + declared
                <= MAX_RULES;
        if !has_room {
            notices.push(format!(
                "Piton: this rule holds for this session only, as {TOO_MANY_RULES}."
            ));
        }
        let saved =
            Shelf::Saved { project: Some(self.project.id.clone()), globs: Globs::default() };
        for (shelf, for_project, reach) in
            [(saved, true, " for this project"), (self.session.shelf(), false, "")]
        {
            let items = statements
                .iter()
                .filter(|statement| (statement.for_project && has_room) == for_project);
            let filing = Filing { shelf: &shelf, origin: Origin::Prompt(reference), at };
            let pinned =
                self.ledger.add_rules(&filing, items.clone().map(|statement| &statement.item))?;
            if for_project {
                // The agent has just read them in the prompt.
                self.ledger
                    .mark_delivered(self.reader(), items.map(|statement| statement.item.id))?;
            }
            notices.extend(pinned_notice(&pinned, reach));
        }
        Ok(notices)
    }

    pub(super) fn reference_of(&self, text: &Masked) -> Id {
        Id::of_prompt(&self.session.name, text.as_str())
    }

    /// The files that a prompt attaches with `@`.
    pub fn mentioned_in(text: &str, cwd: &Path) -> Vec<PathBuf> {
        let names =
            text.split_whitespace().filter_map(|word| word.strip_prefix('@')).take(MOST_MENTIONS);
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

fn pinned_notice(items: &[&Item], reach: &str) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let longest = 72 / items.len().clamp(1, MOST_NAMED);
    let quoted = || {
        items
            .iter()
            .map(|item| format!("\"{}\"", abridged(&item.full_text(), longest)))
            .collect::<Vec<_>>()
    };
    let ids = || items.iter().map(|item| item.id.to_string()).collect::<Vec<_>>();
    match items.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!(
            "Piton pinned {}{reach} (undo: piton rules drop {})",
            quoted().join(", "),
            ids().join(" ")
        )),
        count => Some(format!(
            "Piton pinned {count} rules{reach} (see: piton rules list; undo: piton rules drop ID)"
        )),
    }
}
