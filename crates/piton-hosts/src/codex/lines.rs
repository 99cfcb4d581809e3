//! Carries an edit over from a printed TOML document to the file that it was read from.
//!
//! The printer ends every line alike, drops a byte order mark and regroups dotted keys. So only the
//! lines that the edit adds or removes are taken from it, and all others stay as the file has them.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Returns `original` with the changes that turn `before` into `after`. `before` is `original` as
/// the printer gives it.
pub fn carry_over(original: &str, before: &str, after: &str) -> String {
    let body = original.trim_start_matches('\u{feff}');
    let mark = &original[..original.len() - body.len()];
    let (lines, before, after) = (lines_of(body), lines_of(before), lines_of(after));
    let mut ends = Vec::from_iter(body.split_inclusive('\n').map(line_end));
    let lacks_last_end = ends.last() == Some(&"");
    if lacks_last_end {
        ends.pop();
        ends.push(ends.last().copied().unwrap_or("\n"));
    }

    // For each line of `before`, its index in the file.
    let mut places = vec![None; before.len()];
    for change in capture_diff_slices(Algorithm::Myers, &before, &lines) {
        if change.old_range().len() == change.new_range().len() {
            for (index, place) in change.old_range().zip(change.new_range()) {
                places[index] = Some(place);
            }
        }
    }
    let mut is_kept = vec![true; lines.len()];
    let mut added_above = vec![Vec::<&str>::new(); lines.len() + 1];
    for (removed, added) in changes(&before, &after) {
        let place = places[removed.start..].iter().flatten().next().copied().unwrap_or(lines.len());
        added_above[place].extend(&after[added]);
        for &place in places[removed].iter().flatten() {
            // Piton writes no comment in its tables, so this one is the user's.
            is_kept[place] = is_comment(lines[place]);
        }
    }

    let mut text = mark.to_owned();
    let mut end = ends.first().copied().unwrap_or("\n");
    for (place, added) in added_above.iter().enumerate() {
        for line in added {
            text.extend([line, end]);
        }
        if is_kept.get(place) == Some(&true) {
            end = ends[place];
            text.extend([lines[place], end]);
        }
    }
    if lacks_last_end && text.ends_with(end) {
        text.truncate(text.len() - end.len());
    }
    text
}

/// The lines of a document that are neither blank nor comments.
pub fn content(text: &str) -> Vec<&str> {
    let mut lines = lines_of(text);
    lines.retain(|line| !line.trim().is_empty() && !is_comment(line));
    lines
}

/// Each run of lines that is removed from `before`, with those of `after` that replace it.
fn changes(before: &[&str], after: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut changes, mut floor) = (Vec::new(), 0);
    let (mut old_at, mut new_at) = (0, 0);
    for change in capture_diff_slices(Algorithm::Myers, before, after) {
        let mut old = old_at..old_at + change.old_range().len();
        let mut new = new_at..new_at + change.new_range().len();
        (old_at, new_at) = (old.end, new.end);
        if change.tag() == DiffTag::Equal {
            continue;
        }
        // A table brings the blank line above it. The one below looks the same, but is the user's.
        let (lines, run) = if old.is_empty() { (after, &new) } else { (before, &old) };
        if change.tag() != DiffTag::Replace
            && old.start > floor
            && lines[run.start - 1].is_empty()
            && lines[run.end - 1].is_empty()
        {
            old = old.start - 1..old.end - 1;
            new = new.start - 1..new.end - 1;
        }
        floor = old_at;
        changes.push((old, new));
    }
    changes
}

fn lines_of(text: &str) -> Vec<&str> {
    text.lines().collect()
}

fn line_end(line: &str) -> &'static str {
    ["\r\n", "\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or_default()
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}
