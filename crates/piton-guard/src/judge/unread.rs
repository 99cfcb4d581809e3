//! Whether the part of a call that was not read could concern a check, going by its words.

use super::actions;
use crate::call::Unread;
use crate::check::{Paths, Target};
use crate::invocation::Invocation;
use crate::path;
use crate::tables::{PROGRAMS, TableEntry};

pub(super) fn could_concern(unread: &Unread, target: &Target) -> bool {
    if unread.is_empty() {
        return false;
    }
    match target {
        Target::Files(_, Paths::All) => true,
        Target::Files(_, Paths::Pattern(pattern)) => mentions_path(unread, pattern),
        Target::Files(_, Paths::Kind(kind)) => {
            kind.globs().any(|pattern| !pattern.starts_with('!') && mentions_path(unread, pattern))
        }
        Target::Files(_, Paths::Globs(globs)) => {
            globs.iter().any(|glob| !glob.starts_with('!') && mentions_path(unread, glob))
        }
        Target::Command(words) => {
            let command = Invocation::parse(words);
            mentions_command(unread, &command.program, command.subcommand())
        }
        Target::Argument(name) | Target::Task(name) => unread.mentions(name),
        Target::Action(action) => mentions_action(unread, action.entry()),
        Target::Tests(_) => unread.words().any(|word| {
            ["test", "tests", "e2e", "spec"].contains(&word)
                || PROGRAMS.get(word).is_some_and(|program| program.has("is", "tests"))
        }),
        Target::Tool(_) | Target::Mention(_) | Target::Finish => false,
    }
}

/// Any part of a path counts, since removing a folder reaches what is in it. The folders above the
/// project do not.
fn mentions_path(unread: &Unread, pattern: &str) -> bool {
    let pattern = if path::is_absolute(pattern) { path::file_name(pattern) } else { pattern };
    let parts = pattern.split(['/', ',', '{', '}']);
    let names: Vec<&str> = parts.filter(|part| part.contains(char::is_alphanumeric)).collect();
    names.is_empty() || names.iter().any(|name| unread.mentions(name))
}

/// Only git's subcommands are asked for, since those of other programs have short forms.
fn mentions_command(unread: &Unread, program: &str, subcommands: &str) -> bool {
    unread.mentions(program)
        && (program != "git" || subcommands.split('|').any(|name| unread.mentions(name)))
}

fn mentions_action(unread: &Unread, action: TableEntry) -> bool {
    let is_mentioned = |pattern: &str| {
        let mut words = pattern.trim_start_matches("task:").split_whitespace();
        let (programs, subcommands) = (words.next().unwrap_or_default(), words.next());
        programs
            .split('|')
            .any(|program| mentions_command(unread, program, subcommands.unwrap_or_default()))
    };
    action.values("runs").any(is_mentioned)
        || actions::cases_of(action).any(|case| mentions_action(unread, case))
        || (action.has("is", "manifest")
            && actions::MANIFESTS.iter().any(|name| unread.mentions(name)))
}
