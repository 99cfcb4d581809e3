//! The files that a patch changes, in Codex's `apply_patch` format or as a unified diff.

use super::{FileEffect, NamedFile, TextChange};
use crate::shell::ShellCommand;

/// The patch that a shell command applies, if the script shows it.
pub(super) fn applied_by(command: &ShellCommand) -> Option<&str> {
    let invocation = &command.invocation;
    let only_checks =
        ["--check", "--stat", "--dry-run"].iter().any(|flag| invocation.has_flag(flag));
    match (invocation.program.as_str(), invocation.subcommand()) {
        _ if only_checks => None,
        ("apply_patch" | "applypatch", text) => command.input.as_deref().or(Some(text)),
        ("patch", _) | ("git", "apply") => command.input.as_deref(),
        _ => None,
    }
}

pub(super) fn files(patch: &str) -> Vec<NamedFile> {
    let mut files: Vec<NamedFile> = Vec::new();
    let mut lines = patch.lines().peekable();
    let is_diff = !patch.contains("*** Begin Patch");
    while let Some(line) = lines.next() {
        let header = |label: &str| {
            line.trim_start().strip_prefix("*** ")?.strip_prefix(label).map(str::trim)
        };
        if let Some(file) = header("Add File:") {
            files.push(NamedFile {
                change: Some(TextChange::Whole(String::new())),
                ..NamedFile::new(FileEffect::Put, file)
            });
        } else if let Some(file) = header("Update File:") {
            files.push(edit(file));
        } else if let Some(file) = header("Delete File:") {
            files.push(NamedFile::new(FileEffect::Remove, file));
        } else if let Some(file) = header("Move to:") {
            if let Some(moved) = files.last_mut() {
                moved.effect = FileEffect::Move;
            }
            files.push(NamedFile { effect: FileEffect::Put, ..edit(file) });
        } else if is_diff
            && let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            files.push(match (name_in_diff(old, "a/"), name_in_diff(&new[4..], "b/")) {
                ("/dev/null", new) => NamedFile {
                    change: Some(TextChange::Whole(String::new())),
                    ..NamedFile::new(FileEffect::Put, new)
                },
                (old, "/dev/null") => NamedFile::new(FileEffect::Remove, old),
                (_, new) => edit(new),
            });
        } else if let Some(change) = files.last_mut().and_then(|file| file.change.as_mut()) {
            take_line(change, line);
        }
    }
    files
}

fn edit(file: &str) -> NamedFile {
    NamedFile {
        change: Some(TextChange::Replace(Vec::new())),
        ..NamedFile::new(FileEffect::Edit, file)
    }
}

fn name_in_diff<'a>(header: &'a str, prefix: &str) -> &'a str {
    let name = header.split('\t').next().unwrap_or_default().trim();
    name.strip_prefix(prefix).unwrap_or(name)
}

fn take_line(change: &mut TextChange, line: &str) {
    let Some((mark, text)) = line.split_at_checked(1) else { return };
    let add = |whole: &mut String| whole.extend([text, "\n"]);
    match change {
        TextChange::Whole(new) | TextChange::Append(new) if mark == "+" => add(new),
        TextChange::Whole(_) | TextChange::Append(_) => {}
        TextChange::Replace(hunks) => {
            if mark == "@" || hunks.is_empty() {
                hunks.push(Default::default());
            }
            if let Some((old, new)) = hunks.last_mut() {
                if matches!(mark, " " | "-") {
                    add(old);
                }
                if matches!(mark, " " | "+") {
                    add(new);
                }
            }
        }
    }
}
