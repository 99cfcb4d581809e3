//! Recognises lines of logs, traces, diffs and code, which arrive in a prompt unmarked.

use crate::prose;
use piton_text::cues::{self, Words};

const ERROR_STARTS: &[&str] =
    &["error:", "error[", "ERROR:", "fatal:", "npm ERR!", "panic:", "Traceback ("];
const OUTPUT_STARTS: &[&str] = &[
    "DEBUG", "ERROR", "FAIL", "FATAL", "INFO", "PASS", "TRACE", "WARN ", "WARN:", "[DEBUG",
    "[ERROR", "[INFO", "[WARN", "$ ", "❯ ", "at ", "File \"", "diff --git", "+++", "--- ", "@@",
    "===", "//", "/*", "-->", "{", "}", "|", "│", "✓", "✗", "#!", "Usage:", "def ", "import ",
    "return ",
];

/// True if the line starts like an error message. One such line is enough to mark a paste.
pub(super) fn is_error_line(line: &str) -> bool {
    ERROR_STARTS.iter().any(|start| line.starts_with(start))
}

/// Whether a line amid output sounds like the user speaking up.
pub(super) fn sounds_typed(line: &str) -> bool {
    let words = Words::new(line);
    !line.is_ascii() && line.starts_with(char::is_alphabetic)
        || cues::opens_with_directive(line) && !line.starts_with("No ")
        || words.contains_any(&["i", "im", "we", "lets", "me", "our"])
        || line.starts_with(char::is_lowercase)
            && words.len() >= 4
            && !line.contains(['=', '(', ':'])
}

/// True if the line looks like program output. This is weak evidence: it takes two such lines
/// together to mark a paste.
pub(super) fn looks_like_output(line: &str) -> bool {
    let line = &line[..prose::floor_boundary(line, 240)];
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_stamp = first_word.bytes().filter(u8::is_ascii_digit).count() >= 2
        && first_word.contains([':', '-', '/'])
        && (first_word.starts_with(|c: char| c.is_ascii_digit()) || first_word.ends_with(':'));
    let is_code = (line.ends_with(['{', '}', ';']) && line.contains(['=', '(', '{']))
        || (line.starts_with('<') && line.contains('='));
    let is_path_or_hash = |word: &str| {
        (word.len() * 5 >= line.len() * 2 && word.matches('/').count() >= 3)
            || (word.len() >= 7
                && word.bytes().all(|byte| byte.is_ascii_hexdigit())
                && !word.chars().all(char::is_numeric))
    };
    let is_listing =
        line.contains("   ") || line.ends_with('\\') || line.split(' ').any(is_path_or_hash);
    let symbols =
        line.bytes().filter(|byte| byte.is_ascii_punctuation() || byte.is_ascii_digit()).count();
    let has_signs = is_error_line(line)
        || is_stamp
        || is_code
        || (is_listing && !sounds_typed(line))
        || OUTPUT_STARTS.iter().any(|start| line.starts_with(start))
        || (symbols * 5 >= line.len() * 2
            && !line.starts_with('<')
            && prose::list_marker(line).is_none());
    has_signs && !(line.starts_with(char::is_alphabetic) && cues::opens_with_directive(line))
}
