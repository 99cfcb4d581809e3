//! The index from calls to checks. Every call that a check could stop has one of the check's keys
//! among its own, so a hook reads only the few checks that concern it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{manifest, tasks};
use crate::call::{FileEffect, FileUse, ToolCall};
use crate::check::{Access, Check, Paths, Target};
use crate::file_system::FileSystem;
use crate::invocation::Invocation;
use crate::path::{self, UNKNOWN};
use crate::tables::{ACTIONS, Action};
use crate::text::{Revision, TextCondition};

const PERMITS: &str = "permit";
const ACTION: &str = "action";
const ARGUMENT: &str = "argument";
const MENTION: &str = "mention";
const FINISH: &str = "finish";
const ABOVE: &str = "above ";
const WRITE: &str = "write ";
/// Starts the key of a check on added text. The rest is the literals of its pattern.
const TEXT: &str = "text ";
/// For a folder with more in it, or for more folders than this, every check on files is read.
const MAX_NAMES_BELOW: usize = 100;

impl Check {
    /// The keys under which the store indexes this check.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = self.target_keys();
        if self.stops() && self.when.is_duty() {
            keys.push(CheckKeys::DUTY.into());
            if self.when.needs.iter().chain(&self.when.changed).any(is_looking) {
                keys.push(CheckKeys::DUTY_TO_LOOK.into());
            }
        }
        keys
    }

    fn target_keys(&self) -> Vec<String> {
        vec![match &self.target {
            _ if !self.stops() => PERMITS.into(),
            Target::Files(access, paths) => {
                let literals = self.when.text.iter().filter_map(TextCondition::needed_literals);
                match literals.max_by_key(|literals| !literals.is_empty()) {
                    Some(literals) => format!("{TEXT}{literals}"),
                    None => return file_keys(*access, paths),
                }
            }
            Target::Command(words) => {
                let command = Invocation::parse(words);
                let subcommand = Some(command.subcommand()).filter(|word| is_plain(word));
                command_key(&command.program, subcommand.unwrap_or_default())
            }
            Target::Argument(_) => ARGUMENT.into(),
            // Any command does it, and every call has this key.
            Target::Action(Action::RunShellCommand) => MENTION.into(),
            Target::Action(_) | Target::Task(_) | Target::Tests(_) => ACTION.into(),
            Target::Tool(name) => format!("tool {name}"),
            Target::Mention(_) => MENTION.into(),
            Target::Finish => FINISH.into(),
        }]
    }
}

/// True for a step that [`ToolCall::steps`] gives only on request.
fn is_looking(step: &Target) -> bool {
    match step {
        Target::Files(access, _) => *access == Access::Read,
        Target::Command(words) => Invocation::parse(words).is_looking(),
        Target::Tool(_) => true,
        _ => false,
    }
}

/// The last plain part of a pattern, and for calls on whole folders, the parts above it.
fn file_keys(access: Access, paths: &Paths) -> Vec<String> {
    let pattern = match paths {
        Paths::Pattern(pattern) if !pattern.contains(',') => pattern.to_lowercase(),
        Paths::Pattern(_) | Paths::Kind(_) | Paths::Globs(_) | Paths::All => String::new(),
    };
    let is_literal = |part: &&str| {
        !["", ".", "..", "~", "$home"].contains(part) && !part.contains(['*', '?', '{', '[', '\\'])
    };
    let mut parts = pattern.rsplit('/').filter(is_literal);
    let own = format!("{}{}", access_key(access), parts.next().unwrap_or_default());
    [own].into_iter().chain(parts.map(|part| format!("{ABOVE}{part}"))).collect()
}

/// The keys of the checks that could stop a call.
#[derive(Clone, Debug, Default)]
pub struct CheckKeys {
    exact: BTreeSet<String>,
    /// Every key that starts with one of these, for a glob, a folder or an unknown program.
    starts: BTreeSet<&'static str>,
    /// The files that the call writes text to.
    revisions: Vec<Arc<Revision>>,
}

impl CheckKeys {
    /// A further key of every duty, which no call has. It tells whether steps must be recorded.
    pub const DUTY: &str = "step";
    /// The same for a duty that asks for a step such as reading a file.
    pub const DUTY_TO_LOOK: &str = "step look";

    /// The key of every check that permits something.
    pub fn of_permits() -> Self {
        Self { exact: BTreeSet::from([PERMITS.to_owned()]), ..Self::default() }
    }

    /// Keys that find every check exactly once.
    pub fn all() -> Self {
        Self { starts: BTreeSet::from([""]), ..Self::default() }
    }

    /// The keys as a list, or `None` if they include every key with some prefix.
    pub fn list(&self) -> Option<&BTreeSet<String>> {
        if self.starts.is_empty() { Some(&self.exact) } else { None }
    }

