//! Recognises lines of logs, traces, diffs and code, which arrive in a prompt unmarked.

use crate::{prose, triage};

const ERROR_STARTS: &[&str] =
    &["error:", "error[", "ERROR:", "fatal:", "npm ERR!", "panic:", "Traceback ("];
const OUTPUT_STARTS: &[&str] = &[
    "DEBUG",
    "ERROR",
    "FAIL",
    "FATAL",
    "INFO",
    "PASS",
    "TRACE",
    "WARN",
    "warning:",
    "note:",
    "hint:",
    "$ ",
    "❯ ",
    "at ",
    "File \"",
    "diff --git",
    "+++",
    "--- ",
    "@@",
    "===",
    "//",
    "/*",
    "-->",
    "{",
    "}",
    "[",
    "<",
    "|",
    "│",
];

/// Certain enough to go by a single line.
pub(super) fn is_error_line(line: &str) -> bool {
    ERROR_STARTS.iter().any(|start| line.starts_with(start))
}

/// Suggestive only: it takes two such lines together to make a paste.
pub(super) fn looks_like_output(line: &str) -> bool {
    let line = &line[..prose::floor_boundary(line, 240)];
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_stamp = first_word.bytes().filter(u8::is_ascii_digit).count() >= 2
        && first_word.contains([':', '-', '/'])
        && (first_word.starts_with(|c: char| c.is_ascii_digit()) || first_word.ends_with(':'));
    let is_code = line.ends_with(['{', '}', ';']) && line.contains(['=', '(', '{']);
    let symbols =
        line.bytes().filter(|byte| byte.is_ascii_punctuation() || byte.is_ascii_digit()).count();
    let has_signs = is_error_line(line)
        || is_stamp
        || is_code
        || OUTPUT_STARTS.iter().any(|start| line.starts_with(start))
        || (symbols * 5 >= line.len() * 2 && prose::list_marker(line).is_none());
    has_signs && !(line.starts_with(char::is_alphabetic) && triage::opens_with_directive(line))
}
