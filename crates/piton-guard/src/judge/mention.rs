//! Whether an operation touches something that a warning names.
//!
//! Talking about a thing does not touch it, so messages, search patterns and source files that
//! bear its name do not count.

use super::commands::arguments;
use super::naming::has_segment;
use super::operation::Operation;
use crate::call::FileEffect;
use crate::file_system::FileSystem;
use crate::invocation::Invocation;
use crate::path;
use crate::shell::ShellCommand;

/// Source code and prose, as opposed to settings and data.
const SOURCE_EXTENSIONS: [&str; 24] = [
    "c", "cpp", "cs", "css", "go", "h", "html", "java", "js", "jsx", "kt", "md", "mdx", "php",
    "py", "rb", "rs", "rst", "sh", "svelte", "swift", "ts", "tsx", "vue",
];
/// Options whose value is a message or selects tests.
const DESCRIBING_OPTIONS: [&str; 6] = ["-m", "--message", "--title", "--body", "-k", "--grep"];
/// Programs whose arguments of several words are run, and are not prose.
const CLIENTS: [&str; 7] = ["psql", "mysql", "sqlite3", "mongosh", "redis-cli", "ssh", "curl"];

pub(super) fn touches(operation: Operation<'_>, names: &[String], fs: &dyn FileSystem) -> bool {
    let is_named = |text: &str| names.iter().any(|name| has_name(text, name));
    match operation {
        Operation::Command(command) => words_that_act(command).into_iter().any(is_named),
        Operation::File(file) => {
            let name = path::inside(file.path(), fs.root()).unwrap_or(file.path());
            let is_used = !matches!(file.effect, FileEffect::Mention | FileEffect::Stage);
            let is_searched = file.is_deep && file.effect == FileEffect::Read;
            is_used && !is_searched && !is_source(name) && is_named(name)
        }
        Operation::Tool(tool) => tool.starts_with("mcp__") && is_named(tool),
        Operation::Finish => false,
    }
}

/// A file or a host must be named whole: `.env` is not in `.env.example` or `NODE_ENV`.
fn has_name(text: &str, name: &str) -> bool {
    if !name.contains('.') {
        return has_segment(text, name);
    }
    let mut parts = text.split(|c: char| c.is_whitespace() || "/@:=,".contains(c));
    parts.any(|part| part.eq_ignore_ascii_case(name))
}

/// The words of a command that say what it runs, and against what.
fn words_that_act(command: &ShellCommand) -> Vec<&str> {
    let invocation = &command.invocation;
    if !acts_on_arguments(invocation) {
        return Vec::new();
    }
    let described =
        |word: &str| DESCRIBING_OPTIONS.iter().any(|it| invocation.value(it) == Some(word));
    let is_client = CLIENTS.contains(&invocation.program.as_str());
    let acts = |word: &&str| {
        let is_prose = word.contains(char::is_whitespace) && !is_client;
        !is_prose && !described(word) && !is_source(word)
    };
    let script = invocation.script.iter().map(|script| script.name.as_str());
    let settings = invocation.values.iter().map(|(name, _)| name);
    let others = command.words.first().into_iter().chain(&invocation.flags).chain(settings);
    arguments(invocation).filter(acts).chain(script).chain(others.map(String::as_str)).collect()
}

fn acts_on_arguments(invocation: &Invocation) -> bool {
    match (invocation.program.as_str(), invocation.subcommand()) {
        ("git", subcommand) => subcommand == "push",
        ("gh" | "glab", subcommand) => !["pr", "mr", "issue", "search"].contains(&subcommand),
        _ => !invocation.is_looking(),
    }
}

fn is_source(name: &str) -> bool {
    !name.contains("://")
        && name
            .rsplit_once('.')
            .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}
