//! The rules that a project has in writing: in rule files, in `.piton/rules.toml`, or saved.

use std::collections::HashSet;
use std::path::PathBuf;

use piton_core::checkfile::Effect;
use piton_core::{Id, Item};
use piton_guard::CheckKeys;
use piton_session::rulebook::written::WrittenEntry;
use piton_session::rulebook::{Rulebook, Source};
use piton_store::{BookKey, Ledger, Result, RuleOrigin, RuleState};

#[derive(Clone)]
pub struct WrittenRule {
    pub id: Id,
    /// Its words, with the heading or lead-in just above them.
    pub text: String,
    /// `None` for a saved rule.
    pub file: Option<RuleFile>,
    pub line: u32,
    /// True if Piton has a check for it that can stop a call.
    pub has_check: bool,
    /// False if its file is written for a host that this project is not known to use.
    pub is_used: bool,
}

#[derive(Clone)]
pub struct RuleFile {
    pub path: PathBuf,
    /// The path for display.
    pub name: String,
}

impl WrittenRule {
    /// The items that are called rules or have a check, each once. The rest of a file only describes.
    pub(super) fn all(
        ledger: &Ledger,
        rulebook: &Rulebook,
        entries: &[WrittenEntry],
    ) -> Result<Vec<Self>> {
        let mut sources = Vec::from_iter(rulebook.sources.iter().filter(|it| !it.is_chat()));
        sources.sort_by_key(|source| !source.is_used());
        let books = Vec::from_iter(sources.iter().map(|source| source.book.id));
        let checks = ledger.checks(&books, &CheckKeys::all())?.into_iter();
        let mut checked: HashSet<Id> =
            checks.filter(|it| it.check.stops()).map(|it| it.rule).collect();
        for WrittenEntry { entry, quoted, replaces, .. } in entries {
            if entry.effect == Effect::Ignore {
                checked.retain(|id| !replaces.contains(id));
            } else {
                checked.extend(quoted.as_ref().map(|quoted| quoted.rule.item.id));
            }
        }

        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for source in sources {
            for rule in ledger.rules(&source.book)? {
                let (item, has_check) = (&rule.item, checked.contains(&rule.item.id));
                let is_users = rule.state == RuleState::Active && rule.origin != RuleOrigin::Agent;
                if is_users && (has_check || item.triage.pinned) && seen.insert(item.id) {
                    all.push(Self {
                        id: item.id,
                        text: with_lead_in(item),
                        file: file_of(source),
                        line: item.position,
                        has_check,
                        is_used: source.is_used(),
                    });
                }
            }
        }
        Ok(all)
    }

    /// Such as "CLAUDE.md:12".
    pub fn place(&self) -> String {
        match &self.file {
            Some(file) => format!("{}:{}", file.name, self.line),
            None => format!("saved rule {}", self.id),
        }
    }
}

fn with_lead_in(item: &Item) -> String {
    match item.context.lines().last().and_then(|above| above.strip_prefix('#')) {
        Some(heading) => format!("{}: {}", heading.trim_matches(['#', ' ', ':']), item.text),
        None => item.gist(),
    }
}

fn file_of(source: &Source) -> Option<RuleFile> {
    let BookKey::File { path, .. } = &source.book.key else { return None };
    Some(RuleFile { path: path.into(), name: source.name.clone() })
}
