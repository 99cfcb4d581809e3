//! Private keys in PEM, OpenPGP, OpenSSH and PuTTY form, whole or with an end missing.

use super::context::{self, head, leading, tail, trailing};
use super::json::{CLOSE, OPEN};
use super::shapes::{is_random, is_wordy};
use super::{KEY_BLOCK, Redaction};

const MARKER: &str = "[REDACTED:PRIVATE_KEY]";

/// Room between two lines of a key for a line number, indentation, quotes and escapes.
const MAX_GAP: usize = 48;
/// Room for the fields before the first line, such as `Proc-Type` and `Comment`.
const MAX_FIELDS: usize = 240;
/// Room for a short last line and a checksum before the footer.
const MAX_LAST_LINES: usize = 128;

/// Adds the key whose header or footer has the words "private key" at `at`.
pub(super) fn find(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let mut add =
        |start: usize, end: usize| found.push(Redaction { range: start..end, marker: MARKER });
    let span = |line: &str| (context::offset(text, line), context::offset(text, line) + line.len());
    let label = trailing(tail(&text[..at], 32), is_label_char).trim_start();
    let label_start = at - label.len();
    let mut lines;
    let (mut start, mut end);
    if text[at..].starts_with("Private-Lines:") {
        lines = lines_after(&text[at..]);
        (start, end) = (lines.first().map_or(at, |line| span(line).0), at);
    } else if !text[at..].starts_with(KEY_BLOCK) {
        return;
    } else if label.starts_with("BEGIN ") {
        start = label_start - trailing(tail(&text[..label_start], 5), |c| c == '-').len();
        end = boundary_end(text, at);
        lines = lines_after(&text[end..]);
    } else if label.starts_with("END ") {
        for line in lines_before(&text[..label_start]) {
            add(span(line).0, span(line).1);
        }
        return;
    } else {
        return;
    }
    end = lines.last().map_or(end, |line| span(line).1);
    let near = head(&text[end..], MAX_LAST_LINES);
    if let Some(footer) = near.find("--END ") {
        let last_lines =
            near[..footer].split(|c| !is_base64(c)).filter(|run| run.len() >= 4 && !is_wordy(run));
        lines.extend(last_lines);
        end = boundary_end(text, end + footer + "--".len());
    } else if let Some(last) = short_last_line(&text[end..])
        && !lines.is_empty()
    {
        lines.push(last);
        end = span(last).1;
    }
    if lines.is_empty() {
        return;
    }
    if !text[start..end].contains([OPEN, CLOSE]) {
        add(start, end);
        return;
    }
    // Each line is a string of its own, and the quotes between them must stay.
    for line in lines {
        (start, end) = span(line);
        add(start, end);
    }
}

fn is_label_char(c: char) -> bool {
    c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' '
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

fn is_key_line(run: &str) -> bool {
    let start = head(run, 80);
    run.len() >= 16 && (is_random(start) || !is_wordy(start))
}

/// The end of the dashes after the label that `at` is in.
fn boundary_end(text: &str, at: usize) -> usize {
    let label_end = at + leading(head(&text[at..], 48), is_label_char).len();
    label_end + leading(head(&text[label_end..], 5), |c| c == '-').len()
}

/// The full lines of base64 that `rest` starts with.
fn lines_after(mut rest: &str) -> Vec<&str> {
    let has_fields = ["Proc-Type:", "Version:", "Comment:"]
        .iter()
        .any(|field| head(rest, MAX_GAP).contains(field));
    let mut gap = if has_fields { MAX_FIELDS } else { MAX_GAP };
    let mut lines = Vec::new();
    loop {
        let near = head(rest, gap + 80);
        let near = &near[..near.find("--END ").unwrap_or(near.len())];
        let Some(run) = near.split(|c| !is_base64(c)).find(|run| is_key_line(run)) else { break };
        let mut start = context::offset(rest, run);
        if start > gap {
            break;
        }
        if rest[..start].ends_with('\\') {
            start += 1;
        }
        let line = leading(&rest[start..], is_base64);
        gap = if rest[..start].contains("DEK-Info") { MAX_FIELDS } else { MAX_GAP };
        lines.push(line);
        rest = context::after(rest, line);
    }
    lines
}

/// The lines of base64 that `before` ends with, last first.
fn lines_before(mut before: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    loop {
        let near = tail(before, MAX_GAP + 80);
        let is_line = |run: &&str| {
            is_key_line(run) || (lines.is_empty() && run.len() >= 4 && run.ends_with('='))
        };
        let Some(run) = near.rsplit(|c| !is_base64(c)).find(is_line) else { break };
        let gap = context::after(before, run);
        if gap.len() > MAX_GAP || gap.contains(KEY_BLOCK) {
            break;
        }
        let line = trailing(&before[..before.len() - gap.len()], is_base64);
        before = &before[..context::offset(before, line)];
        lines.push(if before.ends_with('\\') { &line[1..] } else { line });
    }
    lines
}

/// The piece of a line that a clipped key ends with.
fn short_last_line(rest: &str) -> Option<&str> {
    let next = context::next_line(rest)?;
    let line = leading(head(next, 16), is_base64);
    if !is_wordy(line) && context::ends_line(context::after(next, line)) {
        Some(line)
    } else {
        None
    }
}
