//! Paths as text, with `/` between their parts.

/// Stands for the part of a word or path that only running the command would tell.
pub(super) const UNKNOWN: char = '\u{fffc}';

/// Stands for whatever `mktemp` makes.
pub(super) const SCRATCH: &str = "/tmp/mktemp";

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', UNKNOWN]) || has_drive(path)
}

/// True for a Windows path such as `C:/app`.
pub(super) fn has_drive(path: &str) -> bool {
    path.get(1..3) == Some(":/")
}

/// A path as a shell on Windows may write it, spelled as `root` is: with `/`, with a drive letter in
/// place of the `/c` of Git Bash, Cygwin or WSL, and with the project's folders in their own case.
pub(super) fn from_windows(path: &str, root: &str) -> String {
    let mut path = path.replace('\\', "/");
    if !has_drive(root) {
        return path;
    }
    let mounted = ["/cygdrive/", "/mnt/", "//?/", "/"].iter().find_map(|it| path.strip_prefix(it));
    if let Some((drive, rest)) = mounted.and_then(|rest| rest.split_once('/'))
        && matches!(drive.as_bytes(), [letter] | [letter, b':'] if letter.is_ascii_alphabetic())
    {
        path = format!("{}:/{rest}", &drive[..1]);
    }
    let same = path.split('/').zip(root.split('/')).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
    let length = same.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1);
    format!("{}{}", &root[..length], &path[length..])
}

/// A rule's text with `/` in the paths that it writes as `src\a.ts` or `.\build\`. Backslashes that
/// look like escapes stay.
pub(super) fn with_slashes(text: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-*".contains(c);
    let is_path = |word: &str| {
        word.starts_with(is_in_name) && word.chars().all(|c| is_in_name(c) || "\\/".contains(c))
    };
    let respelled =
        |word: &str| if is_path(word) { word.replace('\\', "/") } else { word.to_owned() };
    Vec::from_iter(text.split(' ').map(respelled)).join(" ")
}

/// An absolute path as its top, such as `/` or `C:/`, and the rest.
pub(super) fn split_top(path: &str) -> (&str, &str) {
    let (top, rest) = path.split_at(path.find('/').map_or(0, |at| at + 1));
    (top, rest.trim_start_matches('/'))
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
