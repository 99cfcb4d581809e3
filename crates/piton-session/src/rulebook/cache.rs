//! Keeps the ledger's copy of a rule file the same as the file. An unchanged file costs one `stat`,
//! and one that was only touched is read but not parsed. Of an edited file, or one in a new
//! worktree, only the items with new words are classified and compiled.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, Metadata};
use std::mem;
use std::path::Path;

use anyhow::ensure;
use piton_core::checkfile::{CheckFile, Fault};
use piton_core::rulefile::{self, Applies, ParsedRuleFile};
use piton_core::{Globs, Item, Triage};
use piton_store::{
    Book, BookId, BookKey, EarlierReading, FileFacts, Ledger, MAX_RULES, Micros, Result,
};

use super::stamp::{self, Stamp};
use super::{places, written};
use crate::project::{self, Project};
use crate::text_file::{self, TextFile};

/// Further faults in `.piton/rules.toml` are only counted.
const MAX_FAULTS: usize = 20;
/// How many new items are compiled at once when their checks are not needed yet. For so few, that
/// costs less than starting a process.
const MAX_COMPILED_EARLY: usize = 100;

pub struct Cache<'a> {
    ledger: &'a Ledger,
    project: &'a Project,
    now: Micros,
    /// By owner (is it the user's?) and path.
    books: HashMap<(bool, String), Book>,
    /// The books for the rules in `.piton/rules.toml` that have their own paths.
    sections: Vec<Book>,
    /// The books of all worktrees by their content; listed when first needed.
    by_content: Option<HashMap<String, Book>>,
    /// At least as many as the project has; counted when first needed.
    rule_count: Option<usize>,
    /// How many more items may be compiled.
    compile_budget: usize,
    /// The books that were stored without their checks.
    pub postponed: Vec<BookId>,
}

