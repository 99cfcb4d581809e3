//! The checks in `.piton/rules.toml`, and the rules that they quote.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use piton_core::checkfile::{self, CheckFile, Effect, Fault, Passages};
use piton_core::display::abridged;
use piton_core::{Id, Redactor};
use piton_store::{
    BookKey, CheckEntry, Ledger, Result, Rule, RuleMark, RuleOrigin, RuleState, Waivers,
};

use super::{Rulebook, Source, Warning};
use crate::project::{self, Project};
use crate::text_file;

const MAX_QUOTE_LEN: usize = 60;

pub fn path_in(project: &Project) -> PathBuf {
    project.worktree.join(Path::new(checkfile::PATH).components().collect::<PathBuf>())
}

/// The same, for reading or writing. A fault quotes the file and phrases are added to it, so a link
/// must not lead to the user's other files.
pub(super) fn own_path_in(project: &Project) -> anyhow::Result<PathBuf> {
    let path = path_in(project);
    let is_broken_link = path.is_symlink() && !path.exists();
    ensure!(
        project::resolve(&path).starts_with(&project.worktree) && !is_broken_link,
        "it links to a file outside the project"
    );
    Ok(path)
}

/// Reads and parses the project's file.
pub fn read(project: &Project, forgotten: &dyn Redactor) -> anyhow::Result<CheckFile> {
    let (text, flaw) = text_file::read_unmasked(File::open(own_path_in(project)?)?)?;
    let mut file = checkfile::parse(&text, forgotten);
    if let Some(flaw) = flaw {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.matches('\n').count() as u32 + 1;
        file.faults.insert(0, Fault { line, cause: flaw.to_owned() });
    }
    Ok(file)
}

/// The rule that a check quotes.
#[derive(Clone, Debug)]
pub struct Quoted {
    pub source: Source,
    /// If the quotation spans several items, the first with the words of all.
    pub rule: Rule,
    /// False if the user has dropped or suspended any of them.
    pub is_in_force: bool,
}

/// The rules that checks can quote: those in files, and saved ones.
pub struct Quotable(Vec<(Source, Vec<Rule>, Passages)>);

impl Quotable {
    pub fn of<'a>(ledger: &Ledger, sources: impl IntoIterator<Item = &'a Source>) -> Result<Self> {
        let mut books = Vec::new();
        for source in sources.into_iter().filter(|source| !source.is_chat()) {
            let mut rules = ledger.rules(&source.book)?;
            rules.retain(|it| it.origin != RuleOrigin::Agent && it.state != RuleState::Superseded);
            let passages = Passages::of(rules.iter().map(|rule| &rule.item));
            books.push((source.clone(), rules, passages));
        }
        // The same words in a file that is used, and in the project, say more about a check.
        books.sort_by_key(|(source, ..)| (!source.is_used(), !source.is_projects_file()));
        Ok(Self(books))
    }

    /// Where the words stand, preferring a rule in force. `None` means that the check has lapsed.
    pub fn find(&self, quotation: &str, waivers: &Waivers) -> Option<Quoted> {
        let is_in_force = |&(source, rules): &(&Source, &[Rule])| {
            rules.iter().all(|it| it.state == RuleState::Active && !source.is_waived(it, waivers))
        };
        let place = self.places(quotation).find(is_in_force).or(self.places(quotation).next())?;
        let (source, rules) = place;
        let mut rule = rules[0].clone();
        rule.item.text = Vec::from_iter(rules.iter().map(|it| it.item.text.as_str())).join("\n");
        Some(Quoted { source: source.clone(), rule, is_in_force: is_in_force(&place) })
    }

    /// The rules of the project's files for which `entry` replaces the checks that Piton guessed.
    pub fn replaced_by(&self, entry: &CheckEntry, mark: Option<RuleMark>) -> Vec<Id> {
        if entry.effect == Effect::Ignore && mark != Some(RuleMark::Confirmed) {
            return Vec::new();
        }
        let places = self.places(&entry.quotation).filter(|(source, _)| source.is_projects_file());
        places.flat_map(|(_, rules)| rules).map(|rule| rule.item.id).collect()
    }

    fn places(&self, quotation: &str) -> impl Iterator<Item = (&Source, &[Rule])> {
        self.0.iter().flat_map(move |(source, rules, passages)| {
            passages.find(quotation).into_iter().map(move |place| (source, &rules[place]))
        })
    }
}

/// An entry of the file as it stands in a project.
#[derive(Clone, Debug)]
pub struct WrittenEntry {
    pub entry: CheckEntry,
    pub mark: Option<RuleMark>,
    /// `None` if it has lapsed.
    pub quoted: Option<Quoted>,
    /// The rules whose guessed checks it replaces.
    pub replaces: Vec<Id>,
}

impl Rulebook {
    /// The book of `.piton/rules.toml`, unless there is no such file or it is excluded.
    pub fn check_file(&self) -> Option<&Source> {
        self.sources.iter().find(|source| source.is_check_file)
    }

    /// Every entry of the file. Only a whole rulebook can tell which have lapsed.
    pub fn written_entries(&self, ledger: &Ledger) -> Result<Vec<WrittenEntry>> {
        let Some(file) = self.check_file() else { return Ok(Vec::new()) };
        let quotable = Quotable::of(ledger, &self.sources)?;
        let place = |entry: CheckEntry| {
            let mark = ledger.rule_mark(&self.project, entry.id)?;
            let quoted = quotable.find(&entry.quotation, &Waivers::default());
            let replaces = quotable.replaced_by(&entry, mark);
            Ok(WrittenEntry { entry, mark, quoted, replaces })
        };
        ledger.check_entries(file.book.id)?.into_iter().map(place).collect()
    }

    pub(super) fn warn_of_lapses(&mut self, ledger: &Ledger) -> Result<()> {
        for WrittenEntry { entry, quoted, .. } in self.written_entries(ledger)? {
            if quoted.is_none() {
                let (line, quote) = (entry.line, abridged(&entry.quotation, MAX_QUOTE_LEN));
                let text = format!(
                    "{}: line {line}: the check has lapsed, as no rule says \"{quote}\"; quote the \
                     rule's present words, or delete the check",
                    checkfile::PATH
                );
                self.warnings.push(Warning { text, is_new: false });
            }
        }
        Ok(())
    }
}

impl Source {
    fn is_projects_file(&self) -> bool {
        matches!(self.book.key, BookKey::File { project: Some(_), .. })
    }
}
