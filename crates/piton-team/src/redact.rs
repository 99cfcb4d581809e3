//! Takes words out of what the team has stored, and leaves the rest as it is.
//!
//! Only a client can recognise a secret or a fingerprint, so it reads the texts and tells the server
//! which bytes to replace.

use piton_core::forgotten::Secrets;
use piton_core::search::Pattern;
use piton_core::{Address, Redactor, secrets};
use piton_store::{SharedRule, plan_matches, redact_state};

use crate::connection::{address_in, text_in};
use crate::history::terms_of;
use crate::{Result, Team};

/// How many of the team's records contain some text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// Entries of the history.
    pub entries: usize,
    /// Rules, lifted ones included.
    pub rules: usize,
}

impl Team {
    /// The projects that the role may read and that have rules or history.
    pub fn projects(&self) -> Result<Vec<String>> {
        let sql = "SELECT project FROM piton.rules UNION SELECT project FROM piton.originals
                   UNION SELECT project FROM piton.prompts ORDER BY 1";
        self.query(sql, &[])?.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    /// Calls `visit` with a project's rules and those texts of its history that may match.
    pub fn each_text(
        &self,
        project: &str,
        pattern: &Pattern,
        visit: &mut dyn FnMut(&str),
    ) -> Result<()> {
        for (_, SharedRule { context, text, checks, .. }) in self.rules_since(project, 0)? {
            for text in [context, text, checks] {
                visit(&text);
            }
        }
        self.scan(Some(pattern), Some(project), |_, _, text| {
            visit(text);
            Ok(true)
        })
    }

    /// Counts what `redactor` would change in a project.
    pub fn count_matches(&self, project: &str, redactor: &dyn Redactor) -> Result<Matches> {
        let entries = self.entries_with(project, &self.addresses_matching(project, redactor)?)?;
        Ok(Matches { entries, rules: self.redacted_rules(project, redactor)?.len() })
    }

    /// Whether anyone has shared history of a project, or it has a rule that `redactor` would change.
    pub(crate) fn may_hold(&self, project: &str, redactor: &dyn Redactor) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT FROM piton.originals WHERE project = $1)
                       OR EXISTS (SELECT FROM piton.prompts WHERE project = $1)";
        Ok(self.one(sql, &[&project])? == Some(true)
            || !self.redacted_rules(project, redactor)?.is_empty())
    }

    /// Erases forgotten text from a project's rules and history. If `addresses` are given, no other
    /// text of the history is read.
    pub(crate) fn forget(
        &self,
        project: &str,
        forgotten: &dyn Redactor,
        addresses: Option<Vec<Address>>,
    ) -> Result<Matches> {
        let addresses = match addresses {
            Some(addresses) => addresses,
            None => self.addresses_matching(project, forgotten)?,
        };
        let (changed, rules) = self.redact(project, forgotten, addresses)?;
        // A digest and its list may quote only the start of a text, which cannot be recognised.
        self.query(
            "SELECT piton.drop_plans($1, ARRAY(SELECT session FROM piton.entries WHERE project = $1 AND address = ANY ($2)), true)",
            &[&project, &Vec::from_iter(changed.iter().map(|address| address.0))],
        )?;
        Ok(Matches { entries: self.entries_with(project, &changed)?, rules })
    }

    /// Masks what an earlier release stored in clear. Every id and reference stays.
    pub(crate) fn mask_again(&self) -> Result<()> {
        for project in self.projects()? {
            self.redact(&project, &Secrets, self.addresses_matching(&project, &Secrets)?)?;
        }
        self.query("UPDATE piton.store SET masking_due = false", &[]).map(drop)
    }

    /// Redacts a project. Returns the addresses of the changed texts, and the number of changed
    /// rules.
    fn redact(
        &self,
        project: &str,
        redactor: &dyn Redactor,
        addresses: Vec<Address>,
    ) -> Result<(Vec<Address>, usize)> {
        let mut changed = Vec::new();
        for address in addresses {
            if self.redact_text(project, address, redactor)? {
                changed.push(address);
            }
        }
        self.redact_paths(project, redactor)?;
        self.redact_replicas(project, redactor)?;
        Ok((changed, self.redact_rules(project, redactor)?))
    }

    fn addresses_matching(&self, project: &str, redactor: &dyn Redactor) -> Result<Vec<Address>> {
        let mut addresses = Vec::new();
        self.scan(None, Some(project), |_, address, text| {
            if redactor.matches(text) {
                addresses.push(address);
            }
            Ok(true)
        })?;
        Ok(addresses)
    }

    fn entries_with(&self, project: &str, addresses: &[Address]) -> Result<usize> {
        let sql = "SELECT count(*) FROM piton.entries WHERE project = $1 AND address = ANY ($2) AND role NOT IN ('index', 'aside')";
        let addresses = Vec::from_iter(addresses.iter().map(|address| address.0));
        Ok(self.one::<i64>(sql, &[&project, &addresses])?.unwrap_or(0) as usize)
    }

    /// Returns whether the text changed. It starts again if another machine changes it meanwhile.
    fn redact_text(
        &self,
        project: &str,
        address: Address,
        redactor: &dyn Redactor,
    ) -> Result<bool> {
        let select = "SELECT text FROM piton.originals WHERE project = $1 AND address = $2";
        while let Some(bytes) = self.one::<Vec<u8>>(select, &[&project, &address.0])? {
            let Ok(old) = str::from_utf8(&bytes) else { break };
            let found = redactor.find(old);
            if found.is_empty() {
                break;
            }
            let is_done = self.one::<bool>(
                "SELECT piton.redact($1, $2, $3, $4, $5, $6, $7)",
                &[
                    &project,
                    &address.0,
                    &old.as_bytes(),
                    &Vec::from_iter(found.iter().map(|it| it.range.start as i64)),
                    &Vec::from_iter(found.iter().map(|it| it.range.end as i64)),
                    &Vec::from_iter(found.iter().map(|it| it.marker)),
                    &terms_of(&secrets::apply(old, &found)),
                ],
            )?;
            if is_done == Some(true) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn redact_paths(&self, project: &str, redactor: &dyn Redactor) -> Result<()> {
        let mut targets = Vec::new();
        for row in
            self.query("SELECT DISTINCT paths FROM piton.entries WHERE project = $1", &[&project])?
        {
            let paths = text_in(&row, 0)?;
            if redactor.matches(&paths) {
                targets.push(paths);
            }
        }
        if !targets.is_empty() {
            let targets = Vec::from_iter(targets.iter().map(String::as_bytes));
            self.query("SELECT piton.clear_paths($1, $2)", &[&project, &targets])?;
        }
        Ok(())
    }

    /// Redacts the plans and prompts that proxies have shared.
    fn redact_replicas(&self, project: &str, redactor: &dyn Redactor) -> Result<()> {
        let sql = "SELECT session FROM piton.plans WHERE project = $1 UNION SELECT session FROM piton.prompts WHERE project = $1";
        for row in self.query(sql, &[&project])? {
            let session: String = row.try_get(0)?;
            let sql = "SELECT plan FROM piton.plans WHERE project = $1 AND session = $2";
            for row in self.query(sql, &[&project, &session])? {
                if plan_matches(&text_in(&row, 0)?, redactor) {
                    self.query(
                        "SELECT piton.drop_plans($1, ARRAY[$2], false)",
                        &[&project, &session],
                    )?;
                    break;
                }
            }
            let sql = "SELECT key, state FROM piton.prompts WHERE project = $1 AND session = $2";
            for row in self.query(sql, &[&project, &session])? {
                if let Some(state) = redact_state(&text_in(&row, 1)?, redactor) {
                    self.offer_state(project, address_in(&row, 0)?, &session, &state)?;
                }
            }
        }
        Ok(())
    }

    /// Redacts rules. Each keeps its id and its version, so that no change by anyone else is
    /// undone.
    fn redact_rules(&self, project: &str, redactor: &dyn Redactor) -> Result<usize> {
        let rules = self.redacted_rules(project, redactor)?;
        for SharedRule { id, globs, version, context, text, checks, .. } in &rules {
            self.query(
                "UPDATE piton.rules SET (context, text, checks) = ($5, $6, $7)
                 WHERE project = $1 AND id = $2 AND globs = $3 AND version = $4",
                &[
                    &project,
                    &i64::from(*id),
                    &globs.as_bytes(),
                    version,
                    &context.as_bytes(),
                    &text.as_bytes(),
                    &checks.as_bytes(),
                ],
            )?;
        }
        Ok(rules.len())
    }

    /// The rules that `redactor` changes, as they are afterwards.
    fn redacted_rules(&self, project: &str, redactor: &dyn Redactor) -> Result<Vec<SharedRule>> {
        let mut changed = Vec::new();
        for (_, rule) in self.rules_since(project, 0)? {
            let redacted = rule.redacted(redactor);
            if redacted != rule {
                changed.push(redacted);
            }
        }
        Ok(changed)
    }
}
