//! Keeps the ledger's copy of a rule file the same as the file. An unchanged file costs one `stat`.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use piton_core::rulefile::{self, Applies, ParsedRuleFile};
use piton_store::{Book, BookKey, FileFacts, Ledger, MAX_RULES, Micros, Result};

use super::places;
use crate::project::{self, Project};
use crate::text_file;

/// File times advance in ticks, so a file this fresh could change again and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub struct Cache<'a> {
    ledger: &'a Ledger,
    project: &'a Project,
    now: Micros,
    /// By owner (is it the user's?) and path.
    books: HashMap<(bool, String), Book>,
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
        let keyed = |book: Book| match &book.key {
            BookKey::File { project, path, .. } => Some(((project.is_none(), path.clone()), book)),
            _ => None,
        };
        Self {
            ledger,
            project,
            now,
            books: file_books.into_iter().filter_map(keyed).collect(),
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
        let is_settled = metadata.modified().is_ok_and(|at| {
            SystemTime::now()
                .duration_since(at)
                .map_or_else(|ahead| ahead.duration() > CLOCK_TICK, |age| age > CLOCK_TICK)
        });
        let mut facts = FileFacts {
            applies: parsed.applies,
            has_paths_key: parsed.has_paths_key,
            stamp: if is_settled { stamp } else { String::new() },
            imports: parsed.imports,
            warning,
        };
        let book_key = BookKey::File {
            project: if is_users { None } else { Some(self.project.id.clone()) },
            worktree: if is_users { String::new() } else { self.project.worktree_name() },
            path: key.1.clone(),
        };
        let mut book = self.ledger.replace_file(&book_key, &facts, &parsed.items, self.now)?;
        if self.is_over_limit_with(parsed.items.len())? {
            facts.warning = Some(format!("it was not read: {}", super::TOO_MANY_RULES));
            book = self.ledger.replace_file(&book_key, &facts, &[], self.now)?;
            self.rule_count = None;
        }
        self.books.insert(key, book.clone());
        Ok((book, true))
    }

    /// Drops the copies of files that no longer exist.
    pub fn prune(&self) -> Result<()> {
        for ((_, path), book) in &self.books {
            if !Path::new(path).is_file() {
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
