//! One book of rules, with what it covers and whether the host already delivers it.

use piton_core::brief;
use piton_core::rulefile::Applies;
use piton_hosts::HostSet;
use piton_store::{Book, BookKey, Delivered, Rule, Waivers};

#[derive(Clone, Debug)]
pub struct Source {
    pub book: Book,
    /// The file's path for display; empty unless it is a file.
    pub name: String,
    pub scope: Scope,
    /// The hosts that load this file themselves, at every start and after every compaction.
    pub loaded_by: HostSet,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The folder that the rules belong to, relative to the worktree.
    pub folder: String,
    /// True if the agent was started in that folder or below it.
    pub is_around_agent: bool,
    pub applies: Applies,
}

impl Scope {
    pub fn project_wide(applies: Applies) -> Self {
        Self { folder: String::new(), is_around_agent: true, applies }
    }

    /// True if the rules hold whatever the agent touches.
    pub fn is_standing(&self) -> bool {
        self.is_around_agent
            && match &self.applies {
                Applies::Always => true,
                Applies::To(globs) => globs.match_everything(),
                Applies::OnRequest => false,
            }
    }

    /// True if the rules ever reach an agent.
    pub fn is_delivered(&self) -> bool {
        self.applies != Applies::OnRequest
    }

    /// True if touching any of `paths` calls for the rules. A folder's path ends in `/`.
    pub fn covers_any(&self, paths: &[String]) -> bool {
        let mut inside = paths.iter().filter_map(|path| match self.folder.as_str() {
            "" => Some((path, path.as_str())),
            folder => Some((path, path.strip_prefix(folder)?.strip_prefix('/')?)),
        });
        match &self.applies {
            Applies::Always => !self.is_around_agent && inside.next().is_some(),
            Applies::To(globs) if !paths.is_empty() => {
                let matcher = globs.matcher();
                // Nested files write their patterns from their own folder or from the top.
                inside.any(|(path, inside)| {
                    matcher.matches(inside) || (inside != path && matcher.matches(path))
                })
            }
            Applies::To(_) | Applies::OnRequest => false,
        }
    }

    /// The paths that the rules are limited to, from the top of the worktree.
    pub fn patterns(&self) -> Vec<String> {
        let prefix =
            if self.folder.is_empty() { String::new() } else { format!("{}/", self.folder) };
        match &self.applies {
            _ if self.is_standing() => Vec::new(),
            Applies::Always => vec![format!("{prefix}**")],
            Applies::To(globs) => {
                let from_top = |pattern: &String| {
                    format!("{prefix}{}", pattern.strip_prefix(&prefix).unwrap_or(pattern))
                };
                globs.patterns().iter().map(from_top).collect()
            }
            Applies::OnRequest => Vec::new(),
        }
    }
}

impl Source {
    /// A book of saved rules or of chat.
    pub fn stored(book: Book) -> Self {
        let applies = match &book.key {
            BookKey::Saved { globs, .. } | BookKey::Team { globs, .. } if !globs.is_empty() => {
                Applies::To(globs.clone())
            }
            _ => Applies::Always,
        };
        let scope = Scope::project_wide(applies);
        Self { book, name: String::new(), scope, loaded_by: HostSet::EMPTY }
    }

    /// True if it holds for all work and has gained a rule since a reader was last briefed.
    pub fn has_news_for(&self, given: &Delivered) -> bool {
        self.book.changed_at > given.briefed_at && self.scope.is_standing()
    }

    /// True if a session's words have suspended one of its rules. The session's own book says so
    /// itself.
    pub fn is_waived(&self, rule: &Rule, waivers: &Waivers) -> bool {
        !self.is_chat() && waivers.suspend(rule)
    }

    pub fn is_chat(&self) -> bool {
        matches!(self.book.key, BookKey::Chat { .. })
    }

    pub fn is_teams(&self) -> bool {
        matches!(self.book.key, BookKey::Team { .. })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.book.key, BookKey::File { .. })
    }

    pub fn in_brief(&self) -> brief::GroupSource {
        match self.book.key {
            BookKey::Chat { .. } => brief::GroupSource::Chat,
            BookKey::Saved { .. } => brief::GroupSource::Saved { paths: self.scope.patterns() },
            BookKey::Team { .. } => brief::GroupSource::Team { paths: self.scope.patterns() },
            BookKey::File { .. } => {
                brief::GroupSource::File { name: self.name.clone(), paths: self.scope.patterns() }
            }
        }
    }
}
