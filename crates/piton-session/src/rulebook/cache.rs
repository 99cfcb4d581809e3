//! Keeps the ledger's copy of a rule file the same as the file. An unchanged file costs one `stat`.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, Metadata};
use std::mem;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use piton_core::checkfile::{CheckFile, Fault};
use piton_core::rulefile::{self, Applies, ParsedRuleFile};
use piton_core::{Globs, Item};
use piton_store::{Book, BookKey, FileFacts, Ledger, MAX_RULES, Micros, Result};

use super::{places, written};
use crate::project::{self, Project};
use crate::text_file;

/// File times advance in ticks, so a file this fresh could change again and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// Further faults in `.piton/rules.toml` are only counted.
const MAX_FAULTS: usize = 20;

pub struct Cache<'a> {
    ledger: &'a Ledger,
    project: &'a Project,
    now: Micros,
    /// By owner (is it the user's?) and path.
    books: HashMap<(bool, String), Book>,
    /// The books for the rules in `.piton/rules.toml` that have their own paths.
    sections: Vec<Book>,
    /// At least as many as the project has; counted when first needed.
    rule_count: Option<usize>,
}

impl<'a> Cache<'a> {
    pub fn new(
        ledger: &'a Ledger,
        project: &'a Project,
        now: Micros,
        file_books: Vec<Book>,
    ) -> Self {
        let (sections, file_books): (Vec<_>, Vec<_>) = file_books.into_iter().partition(
            |book| matches!(&book.key, BookKey::File { section, .. } if !section.is_empty()),
        );
        let keyed = |book: Book| match &book.key {
            BookKey::File { project, path, .. } => Some(((project.is_none(), path.clone()), book)),
            _ => None,
        };
        Self {
            ledger,
            project,
            now,
            books: file_books.into_iter().filter_map(keyed).collect(),
            sections,
            rule_count: None,
        }
    }

    /// The book of the file at `path`, and whether the file had to be read for it.
    pub fn book_of(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        is_users: bool,
    ) -> Result<(Book, bool)> {
        let key = (is_users, project::text_of(path));
        let stamp = stamp(metadata);
        if let Some(book) = self.books.get(&key).filter(|book| book.facts.stamp == stamp) {
            return Ok((book.clone(), false));
        }

        let (parsed, warning) = self.read(path, is_users).unwrap_or_else(|error| {
            (ParsedRuleFile::default(), Some(format!("it was not read: {error}")))
        });
        let facts = FileFacts {
            applies: parsed.applies,
            has_paths_key: parsed.has_paths_key,
            stamp: if is_settled(metadata) { stamp } else { String::new() },
            imports: parsed.imports,
            warning,
        };
        let book_key = BookKey::File {
            project: if is_users { None } else { Some(self.project.id.clone()) },
            worktree: if is_users { String::new() } else { self.project.worktree_name() },
            path: key.1.clone(),
            section: Globs::default(),
        };
        let book = self.store(&book_key, facts, &parsed.items)?;
        self.books.insert(key, book.clone());
        Ok((book, true))
    }

    /// The same for `.piton/rules.toml`. The first book has its checks and its rules for all work,
    /// and each other one its rules for some paths.
    pub fn books_of_check_file(
        &mut self,
        path: &Path,
        metadata: &Metadata,
    ) -> Result<(Vec<Book>, bool)> {
        let key = (false, project::text_of(path));
        let stamp = stamp(metadata);
        let is_current = |book: &&Book| book.facts.stamp == stamp && book.is_compiled();
        if let Some(book) = self.books.get(&key).filter(is_current) {
            let sections = self.sections.iter().filter(|section| section.facts.stamp == stamp);
            return Ok(([book].into_iter().chain(sections).cloned().collect(), false));
        }

        let forgotten = self.ledger.forgotten().texts(Some(&self.project.id))?;
        let (file, mut warning) = match written::read(self.project, &*forgotten) {
            Ok(file) => {
                let warning = describe(&file.faults);
                (file, warning)
            }
            Err(error) => (CheckFile::default(), Some(format!("it was not read: {error}"))),
        };
        let mut groups = BTreeMap::from([(Vec::new(), Vec::new())]);
        for rule in file.rules {
            groups.entry(rule.paths.patterns().to_vec()).or_default().push(rule.item);
        }
        let stamp = if is_settled(metadata) { stamp } else { String::new() };
        let mut books = Vec::new();
        for (paths, items) in groups {
            let section = Globs::parse(&paths.join("\n"));
            let facts = FileFacts {
                applies: if paths.is_empty() {
                    Applies::Always
                } else {
                    Applies::To(section.clone())
                },
                stamp: stamp.clone(),
                warning: warning.take(),
                ..FileFacts::default()
            };
            let book_key = BookKey::File {
                project: Some(self.project.id.clone()),
                worktree: self.project.worktree_name(),
                path: key.1.clone(),
                section,
            };
            books.push(self.store(&book_key, facts, &items)?);
        }
        let age = metadata.modified().ok().and_then(|at| at.elapsed().ok()).unwrap_or_default();
        let written_at = self.now.saturating_sub(age.as_micros().try_into().unwrap_or(0));
        self.ledger.replace_check_entries(books[0].id, &file.checks, written_at)?;
        self.ledger.replace_phrases(books[0].id, &file.phrases)?;
        for old in mem::replace(&mut self.sections, books[1..].to_vec()) {
            if books.iter().all(|book| book.id != old.id) {
                self.ledger.forget_file(old.id)?;
            }
        }
        self.books.insert(key, books[0].clone());
        Ok((books, true))
    }

