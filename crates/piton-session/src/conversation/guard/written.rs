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

    /// Looks in the rules at hand, and then in the other rule files that Piton has read. The whole
    /// worktree is walked only once for a check, so that one that has lapsed does not slow calls.
    pub(super) fn quoted_rule(
        &self,
        case: &Case<'_>,
        entry: &CheckEntry,
        waivers: &Waivers,
    ) -> Result<Option<Quoted>> {
        let find_in = |rulebook: &Rulebook| -> Result<_> {
            Ok(Quotable::of(self.ledger, &rulebook.sources)?.find(&entry.quotation, waivers))
        };
        let find_near = |paths: &[String]| {
            let search = RuleFileSearch { paths, ..RuleFileSearch::default() };
            find_in(&Rulebook::find(self.ledger, self.env, &self.project, &search)?)
        };
        if let Some(quoted) = find_in(&case.rulebook)? {
            return Ok(Some(quoted));
        }
        let worktree = self.project.worktree_name();
        let books = self.ledger.books_in_reach(&self.project.id, &worktree, None)?;
        let known = books.iter().filter_map(|book| match &book.key {
            BookKey::File { path, .. } => self.project.relative(Path::new(path)),
            _ => None,
        });
        if let Some(quoted) = find_near(&Vec::from_iter(known))? {
            return Ok(Some(quoted));
        }
        if !self.ledger.tell_once(&format!("searched {worktree} for the rule of {}", entry.id))? {
            return Ok(None);
        }
        // Other hooks must not wait for the walk.
        self.ledger.commit()?;
        find_near(&rulebook::folder_paths(&self.project))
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
