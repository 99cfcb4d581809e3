//! Holds a call against the checks in `.piton/rules.toml`. The rule that a check quotes is looked
//! up only once the check has fired.

use std::path::Path;

use piton_core::checkfile::{self, Effect};
use piton_guard::{Access, AnchoredCheck, FileSystem, Target};
use piton_store::{BookKey, CheckEntry, Result, RuleMark, StoredCheck, Waivers};

use super::case::Case;
use crate::conversation::Conversation;
use crate::rulebook::written::{Quotable, Quoted};
use crate::rulebook::{self, RuleFileSearch, Rulebook, Source};

/// Which rule files are searched for a quotation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Those that concern the call.
    AtHand,
    /// Those that Piton has ever read in the worktree.
    Known,
    Worktree,
}

impl Conversation<'_> {
    /// If a check that matches the call is due and its rule in force, that rule and the check as it
    /// holds in this session.
    pub(super) fn due_written_check(
        &self,
        case: &Case<'_>,
        entry: &CheckEntry,
        mut filed: StoredCheck,
        waivers: &Waivers,
    ) -> Result<Option<(Quoted, StoredCheck)>> {
        if matches!(filed.check.target, Target::Files(Access::Alter, _)) {
            filed.check = checkfile::sparing_own_files(&filed.check, self.history(case)?);
        }
        if filed.check.when.is_duty() {
            let duty = AnchoredCheck { check: &filed.check, folder: case.disk.root() };
            let past = (self.history(case)?, self.env.now);
            if piton_guard::find_skipped_step(&case.call, duty, past, &|_| true, &case.disk)
                .is_none()
            {
                return Ok(None);
            }
        }
        let quoted = self.quoted_rule(case, entry, waivers)?;
        Ok(quoted.filter(|quoted| quoted.is_in_force).map(|quoted| (quoted, filed)))
    }

    /// Looks in ever more rule files. The whole worktree is walked only once for a check, so that one
    /// that has lapsed does not slow every call.
    pub(super) fn quoted_rule(
        &self,
        case: &Case<'_>,
        entry: &CheckEntry,
        waivers: &Waivers,
    ) -> Result<Option<Quoted>> {
        for reach in [Reach::AtHand, Reach::Known, Reach::Worktree] {
            if reach == Reach::Worktree {
                let search = format!("searched {} for {}", self.project.worktree_name(), entry.id);
                if !self.ledger.tell_once(&search)? {
                    break;
                }
            }
            if let Some(quoted) = self.quotable(case, reach)?.find(&entry.quotation, waivers) {
                return Ok(Some(quoted));
            }
        }
        Ok(None)
    }

    fn quotable<'c>(&self, case: &'c Case<'_>, reach: Reach) -> Result<&'c Quotable> {
        let kept = &case.quotable[reach as usize];
        if let Some(quotable) = kept.get() {
            return Ok(quotable);
        }
        let near = |paths: &[String]| {
            let search = RuleFileSearch { paths, ..RuleFileSearch::default() };
            let rulebook = Rulebook::find(self.ledger, self.env, &self.project, &search)?;
            Quotable::of(self.ledger, &rulebook.sources)
        };
        let quotable = match reach {
            Reach::AtHand => Quotable::of(self.ledger, &case.rulebook.sources)?,
            Reach::Known => near(&self.known_files()?)?,
            Reach::Worktree => {
                // Other hooks must not wait for the walk.
                self.ledger.commit()?;
                near(&rulebook::folder_paths(&self.project))?
            }
        };
        Ok(kept.get_or_init(|| quotable))
    }

    fn known_files(&self) -> Result<Vec<String>> {
        let worktree = self.project.worktree_name();
        let books = self.ledger.books_in_reach(&self.project.id, &worktree, None)?;
        let paths = books.iter().filter_map(|book| match &book.key {
            BookKey::File { path, .. } => self.project.relative(Path::new(path)),
            _ => None,
        });
        Ok(paths.collect())
    }

    /// True if an entry of the file takes the place of a check that Piton guessed. It never does so
    /// for a sure or a confirmed one.
    pub(super) fn is_replaced(
        &self,
        case: &Case<'_>,
        source: &Source,
        filed: &StoredCheck,
    ) -> Result<bool> {
        let mark_of = |id| self.ledger.rule_mark(&self.project.id, id);
        let Some(file) = case.rulebook.check_file() else { return Ok(false) };
        if !filed.check.is_guess || mark_of(filed.rule)? == Some(RuleMark::Confirmed) {
            return Ok(false);
        }
        let quotable = Quotable::of(self.ledger, [source])?;
        for entry in self.ledger.check_entries(file.book.id)? {
            let mark = if entry.effect == Effect::Ignore { mark_of(entry.id)? } else { None };
            if quotable.replaced_by(&entry, mark).contains(&filed.rule) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
