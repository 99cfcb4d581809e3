//! Holds a call against checks.

mod actions;
mod commands;
mod files;
mod keys;
mod manifest;
mod naming;
mod scope;
mod tasks;
mod unread;

use commands::Pattern;
use fast_glob::glob_match;
use files::Region;
pub use keys::Keys;
pub(super) use manifest::is_manifest;
pub(super) use scope::{covers, speaks_of, typical_command};

use super::call::{Call, FileUse, Surroundings, Way};
use super::check::{Check, Stance, Target};
use super::path::{self, UNKNOWN};
use super::shell::Command;
use crate::prose;
use crate::secrets::Masked;

const MOST_WORDS_SHOWN: usize = 100;

/// A check with the folder that its paths start from.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The check.
    pub check: &'a Check,
    /// Absolute.
    pub folder: &'a str,
}

/// What stops a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The user decides.
    Ask,
    /// It does not run.
    Deny,
}

/// How a call breaks a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// What follows from it.
    pub verdict: Verdict,
    /// Whether the call is sure to do it. If not, it could not be analysed.
    pub is_sure: bool,
    /// What the call does, such as "run `npm install`", with secrets masked.
    pub deed: String,
}

/// One thing that a call does.
#[derive(Clone, Copy)]
enum Deed<'a> {
    Tool(&'a str),
    Command(&'a Command),
    File(&'a FileUse),
}

/// How a call breaks `rule`, if it does so in a way that none of `permits` covers.
pub fn breach(
    call: &Call,
    rule: Placed<'_>,
    permits: &[Placed<'_>],
    surroundings: &dyn Surroundings,
) -> Option<Breach> {
    if rule.check.is_erased() {
        return None;
    }
    breach_by_deed(call, rule, permits, surroundings).or_else(|| {
        let is_permitted = || permits.iter().any(|permit| covers(permit.check, rule.check));
        if !unread::could_concern(&call.unread, &rule.check.target) || is_permitted() {
            return None;
        }
        let deed = format!("involve {}", rule.check.target);
        Some(Breach { verdict: Verdict::Ask, is_sure: false, deed })
    })
}

fn breach_by_deed(
    call: &Call,
    rule: Placed<'_>,
    permits: &[Placed<'_>],
    surroundings: &dyn Surroundings,
) -> Option<Breach> {
    let forbidden = Test::of(rule, surroundings);
    let deeds = (call.commands.iter().map(|(command, is_sure)| (Deed::Command(command), *is_sure)))
        .chain(call.files.iter().map(|file| (Deed::File(file), file.is_sure)))
        .chain([(Deed::Tool(&call.tool), true)]);
    let mut hits =
        deeds.filter_map(|(deed, is_sure)| Some((deed, forbidden.on(deed)? && is_sure))).peekable();
    hits.peek()?;

    let exceptions =
        rule.check.except.iter().map(|target| Test::new(target, &[], rule.folder, surroundings));
    let permitted = permits.iter().filter(|permit| speaks_of(permit.check, rule.check));
    let free: Vec<Test<'_>> =
        exceptions.chain(permitted.map(|&permit| Test::of(permit, surroundings))).collect();
    let mut hits = hits.filter(|&(deed, _)| !free.iter().any(|test| test.frees(deed)));
    let first = hits.next()?;
    let (deed, is_sure) =
        if first.1 { first } else { hits.find(|&(_, is_sure)| is_sure).unwrap_or(first) };
    Some(Breach {
        verdict: if is_sure && rule.check.stance == Stance::Deny {
            Verdict::Deny
        } else {
            Verdict::Ask
        },
        is_sure,
        deed: deed.describe(surroundings.root()),
    })
}

/// A target, ready to be held against deeds.
struct Test<'a> {
    target: &'a Target,
    naming: &'a [String],
    regions: Vec<Region>,
    pattern: Pattern<'a>,
    surroundings: &'a dyn Surroundings,
}

impl<'a> Test<'a> {
    fn of(placed: Placed<'a>, surroundings: &'a dyn Surroundings) -> Self {
        Self::new(&placed.check.target, &placed.check.naming, placed.folder, surroundings)
    }

    fn new(
        target: &'a Target,
        naming: &'a [String],
        folder: &str,
        surroundings: &'a dyn Surroundings,
    ) -> Self {
        let regions = match target {
            Target::Files(_, paths) => Region::all_of(paths, folder, surroundings),
            _ => Vec::new(),
        };
        Self { target, naming, regions, pattern: Pattern::new(target), surroundings }
    }

    /// `None` if the deed is not the target, and otherwise whether that is sure.
    fn on(&self, deed: Deed<'_>) -> Option<bool> {
        match (deed, self.target) {
            (Deed::File(file), Target::Files(access, paths)) => {
                if !files::is_access(file, *access, paths, self.surroundings) {
                    return None;
                }
                self.regions.iter().filter_map(|it| it.is_reached_by(file, self.surroundings)).max()
            }
            (Deed::File(file), Target::Action(_)) if matches!(file.way, Way::Edit | Way::Put) => {
                if !manifest::is_manifest(file.path())
                    || !actions::adds_dependencies(self.pattern.action)
                {
                    return None;
                }
                let (old, new) = file.texts(self.surroundings)?;
                let is_named = |added: &String| {
                    self.naming.is_empty()
                        || self.naming.iter().any(|name| naming::has_segment(added, name))
                };
                manifest::added(file.path(), &old, &new).iter().any(is_named).then_some(true)
            }
            (Deed::Command(command), _) if self.pattern.matches(&command.invocation) => {
                if matches!(self.target, Target::Action(_))
                    && actions::leaves_project_alone(
                        command, self.pattern.action, self.surroundings,
                    )
                {
                    return None;
                }
                let named =
                    self.naming.iter().map(|name| naming::names(command, name, self.surroundings));
                let is_sure = !command.invocation.program.contains(UNKNOWN);
                match named.max_by_key(|named| (*named == Some(true), named.is_none())) {
                    None | Some(Some(true)) => Some(is_sure),
                    Some(None) => Some(false),
                    Some(Some(false)) => None,
                }
            }
            (Deed::Tool(tool), Target::Tool(name)) => {
                keys::tool_names(tool).any(|part| part == name).then_some(true)
            }
            (Deed::Tool(tool), _) => self
                .pattern
                .action
                .values("tools")
                .any(|glob| glob_match(glob, tool))
                .then_some(self.naming.is_empty()),
            _ => None,
        }
    }

    /// Whether the deed is wholly within the target, or is run by a command that is.
    fn frees(&self, deed: Deed<'_>) -> bool {
        match (deed, self.target) {
            (Deed::File(file), Target::Files(access, paths)) => {
                let holds =
                    |spelling: &String| self.regions.iter().any(|region| region.holds(spelling));
                // `mkdir src`, on the way to `src/api`.
                let leads_there = || {
                    file.way == Way::Put
                        && self.regions.iter().any(|region| region.is_below(file.path()))
                };
                files::is_access(file, *access, paths, self.surroundings)
                    && (file.spellings.iter().any(holds) || leads_there())
            }
            (Deed::Command(command), _) => {
                let is_outer = |outer| self.pattern.matches(outer);
                self.on(deed).is_some()
                    || (self.naming.is_empty() && command.via.iter().any(is_outer))
            }
            _ => self.on(deed).is_some(),
        }
    }
}

impl Deed<'_> {
    fn describe(self, root: &str) -> String {
        const LONGEST: usize = 120;
        let short = |text: &str| {
            // Masked first, since half a secret is not recognised.
            let masked = Masked::new(&text[..prose::floor_boundary(text, 40 * LONGEST)]);
            let (start, rest) =
                masked.as_str().split_at(prose::floor_boundary(masked.as_str(), LONGEST));
            format!("{start}{}", if rest.is_empty() { "" } else { "…" }).replace(UNKNOWN, "$")
        };
        match self {
            Self::Tool(tool) => format!("use the tool {}", short(tool)),
            Self::Command(command) => {
                let shown = &command.words[..command.words.len().min(MOST_WORDS_SHOWN)];
                format!("run `{}`", short(&shown.join(" ")))
            }
            Self::File(file) => {
                let verb = match file.way {
                    Way::Mention | Way::Read => "read",
                    Way::Edit | Way::Restore => "change",
                    Way::Move => "move",
                    Way::Put => "write",
                    Way::Remove => "remove",
                    Way::Stage => "commit",
                };
                let name = file
                    .spellings
                    .iter()
                    .find_map(|spelling| path::inside(spelling, root))
                    .filter(|name| !name.is_empty());
                format!("{verb} {}", short(name.unwrap_or(file.path())))
            }
        }
    }
}
