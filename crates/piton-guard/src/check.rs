//! What a rule compiles to.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::conditions::{Conditions, any_of};
use super::path;
use super::tables::{Action, FileKind};

/// One thing that a rule forbids or permits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    #[serde(rename = "stance")]
    pub policy: Policy,

    pub target: Target,
    /// Branches, environments or packages. If there are any, a call must name one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub naming: Vec<String>,
    /// Calls that the same rule leaves free.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Target>,
    /// What the rule says to use instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
    /// For a permit, the ways of changing its files that the request did not name. "Fix the tests"
    /// does not name deleting them, so a ban on that still holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unasked: Vec<Access>,
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub when: Conditions,
    /// True if the rule may not mean this, so that the check can at most pause a call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
}

/// Whether a target is forbidden or permitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Policy {
    /// The target is forbidden.
    Deny,
    /// The user must be asked first.
    Ask,
    /// The target is no longer forbidden.
    Permit,
    /// The target is no longer forbidden, and there is no need to ask.
    Trust,
}

/// A kind of tool call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// Doing something to files.
    Files(Access, Paths),
    /// A program with at least these subcommands, flags and arguments.
    Command(Vec<String>),
    /// A flag, assignment or host, given to any program; or, ending in a space, SQL for a client.
    Argument(String),
    /// An entry of `tables/actions.txt`.
    Action(Action),
    /// A script or build target with this word in its name.
    Task(String),
    /// Running some tests.
    Tests(Suite),
    /// A tool or an MCP server, in lower case.
    Tool(String),
    /// A path, a host or an argument that has one of these words in it, such as `staging`.
    Mention(Vec<String>),
    /// The end of a turn.
    Finish,
}

/// What is done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// Creating, changing or deleting it.
    Write,
    /// Changing or deleting one that exists.
    Alter,
    /// Writing it with an editor, as opposed to deleting it or having git restore it.
    EditByHand,
    /// Writing all of it anew.
    Replace,
    /// Creating it.
    Create,
    /// Deleting it, or moving it away.
    Delete,
    /// Reading its content.
    Read,
    /// Adding it to a commit.
    Stage,
}

/// The files that a check is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Paths {
    /// The whole project.
    All,
    /// A file, a folder or a glob, as the user wrote it.
    Pattern(String),
    /// An entry of `tables/files.txt`.
    Kind(FileKind),
    /// Globs as in `.gitignore`, from the top of the project. A later `!glob` excludes.
    Globs(Vec<String>),
}

/// The tests that a check is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suite {
    /// Any test.
    Any,
    /// All tests in one run.
    Whole,
    /// The tests with a name such as `e2e`.
    Named(String),
}

impl Check {
    pub fn new(policy: Policy, target: Target) -> Self {
        Self {
            policy,
            target,
            naming: Vec::new(),
            except: Vec::new(),
            instead: None,
            unasked: Vec::new(),
            when: Conditions::default(),
            is_guess: false,
        }
    }

    /// True if the check can stop a call, and false if it permits one.
    pub fn stops(&self) -> bool {
        matches!(self.policy, Policy::Deny | Policy::Ask)
    }

    /// True if this permit sets `ban` aside for longer than the current turn.
    ///
    /// "You can commit now" answers "ask before committing" once; it does not end the asking.
    pub fn outlasts_turn_for(&self, ban: &Self) -> bool {
        self.policy == Policy::Trust
            || ban.policy == Policy::Deny
            || matches!(ban.target, Target::Files(..))
    }

    /// True if the check is about a particular file or folder, and not a glob such as `*.lock`.
    pub fn names_path(&self) -> bool {
        self.target.pattern().is_some_and(|pattern| !pattern.starts_with('*'))
    }
}

impl Target {
    /// The file, folder or glob that the target names, if any.
    pub fn pattern(&self) -> Option<&str> {
        if let Self::Files(_, Paths::Pattern(pattern)) = self { Some(pattern) } else { None }
    }

