//! A rough second reading, for a script that the parser refused or did not finish.

use std::collections::HashSet;

/// Of more distinct commands than twice this, the middle ones are left out.
const KEPT_AT_EACH_END: usize = 500;
const KEYWORDS: [&str; 14] = [
    "!", "case", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "then",
    "until", "while",
];

/// The script as one plain command a line, without quotes, nesting, heredocs or repeats. Also
/// returns whether that is all of its commands.
pub(crate) fn flatten(source: &str) -> (String, bool) {
    let source = source.replace("\\\n", " ");
    let (mut commands, mut seen) = (Vec::new(), HashSet::new());
    let mut heredoc_end = None;
    for line in source.lines() {
        if let Some(end) = heredoc_end {
            heredoc_end = Some(end).filter(|&end| line.trim() != end);
            continue;
        }
        heredoc_end = data_delimiter(line);
        let parts = line.split([';', '&', '|', '(', ')', '{', '}', '`']);
        commands.extend(parts.map(str::trim).filter(|part| !part.is_empty() && seen.insert(*part)));
    }
    let is_whole = commands.len() <= 2 * KEPT_AT_EACH_END;
    if !is_whole {
        commands.drain(KEPT_AT_EACH_END..commands.len() - KEPT_AT_EACH_END);
    }
    (commands.into_iter().map(plain).collect::<Vec<_>>().join("\n"), is_whole)
}

/// The word that ends a heredoc opened on this line, unless the heredoc is fed to a shell.
fn data_delimiter(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("<<")?;
    if line.contains("sh ") {
        return None;
    }
    let rest = rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|word| !word.is_empty())
}

fn plain(command: &str) -> String {
    let words = command.split_whitespace().skip_while(|word| KEYWORDS.contains(word));
    let words = words.filter(|word| !word.starts_with("<<"));
    let text = words.collect::<Vec<_>>().join(" ").replace(['"', '\'', '\\', '$', '[', ']'], "");
    text.trim_end_matches(['<', '>', ' ']).to_owned()
}