    fn store(&mut self, key: &BookKey, mut facts: FileFacts, items: &[Item]) -> Result<Book> {
        let book = self.ledger.replace_file(key, &facts, items, self.now)?;
        if !self.is_over_limit_with(items.len())? {
            return Ok(book);
        }
        facts.warning = Some(format!("it was not read: {}", super::TOO_MANY_RULES));
        self.rule_count = None;
        self.ledger.replace_file(key, &facts, &[], self.now)
    }

    /// Drops the copies of files that no longer exist.
    pub fn prune(&self) -> Result<()> {
        for book in self.books.values().chain(&self.sections) {
            if matches!(&book.key, BookKey::File { path, .. } if !Path::new(path).is_file()) {
                self.ledger.forget_file(book.id)?;
            }
        }
        Ok(())
    }

    fn read(
        &self,
        path: &Path,
        is_users: bool,
    ) -> anyhow::Result<(ParsedRuleFile, Option<String>)> {
        // A repository must not be able to send the user's other files to the model through a link.
        let target = project::resolve(path);
        ensure!(
            is_users || target.starts_with(&self.project.worktree) || places::is_markdown(&target),
            "it links to a file outside the project that is not Markdown"
        );
        let file = text_file::read(File::open(path)?)?;
        let forgotten = self.ledger.forgotten().texts(Some(&self.project.id))?;
        let mut parsed = rulefile::parse(&file.text.without(&forgotten));
        ensure!(parsed.items.len() <= MAX_RULES, super::TOO_MANY_RULES);
        if places::is_pinned_whole(path) {
            for item in &mut parsed.items {
                item.triage = item.triage.declared();
            }
        }
        let pattern_fault = match &parsed.applies {
            Applies::To(globs) => globs.fault(),
            Applies::Always | Applies::OnRequest => None,
        };
        Ok((parsed, file.flaw.map(str::to_owned).or(pattern_fault)))
    }

    fn is_over_limit_with(&mut self, added: usize) -> Result<bool> {
        let count = match self.rule_count {
            Some(count) if count + added <= MAX_RULES => count + added,
            _ => self.ledger.count_rules(&self.project.id, &self.project.worktree_name())?,
        };
        self.rule_count = Some(count);
        Ok(count > MAX_RULES)
    }
}

fn describe(faults: &[Fault]) -> Option<String> {
    let mut lines = Vec::from_iter(faults.iter().take(MAX_FAULTS).map(Fault::to_string));
    if faults.len() > MAX_FAULTS {
        lines.push(format!("{} more entries have faults", faults.len() - MAX_FAULTS));
    }
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}

fn is_settled(metadata: &Metadata) -> bool {
    metadata.modified().is_ok_and(|at| {
        SystemTime::now()
            .duration_since(at)
            .map_or_else(|ahead| ahead.duration() > CLOCK_TICK, |age| age > CLOCK_TICK)
    })
}

#[cfg(unix)]
fn stamp(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    // The change time also moves when a tool preserves the modification time.
    format!(
        "{} {} {} {}.{}",
        rulefile::REVISION,
        metadata.ino(),
        metadata.len(),
        metadata.ctime(),
        metadata.ctime_nsec()
    )
}

#[cfg(not(unix))]
fn stamp(metadata: &Metadata) -> String {
    format!("{} {} {:?}", rulefile::REVISION, metadata.len(), metadata.modified().ok())
}