    /// True if the target is a single file, as far as its name shows.
    pub(super) fn is_one_file(&self) -> bool {
        self.pattern().is_some_and(|name| {
            !path::is_glob(name) && !name.ends_with('/') && path::file_name(name).contains('.')
        })
    }

    /// The words of a command target; empty for any other target.
    pub(super) fn words(&self) -> &[String] {
        if let Self::Command(words) = self { words } else { &[] }
    }

    pub(super) fn suite_name(&self) -> Option<&str> {
        if let Self::Tests(Suite::Named(name)) = self { Some(name) } else { None }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let policy = match self.policy {
            Policy::Deny | Policy::Ask if self.is_guess => "pauses",
            Policy::Deny => "stops",
            Policy::Ask => "asks before",
            Policy::Permit | Policy::Trust => "permits",
        };
        write!(f, "{policy} {}", self.target)?;
        if !self.naming.is_empty() {
            write!(f, " ({})", self.naming.join(" or "))?;
        }
        self.when.fmt(f)?;
        // What to use instead is free by its nature.
        let is_instead =
            |target: &&Target| matches!(target, Target::Command(_)) && self.instead.is_some();
        for target in self.except.iter().filter(|target| !is_instead(target)) {
            write!(f, ", but not {target}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Files(access, paths) => {
                let verb = match access {
                    Access::Write => "writing",
                    Access::Alter => "changing existing",
                    Access::EditByHand => "hand-editing",
                    Access::Replace => "overwriting",
                    Access::Create => "creating",
                    Access::Delete => "deleting",
                    Access::Read => "reading",
                    Access::Stage => "committing",
                };
                match paths {
                    Paths::All => write!(f, "{verb} files in the project"),
                    Paths::Pattern(pattern) => write!(f, "{verb} {}", abridged_glob(pattern)),
                    Paths::Kind(kind) => write!(f, "{verb} {}", kind.name()),
                    Paths::Globs(globs) => write!(f, "{verb} {}", abridged_list(globs)),
                }
            }
            Self::Command(words) => write!(f, "running `{}`", words.join(" ")),
            Self::Argument(argument) => write!(f, "passing `{}`", argument.trim_end()),
            Self::Action(action) => f.write_str(action.name()),
            Self::Task(name) => write!(f, "running the {name} script"),
            Self::Tests(Suite::Any) => f.write_str("running tests"),
            Self::Tests(Suite::Whole) => f.write_str("running the whole test suite"),
            Self::Tests(Suite::Named(name)) => write!(f, "running the {name} tests"),
            Self::Tool(name) => write!(f, "using the tool {name}"),
            Self::Mention(names) => write!(f, "touching {}", any_of(names)),
            Self::Finish => f.write_str("ending a turn"),
        }
    }
}

/// The most globs, or alternatives in one glob, that a description shows.
const MAX_SHOWN: usize = 5;

/// The glob, with only the first few of a long list of extensions: `*.{ts,tsx,js,jsx,…}`.
fn abridged_glob(glob: &str) -> String {
    let Some((stem, list)) = glob.strip_suffix('}').and_then(|it| it.rsplit_once(".{")) else {
        return glob.to_owned();
    };
    let extensions: Vec<&str> = list.split(',').collect();
    if extensions.len() <= MAX_SHOWN {
        return glob.to_owned();
    }
    format!("{stem}.{{{},…}}", extensions[..MAX_SHOWN - 1].join(","))
}

/// All of the globs, or the first few of many.
fn abridged_list(globs: &[String]) -> String {
    let globs: Vec<String> = globs.iter().map(|glob| abridged_glob(glob)).collect();
    match globs.split_at_checked(MAX_SHOWN - 1) {
        Some((shown, rest)) if rest.len() > 1 => format!("{} and more", shown.join(", ")),
        _ => globs.join(", "),
    }
}
