//! Finds the rules that lack phrases, and adds phrases to `.piton/rules.toml`.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use anyhow::{Context, ensure};
use piton_core::checkfile::{PATH, PhraseEntry, Phrasebook};
use piton_core::{Id, Item, Masked, Redactor};
use piton_store::{BookKey, Ledger, Result, RuleOrigin, RuleState};

use super::{Rulebook, Source, written};
use crate::project::Project;

/// How a user gets phrases.
pub const ADVICE: &str = "ask your agent to write phrases for them with the skill piton-checks, \
    or run `piton rules phrases --write`";
/// With fewer rules left out of a brief, a prompt has room for all that may concern it.
const MIN_MISSING_RULES: usize = 50;
const MAX_PHRASES: usize = 8;
const MAX_PHRASE_LEN: usize = 300;
const MAX_FILE_BYTES: usize = 8 << 20;

/// Whether phrases are worth a mention, if a brief has no room for this many rules.
pub fn would_help(missing_rules: usize) -> bool {
    missing_rules >= MIN_MISSING_RULES
}

/// How far the file's phrases cover a project's rules.
pub struct Coverage {
    /// How many rules could have phrases.
    pub rule_count: usize,
    /// One rule for each entry that is still to be written.
    pub lacking: Vec<Item>,
    /// The quotations that no rule has any more.
    pub lapsed: Vec<String>,
}

impl Rulebook {
    pub fn has_phrases(&self, ledger: &Ledger) -> Result<bool> {
        let file = Vec::from_iter(self.check_file().map(|file| file.book.id));
        Ok(ledger.book_with_phrases(&file)?.is_some())
    }

    /// Only a whole rulebook can tell.
    pub fn phrase_coverage(&self, ledger: &Ledger) -> Result<Coverage> {
        let entries = self.check_file().map_or(Ok(Vec::new()), |it| ledger.phrases(it.book.id))?;
        let (mut due, mut others) = (Vec::new(), Vec::new());
        for source in self.sources.iter().filter(|source| !source.is_chat()) {
            for rule in ledger.rules(&source.book)? {
                let is_due = source.is_used()
                    && source.may_be_quoted()
                    && rule.state == RuleState::Active
                    && rule.origin != RuleOrigin::Agent
                    && rule.item.text.chars().any(char::is_alphanumeric);
                if is_due { &mut due } else { &mut others }.push(rule.item);
            }
        }
        let phrasebook = Phrasebook::new(&entries);
        let lapsed = phrasebook.lapsed(&entries, &Vec::from_iter(due.iter().chain(&others)));
        let mut seen = HashSet::new();
        due.retain(|item| seen.insert(PhraseEntry::quotation_of(item)));
        Ok(Coverage {
            rule_count: due.len(),
            lacking: phrasebook.lacking(&Vec::from_iter(&due)).into_iter().cloned().collect(),
            lapsed: lapsed.into_iter().map(|entry| entry.quotation.clone()).collect(),
        })
    }
}

impl Source {
    /// The file is committed, so it must not quote the rules that are the user's alone.
    fn may_be_quoted(&self) -> bool {
        match &self.book.key {
            BookKey::File { project, .. } => project.is_some() && !self.name.contains(".local."),
            BookKey::Saved { project, .. } => project.is_some(),
            BookKey::Team { .. } => true,
            BookKey::Chat { .. } => false,
        }
    }
}

/// The entries that lines of `ID: phrase | phrase | phrase` give for some rules, and the numbers of
/// the other lines that are not blank.
pub fn read_lines(text: &str, rules: &[Item]) -> (Vec<PhraseEntry>, Vec<usize>) {
    let mut open: HashMap<Id, &Item> = rules.iter().map(|item| (item.id, item)).collect();
    let (mut entries, mut unused) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        match read_line(line).and_then(|(id, phrases)| Some((open.remove(&id)?, phrases))) {
            Some((item, phrases)) => {
                entries.push(PhraseEntry { quotation: PhraseEntry::quotation_of(item), phrases })
            }
            None => unused.push(number),
        }
    }
    (entries, unused)
}

/// Models put bullets, quotation marks and emphasis around what they were asked for.
fn read_line(line: &str) -> Option<(Id, String)> {
    let is_wrapping = |it: char| it.is_whitespace() || "-*`\"'[]|:,".contains(it);
    let line = Masked::new(line);
    let (id, rest) = line.as_str().trim_start_matches(is_wrapping).split_once(is_wrapping)?;
    let phrases = rest.trim_start_matches(is_wrapping).split('|');
    let phrases = phrases.map(|phrase| phrase.trim().trim_matches('"').trim());
    let phrases =
        phrases.filter(|it| it.len() <= MAX_PHRASE_LEN && it.contains(char::is_alphabetic));
    let phrases = Vec::from_iter(phrases.take(MAX_PHRASES)).join("\n");
    let ids =
        Id::starting_with(id).filter(|ids| ids.start() == ids.end() && !phrases.is_empty())?;
    Some((*ids.start(), phrases))
}

/// Adds entries at the end of the file, and leaves every byte before them as it is.
pub fn append(
    project: &Project,
    entries: &[PhraseEntry],
    forgotten: &dyn Redactor,
) -> anyhow::Result<()> {
    let write = || {
        let path = written::own_path_in(project)?;
        let old = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            old => old?,
        };
        let old = String::from_utf8(old).ok().filter(|old| !old.contains('\0'));
        let old = old.context("it is not UTF-8; save it as UTF-8")?;
        let mut new = String::from(if old.is_empty() || old.ends_with('\n') { "" } else { "\n" });
        for entry in entries {
            let phrases = forgotten.redact(&entry.phrases).into();
            new += if old.is_empty() && new.is_empty() { "" } else { "\n" };
            new += &PhraseEntry { phrases, ..entry.clone() }.to_toml();
        }
        if old.contains("\r\n") {
            new = new.replace('\n', "\r\n");
        }
        ensure!(old.len() + new.len() <= MAX_FILE_BYTES, "it would pass the limit of 8 MB");
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(File::options().append(true).create(true).open(&path)?.write_all(new.as_bytes())?)
    };
    if entries.is_empty() {
        Ok(())
    } else {
        write().with_context(|| format!("cannot add to {PATH}"))
    }
}
