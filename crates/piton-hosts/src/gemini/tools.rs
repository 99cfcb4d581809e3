//! What the arguments and results of the built-in tools say, beyond what other hosts' do.

use serde_json::{Map, Value, json};

use crate::dialogue::{self, DialogueEvent};
use crate::hook::JsonFields;

pub(crate) const SHELL: &str = "run_shell_command";

/// True if the shell tool's report tells of a failure. The command's output comes before the status
/// lines, and may hold the same words.
pub(crate) fn reports_failure(report: &str) -> bool {
    const STATUS: [&str; 3] = ["Process Group PGID: ", "Background PIDs: ", "</untrusted_context>"];
    const CANCELLED: [&str; 2] = ["Command was cancelled", "Command was automatically cancelled"];
    let report = report.trim_start_matches("<untrusted_context>").trim_start();
    let report = report.rsplit_once("\n\n<hook_context>").map_or(report, |(report, _)| report);
    let is_status = |line: &&str| STATUS.iter().any(|start| line.starts_with(start));
    let last = report.lines().rev().find(|line| !is_status(line)).unwrap_or_default();
    let value = ["Exit Code: ", "Signal: "].iter().find_map(|name| last.strip_prefix(name));
    CANCELLED.iter().any(|start| report.starts_with(start))
        || value.is_some_and(|value| !matches!(value, "0" | "(none)"))
}

/// The user's answers to the `questions` in `input`. Each is given with its question's text.
pub(crate) fn answers(
    input: &JsonFields<'_>,
    given: impl Iterator<Item = (String, String)>,
) -> Option<DialogueEvent> {
    let answers = Map::from_iter(given.map(|(question, answer)| (question, Value::from(answer))));
    let response = json!({"answers": answers}).to_string();
    dialogue::in_result("AskUserQuestion", input, &JsonFields::lenient(response.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_status_lines_of_a_report_tell_of_a_failure() {
        let wrapped = |body| {
            format!("<untrusted_context>\n{body}\nProcess Group PGID: 7\n</untrusted_context>")
        };
        for (body, has_failed) in [
            ("Output: ok", false),
            ("Output: no\nExit Code: 3", true),
            ("Output: (empty)\nSignal: 9", true),
            ("Output: log\nExit Code: 3\nretried, and passed", false),
            ("Command was cancelled by user before it could complete.", true),
        ] {
            assert_eq!(reports_failure(&wrapped(body)), has_failed, "{body}");
        }
    }
}
