//! The statements that a command gives to a database client.

use super::actions;
use super::commands::matches_text;
use crate::shell::ShellCommand;
use crate::tables::Action;

/// Of a longer statement only the start is matched.
const MAX_WORDS: usize = 200;

/// The statements in a database client's arguments and input. Each is in lower case, with single
/// spaces, and without comments or the contents of strings. Other commands have none.
pub(super) fn sent_by(command: &ShellCommand) -> Vec<String> {
    if !actions::performs(&command.invocation, Action::RunDatabaseClient.entry()) {
        return Vec::new();
    }
    let arguments = command.words.iter().skip(1).map(|word| match word.split_once('=') {
        Some((option, value)) if option.starts_with("--") && !option.contains(' ') => value,
        _ => word,
    });
    arguments.chain(command.input.as_deref()).flat_map(split).collect()
}

fn split(script: &str) -> Vec<String> {
    let lines = script.lines().map(|line| line.split("-- ").next().unwrap_or_default());
    let code = Vec::from_iter(lines).join(" ").to_lowercase();
    let code = Vec::from_iter(code.split('\'').step_by(2)).join("''");
    let tidy = |statement: &str| {
        let words = statement.split_whitespace().enumerate();
        let kept = words.filter(|&(index, word)| index < MAX_WORDS || word == "where");
        Vec::from_iter(kept.map(|(_, word)| word)).join(" ")
    };
    code.split(';').map(tidy).collect()
}

/// Matches a `sends` pattern of `tables/actions.txt`.
pub(super) fn fits(statement: &str, pattern: &str) -> bool {
    let (glob, absent) = pattern.split_once(" !").unwrap_or((pattern, ""));
    // Braces stand for themselves, as in `deleteMany({})`.
    matches_text(&glob.replace('{', "\\{").replace('}', "\\}"), statement)
        && (absent.is_empty() || statement.split(' ').all(|word| word != absent))
}
