//! The team's rules. Each is a register whose highest version wins, so machines agree whatever
//! order they sync in.

use piton_core::Address;
use piton_store::SharedRule;

use crate::connection::text_in;
use crate::{Result, Team, label};

/// What a role may do in a project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemberAccess {
    None,
    Read,
    Write,
}

impl Team {
    pub(crate) fn access(&self, project: &str) -> Result<MemberAccess> {
        let sql = "SELECT (ARRAY[$1, '*'] && piton.projects(false))::int + (ARRAY[$1, '*'] && piton.projects(true))::int";
        Ok(match self.one::<i32>(sql, &[&project])? {
            Some(2) => MemberAccess::Write,
            Some(1) => MemberAccess::Read,
            _ => MemberAccess::None,
        })
    }

    /// Whether the role may read a project.
    pub fn admits(&self, project: &str) -> Result<bool> {
        Ok(self.access(project)? != MemberAccess::None)
    }

    /// Whether the role may write to a project.
    pub fn may_write(&self, project: &str) -> Result<bool> {
        Ok(self.access(project)? == MemberAccess::Write)
    }

    /// Uploads rule changes. Between equal versions a lift wins, and then the bytes decide.
    pub(crate) fn send_rules(&self, project: &str, rules: &[&SharedRule]) -> Result<()> {
        let bytes = |field: fn(&SharedRule) -> &String| {
            Vec::from_iter(rules.iter().map(|it| field(it).as_bytes()))
        };
        self.query(
            "INSERT INTO piton.rules AS old (project, id, scope, globs, version, is_active, context, text, checks, author)
             SELECT $1, id, scope, globs, version, is_active, context, text, checks, coalesce(nullif(author, ''), piton.caller())
             FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10) AS new (id, scope, globs, version, is_active, context, text, checks, author)
             ON CONFLICT (project, id, scope) DO UPDATE SET (version, is_active, context, text, checks, author) =
                 (excluded.version, excluded.is_active, excluded.context, excluded.text, excluded.checks, excluded.author)
             WHERE (excluded.version, NOT excluded.is_active, excluded.checks, excluded.text, excluded.author)
                 > (old.version, NOT old.is_active, old.checks, old.text, old.author)",
            &[
                &project,
                &Vec::from_iter(rules.iter().map(|rule| i64::from(rule.id))),
                &Vec::from_iter(rules.iter().map(|rule| Address::of(&rule.globs).0)),
                &bytes(|rule| &rule.globs),
                &Vec::from_iter(rules.iter().map(|rule| rule.version)),
                &Vec::from_iter(rules.iter().map(|rule| rule.is_active)),
                &bytes(|rule| &rule.context),
                &bytes(|rule| &rule.text),
                &bytes(|rule| &rule.checks),
                &Vec::from_iter(rules.iter().map(|rule| label(&rule.author))),
            ],
        )
        .map(drop)
    }

    /// The rules changed after the sequence number `change`, each with the number of its last
    /// change.
    pub(crate) fn rules_since(&self, project: &str, change: i64) -> Result<Vec<(i64, SharedRule)>> {
        let sql = "SELECT change, id, globs, version, is_active, context, text, checks, author
                   FROM piton.rules WHERE project = $1 AND change > $2 ORDER BY change";
        let rows = self.query(sql, &[&project, &change])?;
        let read = rows.iter().map(|row| {
            let rule = SharedRule {
                id: row.try_get::<_, i64>(1)?.into(),
                globs: text_in(row, 2)?,
                version: row.try_get(3)?,
                is_active: row.try_get(4)?,
                context: text_in(row, 5)?,
                text: text_in(row, 6)?,
                checks: text_in(row, 7)?,
                author: row.try_get(8)?,
            };
            Ok((row.try_get(0)?, rule))
        });
        read.collect()
    }

    /// How many rule changes and erasures come after the given sequence numbers.
    pub fn count_news(&self, project: &str, rules_read: i64, erasures_read: i64) -> Result<i64> {
        let sql = "SELECT (SELECT count(*) FROM piton.rules WHERE project = $1 AND change > $2)
                       + (SELECT count(*) FROM piton.erasures WHERE project = $1 AND change > $3)";
        Ok(self.one(sql, &[&project, &rules_read, &erasures_read])?.unwrap_or(0))
    }
}
