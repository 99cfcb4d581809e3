//! What a command prints, where that can be told without running it. A list of files is given as
//! the globs that describe it.

use super::ShellCommand;
use crate::path::{self, UNKNOWN};

pub(super) fn of(command: &ShellCommand, root: &str) -> Option<String> {
    let ShellCommand { invocation, words, input, folder, .. } = command;
    let operands = invocation.operands.as_slice();
    let some_of = |places: &[String]| {
        if places.is_empty() {
            return None;
        }
        let described = places.iter().map(|place| {
            let is_file = path::file_name(place).trim_start_matches('.').contains('.');
            if is_file {
                place.clone()
            } else {
                format!("{}/{UNKNOWN}", place.trim_end_matches('/'))
            }
        });
        Some(described.collect::<Vec<_>>().join("\n"))
    };
    match (invocation.program.as_str(), invocation.subcommand()) {
        ("echo", _) => {
            let is_option = |word: &&String| ["-n", "-e", "-ne"].contains(&word.as_str());
            let text: Vec<&str> =
                words[1..].iter().skip_while(is_option).map(String::as_str).collect();
            Some(text.join(" ") + "\n")
        }
        ("printf", format) if format.starts_with('%') => Some(operands[1..].join("\n")),
        ("printf", format) => Some(format.replace("\\n", "\n")),
        ("cat" | "sort" | "uniq", "" | "-") | ("tee", _) => input.clone(),
        ("pwd", _) => Some(folder.clone()),
        ("mktemp", "") => Some(path::SCRATCH.into()),
        ("which" | "realpath", name) if !name.is_empty() => Some(name.to_owned()),
        ("command", _) if invocation.has_flag("-v") => invocation.wrapped.first().cloned(),
        ("git", "rev-parse") if invocation.has_flag("--show-toplevel") => Some(root.to_owned()),
        ("git", "branch" | "rev-parse")
            if ["--show-current", "--abbrev-ref"].iter().any(|flag| invocation.has_flag(flag)) =>
        {
            Some("HEAD".into())
        }
        ("git", "ls-files") => some_of(&operands[1..]),
        ("find", _) => Some(found_by(words).join("\n")),
        ("ls", _) => some_of(operands),
        ("grep" | "rg", _) if invocation.has_flag("-l") => some_of(operands.get(1..)?),
        // A filter leaves some of a list, so only their folder is still known.
        ("grep" | "head" | "tail", _) => {
            let folders = input.as_deref()?.lines().filter(|line| line.contains(['*', UNKNOWN]));
            some_of(&folders.map(|line| path::literal_start(line).to_owned()).collect::<Vec<_>>())
        }
        _ => None,
    }
}

/// The files that a `find` command selects.
pub(crate) fn found_by(words: &[String]) -> Vec<String> {
    const PLAIN: [&str; 6] = ["-name", "-iname", "-type", "-print", "-print0", "-delete"];
    let expression_start = words.iter().position(|word| word.starts_with(['-', '(', '!']));
    let (places, expression) = words.split_at(expression_start.unwrap_or(words.len()).max(1));
    let tests = expression.split(|word| word.starts_with("-exec")).next().unwrap_or_default();
    let is_plain =
        tests.iter().all(|word| !word.starts_with(['-', '!']) || PLAIN.contains(&word.as_str()));
    let name = tests.windows(2).find(|pair| pair[0].ends_with("name")).map_or("*", |pair| &pair[1]);
    let below = if is_plain { format!("**/{name}") } else { UNKNOWN.into() };
    match &places[1..] {
        [] => vec![below],
        places => places.iter().map(|place| format!("{place}/{below}")).collect(),
    }
}