impl<'a> Cache<'a> {
    pub fn new(
        ledger: &'a Ledger,
        project: &'a Project,
        now: Micros,
        file_books: Vec<Book>,
        may_postpone_checks: bool,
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
            by_content: None,
            rule_count: None,
            compile_budget: if may_postpone_checks { MAX_COMPILED_EARLY } else { usize::MAX },
            postponed: Vec::new(),
        }
    }

    /// The book of the file at `path`, and whether the file had to be parsed for it.
    pub fn book_of(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        is_users: bool,
    ) -> Result<(Book, bool)> {
        let key = (is_users, project::text_of(path));
        let is_untouched = |book: &&Book| Stamp::of(book).has_metadata(metadata);
        if let Some(book) = self.books.get(&key).filter(is_untouched) {
            return Ok((book.clone(), false));
        }

        let is_pinned_whole = places::is_pinned_whole(path);
        let file = self.read(path, is_users);
        let content = file.as_ref().map_or(String::new(), |file| {
            stamp::digest(file.text.as_str().as_bytes(), (is_pinned_whole, file.flaw.is_some()))
        });
        let stamp = Stamp::text(&content, metadata);
        if let Some(book) = self.books.get_mut(&key)
            && Stamp::of(book).has_content(&content)
        {
            self.ledger.restamp(book, stamp)?;
            return Ok((book.clone(), false));
        }

        let earlier = self.earlier_reading(&key, &content)?;
        let parsed = file.and_then(|file| parse(&file, &earlier, is_pinned_whole));
        let (parsed, warning) = parsed.unwrap_or_else(|error| {
            (ParsedRuleFile::default(), Some(format!("it was not read: {error}")))
        });
        let facts = FileFacts {
            applies: parsed.applies,
            has_paths_key: parsed.has_paths_key,
            stamp,
            imports: parsed.imports,
            warning,
        };
        let book_key = BookKey::File {
            project: if is_users { None } else { Some(self.project.id.clone()) },
            worktree: if is_users { String::new() } else { self.project.worktree_name() },
            path: key.1.clone(),
            section: Globs::default(),
        };
        let rest = self.compile_budget.checked_sub(earlier.new_among(&parsed.items).len());
        let book =
            self.store(&book_key, facts, &parsed.items, rest.and(Some(&earlier)), metadata)?;
        match rest {
            Some(rest) => self.compile_budget = rest,
            None => self.postponed.push(book.id),
        }
        self.books.insert(key, book.clone());
        Ok((book, true))
    }

    /// What was made of the same content in any worktree, or else of this file when it was last read.
    fn earlier_reading(&mut self, key: &(bool, String), content: &str) -> Result<EarlierReading> {
        if self.by_content.is_none() {
            let books = self.ledger.file_books(&self.project.id)?.into_iter();
            let keyed = books.map(|book| (Stamp::of(&book).content.to_owned(), book));
            self.by_content = Some(keyed.collect());
        }
        let same = self.by_content.as_ref().and_then(|books| books.get(content));
        let mut books = same.into_iter().chain(self.books.get(key));
        match books.find(|book| Stamp::of(book).is_of_this_parser()) {
            Some(book) => self.ledger.earlier_reading(book),
            None => Ok(EarlierReading::default()),
        }
    }

    /// Like [`Cache::book_of`], for `.piton/rules.toml`. The first book has its checks and its rules
    /// for all work, and each other one its rules for some paths.
    pub fn books_of_check_file(
        &mut self,
        path: &Path,
        metadata: &Metadata,
    ) -> Result<(Vec<Book>, bool)> {
        let key = (false, project::text_of(path));
        let is_current =
            |book: &&Book| Stamp::of(book).has_metadata(metadata) && book.is_compiled();
        if let Some(book) = self.books.get(&key).filter(is_current) {
            let sections = self.sections.iter().filter(|it| Stamp::of(it).has_metadata(metadata));
            return Ok(([book].into_iter().chain(sections).cloned().collect(), false));
        }

        let content = digest_of_check_file(self.project, metadata);
        let stamp = Stamp::text(&content, metadata);
        let is_same = |book: &Book| Stamp::of(book).has_content(&content) && book.is_compiled();
        if let Some(book) = self.books.get_mut(&key)
            && is_same(book)
            && self.sections.iter().all(is_same)
        {
            let mut books = Vec::new();
            for book in [book].into_iter().chain(&mut self.sections) {
                self.ledger.restamp(book, stamp.clone())?;
                books.push(book.clone());
            }
            return Ok((books, false));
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
            books.push(self.store(
                &book_key,
                facts,
                &items,
                Some(&EarlierReading::default()),
                metadata,
            )?);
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

    fn store(
        &mut self,
        key: &BookKey,
        mut facts: FileFacts,
        items: &[Item],
        earlier: Option<&EarlierReading>,
        metadata: &Metadata,
    ) -> Result<Book> {
        let book = self.ledger.replace_file(key, &facts, items, earlier, self.now)?;
        if !self.is_over_limit_with(items.len())? {
            return Ok(book);
        }
        facts.warning = Some(format!("it was not read: {}", super::TOO_MANY_RULES));
        // There may be room by the time that it is touched.
        facts.stamp = Stamp::text("", metadata);
        self.rule_count = None;
        self.ledger.replace_file(key, &facts, &[], earlier, self.now)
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

    fn read(&self, path: &Path, is_users: bool) -> anyhow::Result<TextFile> {
        // A repository must not be able to send the user's other files to the model through a link.
        let target = project::resolve(path);
        ensure!(
            is_users || target.starts_with(&self.project.worktree) || places::is_markdown(&target),
            "it links to a file outside the project that is not Markdown"
        );
        let file = text_file::read(File::open(path)?)?;
        let forgotten = self.ledger.forgotten().texts(Some(&self.project.id))?;
        Ok(TextFile { text: file.text.without(&forgotten), ..file })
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

/// Also returns a warning, if something is wrong with the file.
fn parse(
    file: &TextFile,
    earlier: &EarlierReading,
    is_pinned_whole: bool,
) -> anyhow::Result<(ParsedRuleFile, Option<String>)> {
    let adjust = if is_pinned_whole { Triage::declared } else { |triage| triage };
    let parsed = rulefile::parse_again(&file.text, &earlier.items(), adjust);
    ensure!(parsed.items.len() <= MAX_RULES, super::TOO_MANY_RULES);
    let pattern_fault = match &parsed.applies {
        Applies::To(globs) => globs.fault(),
        Applies::Always | Applies::OnRequest => None,
    };
    Ok((parsed, file.flaw.map(str::to_owned).or(pattern_fault)))
}

/// Empty if the file cannot be read, or may not be.
fn digest_of_check_file(project: &Project, metadata: &Metadata) -> String {
    let path = written::own_path_in(project).ok();
    let path = path.filter(|_| metadata.len() <= text_file::MAX_BYTES);
    let bytes = path.and_then(|path| fs::read(path).ok());
    bytes.map_or(String::new(), |bytes| stamp::digest(&bytes, "checks"))
}

fn describe(faults: &[Fault]) -> Option<String> {
    let mut lines = Vec::from_iter(faults.iter().take(MAX_FAULTS).map(Fault::to_string));
    if faults.len() > MAX_FAULTS {
        lines.push(format!("{} more entries have faults", faults.len() - MAX_FAULTS));
    }
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}
