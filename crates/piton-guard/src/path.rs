//! Paths as text, with `/` between their parts.

/// Stands for the part of a word or path that only running the command would tell.
pub(super) const UNKNOWN: char = '\u{fffc}';

/// Stands for whatever `mktemp` makes.
pub(super) const SCRATCH: &str = "/tmp/mktemp";

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', UNKNOWN]) || path.get(1..3) == Some(":/")
}

pub(super) fn join(folder: &str, path: &str) -> String {
    if is_absolute(path) || folder.is_empty() {
        path.to_owned()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// Removes `.`, `..` and repeated slashes, without looking at the disk.
pub(super) fn normalise(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// What is left of `path` inside `folder`; empty if they are the same.
pub(super) fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

pub(super) fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '{'])
}

/// The parts of a path before the first that is a glob or unknown.
pub(super) fn literal_start(path: &str) -> &str {
    match path.find(['*', '?', '{', UNKNOWN]) {
        Some(at) => &path[..path[..at].rfind('/').unwrap_or(0)],
        None => path.trim_end_matches('/'),
    }
}
