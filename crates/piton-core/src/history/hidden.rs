//! Recognises the entries that only repeat the archive: Piton's briefs and digests, and the calls by
//! which an agent searches or reads it. A search that found them would find everything twice.

use piton_guard::CallArguments;

use super::{Entry, Role};
use crate::own_output::{self, DIGEST};
use crate::wire::Object;

/// The commands and MCP tools that print what Piton has stored.
const READERS: [&str; 11] = [
    "ask", "brief", "export", "outline", "read", "resume", "rules", "script", "search", "sessions",
    "show",
];
/// A host's wrapping around Piton's text is shorter than this.
const MAX_WRAPPING_LEN: usize = 400;

impl Entry {
    /// Whether a search leaves the entry out by default. A result goes with its call, which this
    /// does not know.
    pub fn is_hidden(&self) -> bool {
        match self.role {
            Role::Call => is_own_tool(&self.tool.name) || runs_reader(&self.text),
            Role::System | Role::Summary | Role::Record => {
                self.is_bookkeeping || is_own_text(&self.text)
            }
            _ => false,
        }
    }
}

/// Hosts put the server's name before the tool's: `mcp__piton__search`, `piton-search`.
fn is_own_tool(name: &str) -> bool {
    let mut words = name.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.next().is_some_and(|tool| READERS.contains(&tool)) && words.next() == Some("piton")
}

/// True if a call runs a command such as `piton search`, and besides only changes the folder or
/// filters the output.
fn runs_reader(arguments: &str) -> bool {
    if !arguments.contains("piton") {
        return false;
    }
    let script = Object::parse(arguments.as_bytes()).and_then(|object| object.script());
    let is_reader = |command: &str| {
        let mut words = command.split_whitespace().filter(|word| !word.starts_with('-'));
        let program = words.next().and_then(|path| path.rsplit(['/', '\\']).next());
        matches!(program, Some("piton" | "piton.exe"))
            && words.next().is_some_and(|word| READERS.contains(&word))
    };
    let script = script.unwrap_or_default().replace("&&", ";");
    let commands = script.split([';', '\n']).map(str::trim);
    let mut commands = commands.filter(|it| !it.is_empty() && !it.starts_with("cd ")).peekable();
    commands.peek().is_some() && commands.all(is_reader)
}

fn is_own_text(text: &str) -> bool {
    let start = &text[..crate::prose::floor_boundary(text, MAX_WRAPPING_LEN)];
    start.contains(DIGEST)
        || (own_output::may_hold_brief(start.as_bytes())
            && own_output::without_briefs(text).len() < MAX_WRAPPING_LEN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_that_read_the_archive_are_its_own() {
        for name in ["mcp__piton__search", "piton_read", "piton-resume", "mcp_piton_script"] {
            assert!(is_own_tool(name), "{name}");
        }
        for name in ["search", "mcp__github__search", "mcp__piton__record_rule"] {
            assert!(!is_own_tool(name), "{name}");
        }
        let runs =
            |command: &str| runs_reader(&serde_json::json!({"command": command}).to_string());
        assert!(runs("cd web && ~/.cargo/bin/piton --json search cart | head; piton show 7g2k"));
        for command in ["cargo test && piton search cart", "grep piton search.rs", "cd piton"] {
            assert!(!runs(command), "{command}");
        }
    }
}
