//! Programs in other languages, given on a command line or in a heredoc.
//!
//! They are not parsed. Their string literals show what they might do, which is a reason to pause.

use super::{FileEffect, NamedFile};
use crate::shell::ShellCommand;

const WRITING: &[&str] = &[
    "write", "Write", "appendFile", "'w'", "\"w\"", "'a'", "\"a\"", "'wb'", "\"wb\"", ".dump(",
    "file_put_contents", "shutil.copy", "inplace", ".touch(", "to_csv",
];
const REMOVING: &[&str] =
    &["unlink", "os.remove", "rmtree", "rmSync", "rmdir", "rename", "shutil.move", "File.delete"];
const RUNNING: &[&str] =
    &["subprocess.", "os.system", "os.popen", "execSync", "spawnSync", "exec(", "system("];

pub(super) fn code_of(command: &ShellCommand) -> Option<&str> {
    let invocation = &command.invocation;
    invocation.field("code").next()?;
    let reads_input = matches!(invocation.subcommand(), "" | "-") && invocation.wrapped.is_empty();
    let input = if reads_input { command.input.as_deref() } else { None };
    invocation.values_in("code").next().or(input)
}

/// The paths in the code, each in the ways that the code has.
pub(super) fn files(code: &str) -> Vec<NamedFile> {
    let has_any = |text: &str, cues: &[&str]| cues.iter().any(|cue| text.contains(cue));
    let (writes, removes) = (has_any(code, WRITING), has_any(code, REMOVING));
    let mut files = Vec::new();
    // A pattern such as `*.md` is searched for in some folder that the code does not show.
    let is_named = |literal: &str| is_path(literal) && !literal.starts_with('*');
    for (before, literal, after) in literals(code).filter(|(_, literal, _)| is_named(literal)) {
        let is_only_read = (before.ends_with("open(") && after.starts_with(')'))
            || before.ends_with("readFileSync(")
            || before.ends_with("require(")
            || after.starts_with(").read_");
        files.push(NamedFile::new(FileEffect::Read, literal));
        if writes && !is_only_read {
            files.push(NamedFile::new(FileEffect::Put, literal));
        }
        if removes && !is_only_read {
            files.push(NamedFile {
                is_deep: before.ends_with("rmtree("),
                ..NamedFile::new(FileEffect::Remove, literal)
            });
        }
    }
    files
}

/// The commands that the code seems to run, as a script.
pub(super) fn commands(code: &str) -> Option<String> {
    let calls = code
        .lines()
        .filter_map(|line| Some(&line[RUNNING.iter().filter_map(|cue| line.find(cue)).min()?..]));
    let words = |call| literals(call).map(|(_, literal, _)| literal).collect::<Vec<_>>().join(" ");
    let script: Vec<String> = calls.map(words).collect();
    if script.is_empty() { None } else { Some(script.join("\n")) }
}

/// Each string literal, between the code before it and the code after it.
fn literals(code: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut rest = code;
    std::iter::from_fn(move || {
        let (before, quoted) = rest.split_at(rest.find(['\'', '"'])?);
        let is_long = quoted.starts_with("'''") || quoted.starts_with("\"\"\"");
        let (quote, inner) = quoted.split_at(if is_long { 3 } else { 1 });
        // An apostrophe in a comment opens nothing beyond its line.
        let length = inner
            .find(|c| !is_long && (c == '\n' || quote.starts_with(c)))
            .or_else(|| inner.find(quote))?;
        rest = inner[length..].strip_prefix(quote).unwrap_or(&inner[length..]);
        Some((before, &inner[..length], rest))
    })
}

fn is_path(literal: &str) -> bool {
    literal.len() > 2 && !literal.contains(|c: char| c.is_whitespace() || "()<>=\\:".contains(c))
}
