//! Reads from a call's result whether it ran, and what it found in its file's place.

use piton_core::history;
use piton_core::own_output::reason::{PAUSED, STOPPED};
use piton_core::wire::Json;

use super::RecordedResult;
use crate::hook::CallEnd;

/// How Codex starts the result of a call that it did not carry out.
const NOT_RUN_BY_CODEX: [&str; 6] = [
    "aborted by user",
    "apply_patch verification failed",
    "exec command rejected",
    "patch rejected",
    "Command blocked by",
    "Tool call blocked by",
];
/// How Claude Code starts the error for a call that a hook denied.
const DENIED_BY_HOOK: [&str; 4] = ["PreToolUse:", "Hook PreToolUse", PAUSED, STOPPED];

/// What a transcript shows of a call's end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallOutcome {
    /// `None` unless it is known not to have succeeded.
    pub end: Option<CallEnd>,
    /// For a call that writes a whole file.
    pub file_before: Option<FileBefore>,
}

/// A file before a call wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileBefore {
    Absent,
    /// With its text, if the transcript has that.
    Present(Option<String>),
}

impl CallOutcome {
    /// Goes by the text that the model was given, which is all that the archive keeps.
    pub fn of_text(text: &str, is_error: bool) -> Self {
        let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        // Codex can repeat a long command before it gives the exit code.
        let report = text.strip_prefix("Command: ").and_then(|it| it.split_once("\nWall time"));
        let end = if starts_with(&NOT_RUN_BY_CODEX) || (is_error && starts_with(&DENIED_BY_HOOK)) {
            Some(CallEnd::NotRun)
        } else if is_error || history::has_failed(report.map_or(text, |(_, rest)| rest)) {
            Some(CallEnd::of_result(text).unwrap_or(CallEnd::Failed))
        } else {
            None
        };
        let file_before = match text {
            _ if text.starts_with("File created successfully") => Some(FileBefore::Absent),
            _ if text.starts_with("The file ") => Some(FileBefore::Present(None)),
            _ => None,
        };
        Self { end, file_before }
    }

    pub(super) fn of(result: &RecordedResult<'_>) -> Self {
        let outcome = Self::of_text(&first_text(result.content), result.is_error);
        let response = result.response.object();
        let file_before = match response.word("type") {
            "create" => Some(FileBefore::Absent),
            "update" => Some(FileBefore::Present(response.get("originalFile").string())),
            _ => outcome.file_before,
        };
        let end = if result.is_refused { Some(CallEnd::NotRun) } else { outcome.end };
        Self { end, file_before }
    }
}

/// For the error of a call that the user refused, what it quotes of the user, which may be nothing.
/// A tool could forge that, so it never makes a rule.
pub fn refusal_in(error: &str) -> Option<&str> {
    let rest = error.trim_start_matches("Error: ").strip_prefix(CallEnd::REFUSED)?;
    Some(rest.find("the user said:").map_or("", |start| &rest[start..]))
}

/// True for the text that a host puts in the user's role when the user stops the agent.
pub fn is_interruption(text: &str) -> bool {
    text.starts_with("[Request interrupted by user") || text.starts_with("<turn_aborted>")
}

/// `content` is a string or a list of blocks.
fn first_text(content: Json<'_>) -> String {
    let in_blocks = || content.blocks()?.iter().find_map(|block| block.get("text").string());
    content.string().or_else(in_blocks).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hosts_words_tell_how_a_call_ended() {
        let long =
            format!("Command: {}\nWall time: 1 s\nProcess exited with code 2", "x".repeat(900));
        for (text, is_error, end) in [
            ("Exit code 1\n2 tests failed", true, Some(CallEnd::Failed)),
            ("Command timed out after 2m", true, Some(CallEnd::Failed)),
            ("The user doesn't want to proceed with this", true, Some(CallEnd::NotRun)),
            ("PreToolUse:Bash hook error: no", true, Some(CallEnd::NotRun)),
            ("Permission to use the camera is asked for in app.ts", false, None),
            ("Wall time: 1 s\nProcess exited with code 0\nOutput:", false, None),
            (long.as_str(), false, Some(CallEnd::Failed)),
            ("apply_patch verification failed: no such line", false, Some(CallEnd::NotRun)),
        ] {
            assert_eq!(CallOutcome::of_text(text, is_error).end, end, "{text}");
        }
    }
}
