//! Reads the commands, tools and globs that a check names.

use piton_guard::{Access, ExplicitCheck, Paths, Target};

use crate::Globs;

/// What a list entry is when it does not start with `run`, `tool`, `write` or `read`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bare {
    Command,
    Write,
}

/// Splits off a first word that is one of `kinds`, in any letter case.
pub(super) fn split_kind<'a>(
    entry: &'a str,
    kinds: &[&'static str],
) -> Option<(&'static str, &'a str)> {
    let (first, rest) = entry.trim_start().split_once(char::is_whitespace)?;
    Some((*kinds.iter().find(|kind| kind.eq_ignore_ascii_case(first))?, rest.trim_start()))
}

/// A list of actions. Its globs make one target for each kind of access, so that a later `!glob`
/// excludes.
pub(super) fn actions(entries: &[&str], bare: Bare) -> Result<Vec<Target>, String> {
    let (mut targets, mut written, mut read) = (Vec::new(), Vec::new(), Vec::new());
    for entry in entries {
        let default = (if bare == Bare::Command { "run" } else { "write" }, *entry);
        match split_kind(entry, &["run", "tool", "write", "read"]).unwrap_or(default) {
            ("write", glob) => written.push(glob),
            ("read", glob) => read.push(glob),
            ("tool", name) => targets.push(Target::Tool(name.trim().to_lowercase())),
            (_, words) => targets.push(command(words)?),
        }
    }
    for (access, entries) in [(Access::Write, written), (Access::Read, read)] {
        if !entries.is_empty() {
            targets.push(files(access, &entries)?);
        }
    }
    Ok(targets)
}

pub(super) fn files(access: Access, entries: &[&str]) -> Result<Target, String> {
    Ok(Target::Files(access, Paths::Globs(globs(entries)?)))
}

/// Valid globs. Exclusions alone exclude from everything.
pub(super) fn globs(entries: &[&str]) -> Result<Vec<String>, String> {
    let globs = Globs::parse(&entries.join("\n"));
    if let Some(fault) = globs.fault() {
        return Err(fault);
    }
    let mut patterns = globs.patterns().to_vec();
    let is_outside = |glob: &&String| glob.starts_with("~/") || glob.starts_with("../");
    if let Some(glob) = patterns.iter().find(is_outside) {
        return Err(format!("the pattern {glob} is outside the project"));
    }
    if !entries.is_empty() && patterns.is_empty() {
        return Err("there is no pattern in it".to_owned());
    }
    if !patterns.is_empty() && patterns.iter().all(|glob| glob.starts_with('!')) {
        patterns.insert(0, "**".to_owned());
    }
    Ok(patterns)
}

fn command(text: &str) -> Result<Target, String> {
    let text = text.trim();
    let given: ExplicitCheck = format!("deny run {text}").parse()?;
    let Target::Command(mut words) = given.check().target.clone() else {
        return Ok(given.check().target.clone());
    };
    if words[0].contains('=') {
        return match words.len() {
            1 => Ok(Target::Argument(words.remove(0))),
            _ => Err(format!("`{text}` must start with its program, or be the variable alone")),
        };
    }
    if words[0].contains('*') {
        return Err(format!("`{text}` must name its program in full; list each program"));
    }
    let program = words[0].to_lowercase();
    if program != words[0] && piton_guard::is_program(&program) {
        words[0] = program;
        for subcommand in words.iter_mut().skip(1).take(1).filter(|it| !it.starts_with('-')) {
            *subcommand = subcommand.to_lowercase();
        }
    }
    // A command may always have further words.
    while words.last().is_some_and(|word| word == "*") {
        words.pop();
    }
    // The guard takes a short `*` for the shell's own, as in `rm *`, and a longer one for any word.
    for word in words.iter_mut().filter(|word| word.len() <= 2 && word.contains('*')) {
        *word = word.replace('*', "***");
    }
    Ok(Target::Command(words))
}

/// A target as it would be written in a list of actions.
pub(super) fn spell(target: &Target) -> String {
    match target {
        Target::Files(access, Paths::Globs(globs)) => {
            format!("{access:?} {}", globs.join(", ")).to_lowercase()
        }
        Target::Command(words) => format!("run {}", words.join(" ")),
        Target::Argument(argument) => format!("run {argument}"),
        Target::Tool(name) => format!("tool {name}"),
        _ => "finish".to_owned(),
    }
}
