//! The index from calls to checks. A check is filed under one key, and every call that it could stop
//! has that key among its own, so a hook reads only the few checks that concern it.

use std::collections::BTreeSet;

use fast_glob::glob_match;

use super::{adds_dependencies, commands, manifest};
use crate::guard::call::{Call, Way};
use crate::guard::check::{Access, Check, Paths, Target};
use crate::guard::invocation::Invocation;
use crate::guard::path::{self, UNKNOWN};
use crate::guard::tables::ACTIONS;

/// Reading every check costs less than looking up more keys than this.
const MOST_KEYS: usize = 200;

impl Check {
    /// The key of every check that permits something.
    pub const PERMITS: &str = "permit";

    /// The key to file it under.
    pub fn key(&self) -> String {
        match &self.target {
            _ if !self.stops() => Self::PERMITS.into(),
            Target::Files(access, paths) => {
                let is_literal = |part: &&str| {
                    !["", ".", "..", "~", "$HOME"].contains(part)
                        && !part.contains(['*', '?', '{', '[', '\\'])
                };
                let part = match paths {
                    Paths::Pattern(pattern) if !pattern.contains(',') => {
                        pattern.rsplit('/').find(is_literal)
                    }
                    _ => None,
                };
                format!("{}{}", access_key(*access), part.unwrap_or_default().to_lowercase())
            }
            Target::Command(words) => {
                let command = Invocation::parse(words);
                let subcommand = Some(command.subcommand()).filter(|word| is_plain(word));
                format!("run {} {}", command.program, subcommand.unwrap_or_default())
            }
            Target::Argument(_) => "argument".into(),
            Target::Action(name) => format!("action {name}"),
            Target::Task(_) | Target::Tests(_) => "task".into(),
            Target::Tool(name) => format!("tool {name}"),
        }
    }
}

impl Call {
    /// The keys of the checks that could stop it; `None` if any check could.
    pub fn keys(&self) -> Option<BTreeSet<String>> {
        let mut keys: BTreeSet<String> =
            tool_names(&self.tool).map(|name| format!("tool {name}")).collect();
        for file in &self.files {
            let access = match file.way {
                Way::Mention => continue,
                Way::Read => Access::Read,
                Way::Stage => Access::Stage,
                Way::Edit | Way::Put | Way::Remove => Access::Write,
            };
            if file.is_deep || path::is_glob(file.path()) || keys.len() > MOST_KEYS {
                return None;
            }
            // The empty part before the first slash is the key of patterns without a literal part.
            let parts = file.spellings.iter().flat_map(|spelling| spelling.split('/')).chain([""]);
            keys.extend(parts.map(|part| format!("{}{}", access_key(access), part.to_lowercase())));
        }
        for (command, _) in &self.commands {
            let script = commands::script_run_by(&command.invocation);
            for invocation in script.iter().chain([&command.invocation]) {
                if invocation.program.contains(UNKNOWN) || keys.len() > MOST_KEYS {
                    return None;
                }
                let operands = invocation
                    .operands
                    .iter()
                    .map(|word| word.trim_start_matches("./").trim_end_matches('/'));
                let subcommands = operands.filter(|word| is_plain(word)).chain([""]);
                keys.extend(subcommands.map(|word| format!("run {} {word}", invocation.program)));
            }
            keys.insert("argument".into());
            if commands::may_run_task(&command.invocation) {
                keys.insert("task".into());
            }
        }
        let edits_manifest = self.files.iter().any(|file| {
            matches!(file.way, Way::Edit | Way::Put) && manifest::is_manifest(file.path())
        });
        let actions = ACTIONS.entries().filter(|&action| {
            self.commands.iter().any(|(command, _)| commands::performs(&command.invocation, action))
                || action.values("tools").any(|glob| glob_match(glob, &self.tool))
                || (edits_manifest && adds_dependencies(action))
        });
        keys.extend(actions.map(|action| format!("action {}", action.name())));
        (keys.len() <= MOST_KEYS).then_some(keys)
    }
}

fn access_key(access: Access) -> &'static str {
    match access {
        Access::Read => "read ",
        Access::Stage => "stage ",
        Access::Write | Access::Alter | Access::Create | Access::Delete => "write ",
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
