//! Holds a call against checks.

mod commands;
mod files;
mod keys;
mod manifest;
mod scope;

use fast_glob::glob_match;
use files::Region;
pub(super) use scope::{covers, speaks_of, typical_command};

use super::call::{Call, FileUse, Surroundings, Way};
use super::check::{Check, Stance, Target};
use super::path::{self, UNKNOWN};
use super::shell::Command;
use super::tables::{ACTIONS, Entry};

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
    /// What the call does, such as "run `npm install`".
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
    let test = |placed: Placed<'_>| {
        Test::new(placed.check, &placed.check.target, placed.folder, surroundings)
    };
    let forbidden = test(rule);
    let deeds = (call.commands.iter().map(|(command, is_sure)| (Deed::Command(command), *is_sure)))
        .chain(call.files.iter().map(|file| (Deed::File(file), file.is_sure)))
        .chain([(Deed::Tool(&call.tool), true)]);
    let mut hits =
        deeds.filter_map(|(deed, is_sure)| Some((deed, forbidden.on(deed)? && is_sure))).peekable();
    hits.peek()?;

    let exceptions = rule
        .check
        .except
        .iter()
        .map(|target| Test::new(rule.check, target, rule.folder, surroundings));
    let permitted = permits
        .iter()
        .filter(|permit| speaks_of(permit.check, rule.check))
        .map(|&permit| test(permit));
    let free: Vec<Test<'_>> = exceptions.map(Test::unnamed).chain(permitted).collect();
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
    target: Target,
    naming: Vec<String>,
    regions: Vec<Region>,
    action: Entry,
    surroundings: &'a dyn Surroundings,
}

impl<'a> Test<'a> {
    fn new(
        check: &Check,
        target: &Target,
        folder: &str,
        surroundings: &'a dyn Surroundings,
    ) -> Self {
        let mut test = Self {
            target: target.clone(),
            naming: check.naming.clone(),
            regions: Vec::new(),
            action: Entry::default(),
            surroundings,
        };
        match target {
            Target::Files(_, paths) => test.regions = Region::all_of(paths, folder, surroundings),
            Target::Action(name) => test.action = ACTIONS.get(name).unwrap_or_default(),
            _ => {}
        }
        test
    }

    fn unnamed(self) -> Self {
        Self { naming: Vec::new(), ..self }
    }

    /// `None` if the deed is not the target, and otherwise whether that is sure.
    fn on(&self, deed: Deed<'_>) -> Option<bool> {
        match (deed, &self.target) {
            (Deed::File(file), Target::Files(access, _)) => {
                let is_reached = || {
                    self.regions.iter().any(|region| region.is_reached_by(file, self.surroundings))
                };
                (files::is_access(file, *access, self.surroundings) && is_reached()).then_some(true)
            }
            (Deed::File(file), _) if adds_dependencies(self.action) => {
                if !matches!(file.way, Way::Edit | Way::Put) || !manifest::is_manifest(file.path())
                {
                    return None;
                }
                let (old, new) = file.texts(self.surroundings)?;
                let is_named = |added: &String| {
                    self.naming.is_empty()
                        || self.naming.iter().any(|name| commands::has_segment(added, name))
                };
                manifest::added(file.path(), &old, &new).iter().any(is_named).then_some(true)
            }
            (Deed::Command(command), target) if commands::is_target(command, target) => {
                let named = self
                    .naming
                    .iter()
                    .map(|name| commands::names(command, name, self.surroundings));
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
                .action
                .values("tools")
                .any(|glob| glob_match(glob, tool))
                .then_some(self.naming.is_empty()),
            _ => None,
        }
    }

    /// Whether the deed is wholly within the target, or is run by a command that is.
    fn frees(&self, deed: Deed<'_>) -> bool {
        match (deed, &self.target) {
            (Deed::File(file), Target::Files(access, _)) => {
                let holds =
                    |spelling: &String| self.regions.iter().any(|region| region.holds(spelling));
                // `mkdir src`, on the way to `src/api`.
                let leads_there = || {
                    file.way == Way::Put
                        && self.regions.iter().any(|region| region.is_below(file.path()))
                };
                files::is_access(file, *access, self.surroundings)
                    && (file.spellings.iter().any(holds) || leads_there())
            }
            (Deed::Command(command), target) => {
                let is_outer = |invocation: &_| {
                    commands::is_target(
                        &Command { invocation: Clone::clone(invocation), ..Command::default() },
                        target,
                    )
                };
                self.on(deed).is_some()
                    || (self.naming.is_empty() && command.via.iter().any(is_outer))
            }
            _ => self.on(deed).is_some(),
        }
    }
}

fn adds_dependencies(action: Entry) -> bool {
    action.has("is", "manifest")
        || action.values("includes").filter_map(|name| ACTIONS.get(name)).any(adds_dependencies)
}

impl Deed<'_> {
    fn describe(self, root: &str) -> String {
        const LONGEST: usize = 120;
        let short = |text: &str| {
            let cut = crate::prose::floor_boundary(text, LONGEST);
            format!("{}{}", &text[..cut], if cut < text.len() { "…" } else { "" })
                .replace(UNKNOWN, "…")
        };
        match self {
            Self::Tool(tool) => format!("use the tool {}", short(tool)),
            Self::Command(command) => format!("run `{}`", short(&command.words.join(" "))),
            Self::File(file) => {
                let verb = match file.way {
                    Way::Mention | Way::Read => "read",
                    Way::Edit => "change",
                    Way::Put => "write",
                    Way::Remove => "remove",
                    Way::Stage => "commit",
                };
                let name = path::inside(file.path(), root).filter(|name| !name.is_empty());
                format!("{verb} {}", short(name.unwrap_or(file.path())))
            }
        }
    }
}
