//! What a prompt does to the rules in force. Hooks carry the changes out in the ledger, and the proxy
//! in memory, so the two cannot disagree.

use piton_guard::Check;

use super::{Earlier, Fate, Revision};
use crate::prompt::Statement;
use crate::{Id, Item};

/// Only this many statements of one prompt are compared with the rules.
const MAX_REVISIONS: usize = 16;

/// Where a rule is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleHome {
    /// It was said in this session.
    Chat,
    /// It was saved for the project or the user, by a prompt or else by a command.
    Saved {
        is_from_prompt: bool,
    },
    /// The team shares it. `is_from_prompt` if it was said in a prompt first.
    Team {
        is_from_prompt: bool,
    },
    File,
}

/// A rule or a statement that is in force. Those of the prompt itself count too.
#[derive(Clone, Copy)]
pub struct RuleInForce<'a> {
    pub item: &'a Item,
    pub checks: &'a [Check],
    pub home: RuleHome,
    /// On any scale that puts the prompts in order.
    pub said_at: i64,
}

impl<'a> RuleInForce<'a> {
    /// False for a task or a remark, which is overtaken without a word to the user.
    pub fn is_rule(&self) -> bool {
        self.view(false).is_rule()
    }

    fn view(&self, is_latest: bool) -> Earlier<'a> {
        let is_chat = self.home == RuleHome::Chat;
        Earlier { item: self.item, checks: self.checks, is_latest, is_chat }
    }
}

/// One change to make. A `rule` is an index into the rules in force.
#[derive(Clone, Copy, Debug)]
pub enum RuleChange<'a> {
    /// The statement `by` lifts or replaces the rule: for good, or else for this session.
    End { rule: usize, by: &'a Item, fate: Fate, is_for_good: bool },
    /// The rule stays, though `by` narrows it or may conflict with it.
    Keep { rule: usize, by: &'a Item, fate: Fate },
    /// A statement of the prompt must be in every brief, as it says what became of a pinned rule.
    Pin(Id),
    /// A statement of the prompt makes an exception to the rule with the id `limits`.
    Limit { statement: Id, limits: Id },
    /// This statement is taken back, so the rules that it had ended hold again.
    RestoreEndedBy(Id),
    /// A statement of the prompt has done its work and is withheld. Left in the history, "scratch
    /// that" would seem to be about something else.
    Withdraw { rule: usize },
}

/// The statements of a prompt that may be about earlier rules.
pub struct Revisions<'a>(Vec<(&'a Statement, Revision<'a>)>);

impl<'a> Revisions<'a> {
    /// `None` for most prompts, for which no rule need be read.
    pub fn of(statements: &'a [Statement]) -> Option<Self> {
        let found = statements.iter().filter_map(|it| Some((it, Revision::of(it)?)));
        let revisions = Vec::from_iter(found.take(MAX_REVISIONS));
        if revisions.is_empty() { None } else { Some(Self(revisions)) }
    }

    /// The changes to make, in order. The prompt was said at `at`, and the one before it at
    /// `previous_at`.
    pub fn changes(
        &self,
        rules: &[RuleInForce<'_>],
        previous_at: i64,
        at: i64,
    ) -> Vec<RuleChange<'a>> {
        let (mut changes, mut ended) = (Vec::new(), Vec::new());
        for (statement, revision) in &self.0 {
            let by = &statement.item;
            let is_earlier = |rule: &RuleInForce<'_>| {
                // A file may be read only now, but its words are older than anything said.
                let is_older = rule.home == RuleHome::File
                    || (rule.said_at, rule.item.position) < (at, by.position);
                is_older && rule.item.id != by.id && !ended.contains(&rule.item.id)
            };
            let earlier =
                Vec::from_iter((0..rules.len()).filter(|&index| is_earlier(&rules[index])));
            let views =
                views(revision, earlier.iter().map(|&index| &rules[index]), previous_at, at);

            let ended_before = ended.len();
            for (place, fate) in revision.fates(&views) {
                let rule = earlier[place];
                let RuleInForce { item, home, .. } = rules[rule];
                // The host gives the agent a file anyway, so a suspended rule stays in its sight.
                let is_exception =
                    fate == Fate::Narrowed || (home == RuleHome::File && fate != Fate::InConflict);
                if is_exception {
                    changes.push(RuleChange::Limit { statement: by.id, limits: item.id });
                }
                let stands_for_rule = is_exception || fate == Fate::Superseded;
                if stands_for_rule && (item.triage.pinned || home != RuleHome::Chat) {
                    changes.push(RuleChange::Pin(by.id));
                }
                match fate {
                    Fate::Narrowed | Fate::InConflict => {
                        changes.push(RuleChange::Keep { rule, by, fate })
                    }
                    Fate::Lifted | Fate::Superseded => {
                        if fate == Fate::Lifted && revision.is_only_retraction() {
                            changes.push(RuleChange::RestoreEndedBy(item.id));
                        }
                        // Chat holds for one session. Only a command ends a rule for a whole team.
                        let is_for_good = matches!(home, RuleHome::Saved { .. } | RuleHome::File)
                            && (statement.for_project || views[place].is_latest);
                        changes.push(RuleChange::End { rule, by, fate, is_for_good });
                        ended.push(item.id);
                    }
                }
            }
            if ended.len() > ended_before
                && revision.is_only_retraction()
                && let Some(rule) = rules.iter().position(|rule| rule.item.id == by.id)
            {
                changes.push(RuleChange::Withdraw { rule });
            }
        }
        changes
    }
}

/// The rules as a revision sees them, which includes what "that" in "scratch that" may be.
fn views<'r>(
    revision: &Revision<'_>,
    rules: impl Iterator<Item = &'r RuleInForce<'r>> + Clone,
    previous_at: i64,
    at: i64,
) -> Vec<Earlier<'r>> {
    let was_said_here = |rule: &&RuleInForce<'_>| match rule.home {
        RuleHome::Chat => true,
        RuleHome::Saved { is_from_prompt } | RuleHome::Team { is_from_prompt } => {
            is_from_prompt && [previous_at, at].contains(&rule.said_at)
        }
        RuleHome::File => false,
    };
    let said = rules.clone().filter(was_said_here).map(|rule| (rule.view(false), rule.said_at));
    let latest = revision.latest(&Vec::from_iter(said), previous_at, at);
    rules.map(|rule| rule.view(latest.contains(&rule.item.id))).collect()
}
