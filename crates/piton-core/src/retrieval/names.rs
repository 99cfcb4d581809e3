//! The paths and commands that a rule names, as keys by which a tool call finds it.

const MAX_NAMES: usize = 16;
const MAX_PATH_DEPTH: usize = 6;

/// Programs and folders that nearly any work uses, or that are English words. Alone they name
/// nothing in particular.
const EVERYDAY: &[&str] = &[
    "app", "bash", "cat", "cd", "command", "cp", "cut", "date", "diff", "echo", "env", "exec",
    "export", "file", "find", "git", "go", "grep", "head", "install", "just", "kill", "less",
    "lib", "ls", "make", "more", "mv", "patch", "rg", "sed", "set", "sh", "sort", "source", "src",
    "tail", "test", "time", "timeout", "touch", "type", "watch", "which",
];

/// The keys of a rule.
pub fn names_in(text: &str) -> Vec<String> {
    let mut names: Vec<String> = paths_in(text).map(str::to_lowercase).collect();
    for (part, is_code) in text.split('`').zip([false, true].into_iter().cycle()) {
        let words: Vec<&str> = part.split_whitespace().map(bare).collect();
        for (at, word) in words.iter().enumerate() {
            if (is_code && at == 0) || piton_guard::is_program(word) {
                let next = words.get(at + 1).copied().filter(|next| !next.starts_with('-'));
                let keys = names_of_command(word, next);
                // `npm publish` is not about every use of npm; in prose, the next word may be any.
                names.extend(keys.into_iter().take(if is_code { 1 } else { 2 }));
            }
        }
    }
    names.retain(|name| !EVERYDAY.contains(&name.as_str()));
    names.truncate(MAX_NAMES);
    names
}

/// The words of a text that look like files or folders, up to any wildcard.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let has_extension = |word: &str| {
        word.rsplit_once('.').is_some_and(|(_, extension)| {
            extension.len() >= 2 && extension.starts_with(|c: char| c.is_ascii_lowercase())
        })
    };
    let words = text.split(|c: char| c.is_whitespace() || c == '`').map(bare);
    words
        .filter(move |word| (word.contains('/') || has_extension(word)) && !word.contains("://"))
        .filter_map(|word| word.split(['*', '<', '{', ':']).next())
        .map(|path| path.trim_start_matches("./").trim_matches('/'))
        .filter(|path| path.len() > 1)
        .take(MAX_NAMES)
}

/// The keys of a command, the most particular first.
pub fn names_of_command(program: &str, subcommand: Option<&str>) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(subcommand) = subcommand {
        names.push(format!("{program} {subcommand}").to_lowercase());
    }
    if !program.is_empty() && !EVERYDAY.contains(&program) {
        names.push(program.to_lowercase());
    }
    names
}

/// The keys of a path in the project: each run of its parts, the most particular first.
pub fn names_of_path(path: &str) -> Vec<String> {
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let parts = &parts[parts.len().saturating_sub(MAX_PATH_DEPTH)..];
    let runs = (1..=parts.len()).rev().flat_map(|end| (0..end).map(move |start| start..end));
    runs.map(|run| parts[run].join("/").to_lowercase()).collect()
}

fn bare(word: &str) -> &str {
    word.trim_start_matches(['(', '[', '"', '\'', '*', '@'])
        .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '"', '\'', '*'])
}