    /// Further keys, which [`Self::list`] leaves out and which must each be put to [`Self::has`].
    pub fn unlisted(&self) -> Option<Range<&'static str>> {
        if self.revisions.is_empty() { None } else { Some(TEXT.."text!") }
    }

    pub fn has(&self, key: &str) -> bool {
        let is_written = |literals| self.revisions.iter().any(|text| text.may_match(literals));
        let is_further = key.starts_with(ABOVE) || key.starts_with(Self::DUTY);
        self.exact.contains(key)
            || key.strip_prefix(TEXT).is_some_and(is_written)
            || (!is_further && self.starts.iter().any(|start| key.starts_with(start)))
    }

    /// True if the call may write to a file or folder of this name, or below one.
    pub fn may_write(&self, name: &str) -> bool {
        self.has(&format!("{WRITE}{}", name.to_lowercase()))
    }

    /// True if the call may run a program, or a program and its subcommand.
    pub fn may_run(&self, command: &str) -> bool {
        let (program, subcommand) = command.split_once(' ').unwrap_or((command, ""));
        self.has(&command_key(program, subcommand))
    }

    fn add_file(&mut self, file: &FileUse, fs: &dyn FileSystem) {
        let access = access_key(match file.effect {
            FileEffect::Mention => return,
            FileEffect::Read => Access::Read,
            FileEffect::Stage => Access::Stage,
            FileEffect::Edit
            | FileEffect::Put
            | FileEffect::Restore
            | FileEffect::Remove
            | FileEffect::Move => Access::Write,
        });
        self.revisions.extend(file.revision(fs).cloned());
        if (file.is_deep || path::is_glob(file.path())) && !self.starts.contains(access) {
            for spelling in &file.spellings {
                self.add_folder(path::literal_start(spelling), access, fs);
            }
        }
        // The empty part is the key of patterns that have no literal one.
        let parts = file.spellings.iter().flat_map(|spelling| spelling.split('/')).chain([""]);
        self.exact.extend(parts.map(|part| format!("{access}{}", part.to_lowercase())));
        if access == WRITE && manifest::is_manifest(file.path()) {
            self.exact.insert(ACTION.into());
        }
    }

    fn add_folder(&mut self, folder: &str, access: &'static str, fs: &dyn FileSystem) {
        let is_part = path::inside(folder, fs.root()).is_some_and(|name| !name.is_empty());
        let room = MAX_NAMES_BELOW.saturating_sub(self.exact.len());
        let names = if is_part && room > 0 { fs.names_below(folder, room) } else { None };
        match names {
            Some(names) => self
                .exact
                .extend(names.iter().map(|name| format!("{access}{}", name.to_lowercase()))),
            None => _ = self.starts.insert(access),
        }
        self.exact.insert(format!("{ABOVE}{}", path::file_name(folder).to_lowercase()));
    }

    fn add_command(&mut self, invocation: &Invocation) {
        if invocation.program.contains(UNKNOWN) {
            self.starts.insert("run ");
        }
        let operands = invocation
            .operands
            .iter()
            .map(|word| word.trim_start_matches("./").trim_end_matches('/'));
        let subcommands = operands.filter(|word| is_plain(word)).chain([""]);
        self.exact.extend(subcommands.map(|word| command_key(&invocation.program, word)));
        self.exact.insert(ARGUMENT.into());
        if tasks::may_run_one(invocation) || ACTIONS.holding(&invocation.program).next().is_some() {
            self.exact.insert(ACTION.into());
        }
    }
}

impl ToolCall {
    /// The keys of the checks that could stop this call.
    pub fn keys(&self, fs: &dyn FileSystem) -> CheckKeys {
        if !self.unread.is_empty() {
            return CheckKeys::all();
        }
        let mut keys = CheckKeys::default();
        keys.exact.insert(if self.is_finish { FINISH } else { MENTION }.into());
        keys.exact.extend(tool_names(&self.tool).map(|name| format!("tool {name}")));
        for file in &self.files {
            keys.add_file(file, fs);
        }
        for invocation in self.commands.iter().map(|(command, _)| &command.invocation) {
            keys.add_command(invocation);
            for script in invocation.layers().skip(1).chain(&invocation.written_as) {
                keys.add_command(script);
            }
        }
        if self.tool.starts_with("mcp__") || (self.files.is_empty() && self.commands.is_empty()) {
            keys.exact.insert(ACTION.into());
        }
        keys
    }
}

fn command_key(program: &str, subcommand: &str) -> String {
    format!("run {program} {}", subcommand.to_lowercase())
}

fn access_key(access: Access) -> &'static str {
    match access {
        Access::Read => "read ",
        Access::Stage => "stage ",
        Access::Write
        | Access::Alter
        | Access::EditByHand
        | Access::Replace
        | Access::Create
        | Access::Delete => WRITE,
    }
}

fn is_plain(word: &str) -> bool {
    word.len() <= 64 && !word.contains(['*', '/', '.', ' '])
}

/// The names by which a rule can mean a tool: its own, and an MCP tool's server and short name.
pub(super) fn tool_names(tool: &str) -> impl Iterator<Item = &str> {
    let parts = tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
    let of_server = parts.into_iter().flat_map(move |(server, name)| {
        ["mcp", name, server, &tool[..tool.len() - name.len() - 2]]
            .into_iter()
            .chain(server.split(['_', '-']))
    });
    std::iter::once(tool).chain(of_server)
}
