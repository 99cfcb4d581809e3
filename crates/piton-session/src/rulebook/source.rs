//! One book of rules, with what it covers and whether the host already delivers it.

use piton_core::brief;
use piton_core::rulefile::Applies;
use piton_hosts::{Host, HostSet};
use piton_store::{Book, BookKey, Delivered, Rule, Waivers};

use super::Audience;

#[derive(Clone, Debug)]
pub struct Source {
    pub book: Book,
    /// The file's path for display; empty unless it is a file.
    pub name: String,
    /// The links to the file and, in a whole rulebook, its copies.
    pub other_names: Vec<String>,
    pub scope: Scope,
    pub audience: Audience,
    /// True if it is a file that the user imported with a command.
    pub is_followed: bool,
    /// True for the book that has the checks of `.piton/rules.toml`.
    pub is_check_file: bool,
}

/// How a book reaches the agent of one host, or why it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// The host loads it at every start and after every compaction.
    Host,
    /// The host loads it when it opens a file that it covers. Piton restores it after a compaction.
    HostOnTouch,
    /// Piton puts it in every brief.
    Always,
    /// Piton sends it when one of its paths is touched.
    OnTouch,
    /// Not sent: its frontmatter has `alwaysApply: false` and no globs.
    OnRequest,
    /// Not sent: it is written for other hosts.
    OtherHost,
    /// Not sent: the host reads another file in its place.
    Overridden,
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
        let audience = Audience::of(HostSet::matching(|_| true));
        Self {
            book,
            name: String::new(),
            other_names: Vec::new(),
            scope,
            audience,
            is_followed: false,
            is_check_file: false,
        }
    }

    /// Takes in a source with the same rules and scope.
    pub(super) fn absorb(&mut self, other: Self) {
        self.audience = self.audience.with(other.audience);
        self.is_followed |= other.is_followed;
        for name in [other.name].into_iter().chain(other.other_names) {
            if name != self.name && !self.other_names.contains(&name) {
                self.other_names.push(name);
            }
        }
    }

    /// True if its rules are sent or enforced for any host of its rulebook.
    pub fn is_used(&self) -> bool {
        !self.audience.holds_for.is_empty() && self.scope.is_delivered()
    }

    pub fn delivery(&self, host: &'static dyn Host) -> Delivery {
        let Audience { holds_for, overridden_for, loaded_at_start_by, loaded_on_touch_by, .. } =
            self.audience;
        if !holds_for.contains(host) {
            if overridden_for.contains(host) { Delivery::Overridden } else { Delivery::OtherHost }
        } else if loaded_at_start_by.contains(host) {
            Delivery::Host
        } else if loaded_on_touch_by.contains(host) {
            Delivery::HostOnTouch
        } else if self.scope.is_standing() {
            Delivery::Always
        } else if self.scope.is_delivered() {
            Delivery::OnTouch
        } else {
            Delivery::OnRequest
        }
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
