//! Checks the phrase lists of the guard's compiler and of `revise`, by reading their source.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// The source files that declare lists, and those that use them, without comments and unit tests.
fn sources() -> (Vec<String>, Vec<String>) {
    let (mut lexicons, mut code) = (Vec::new(), Vec::new());
    let mut pending: Vec<PathBuf> =
        ["../piton-guard/src/compile", "src/revise"].map(|it| Path::new(CRATE).join(it)).into();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let lines: Vec<&str> = lines.filter(|line| !line.trim().starts_with("//")).collect();
        if path.with_extension("").ends_with("lexicon")
            || path.parent().unwrap().ends_with("lexicon")
        {
            lexicons.push(lines.join("\n"));
        } else {
            code.push(lines.join("\n"));
        }
    }
    (lexicons, code)
}

/// The name and text of each list in the lexicons.
fn named_lists() -> Vec<(String, String)> {
    let source = sources().0.join("\n");
    let declaration = Regex::new(r#"const (\w+): PhraseList =\s*"([^"]*)";"#).unwrap();
    let lists: Vec<_> =
        declaration.captures_iter(&source).map(|it| (it[1].to_owned(), it[2].to_owned())).collect();
    assert_eq!(source.matches('"').count(), 2 * lists.len(), "a string is not a named PhraseList");
    assert!(lists.len() > 400);
    lists
}

/// Each line of phrases in the guard's tables, with the name of its file.
fn table_lists() -> Vec<(String, String)> {
    let mut lists = Vec::new();
    for name in ["actions.txt", "files.txt"] {
        let path = Path::new(CRATE).join("../piton-guard/src/tables").join(name);
        for line in fs::read_to_string(path).unwrap().lines() {
            if let Some(("said" | "hinted" | "implied" | "unless", list)) = line.split_once(':') {
                lists.push((name.to_owned(), list.to_owned()));
            }
        }
    }
    lists
}

fn phrases(list: &str) -> Vec<String> {
    list.split(',').map(|phrase| Vec::from_iter(phrase.split_whitespace()).join(" ")).collect()
}

#[test]
fn every_list_is_well_formed_and_repeats_nothing() {
    let well_formed = Regex::new(r"^[a-z0-9._/=-]+(\|[a-z0-9._/=-]+)*\??$").unwrap();
    let mut faults = Vec::new();
    for (name, list) in named_lists().into_iter().chain(table_lists()) {
        let mut seen = BTreeSet::new();
        for phrase in phrases(&list) {
            for word in phrase.split(' ') {
                let choices = Vec::from_iter(word.trim_end_matches('?').split('|'));
                if !well_formed.is_match(word)
                    || BTreeSet::from_iter(&choices).len() < choices.len()
                {
                    faults.push(format!("{name}: {word:?} in {phrase:?} is malformed"));
                }
            }
            if !seen.insert(phrase.clone()) {
                faults.push(format!("{name}: {phrase:?} is there twice"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_two_lists_share_a_name_or_have_the_same_phrases() {
    let (mut names, mut by_phrases, mut faults) = (BTreeSet::new(), HashMap::new(), Vec::new());
    for (name, list) in named_lists() {
        if !names.insert(name.clone()) {
            faults.push(format!("two lists are named {name}"));
        }
        if let Some(other) = by_phrases.insert(BTreeSet::from_iter(phrases(&list)), name.clone()) {
            faults.push(format!("{name} is the same as {other}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_list_is_used() {
    let (lexicons, code) = sources();
    // A list may be used only as a member of a group, such as `RIVALS`.
    let group = Regex::new(r"\[PhraseList; \d+\] = \[[^\]]*\]").unwrap();
    let groups = lexicons.iter().flat_map(|text| group.find_iter(text).map(|it| it.as_str()));
    let users = code.iter().map(String::as_str).chain(groups);
    let used: BTreeSet<&str> =
        users.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let mut unused = named_lists();
    unused.retain(|(name, _)| !used.contains(name.as_str()));
    assert_eq!(unused, []);
}

#[test]
fn no_list_is_written_inline() {
    let inline =
        Regex::new(r#"\.(after|after_loosely|starts|past|has|is)\(\s*"[^"]*[,|?][^"]*""#).unwrap();
    let code = sources().1.join("\n");
    let found = Vec::from_iter(inline.find_iter(&code).map(|it| it.as_str()));
    assert!(found.is_empty(), "give these a name in the lexicon: {found:#?}");
}
