//! What the agent and the user are told about a call that breaks a rule.

use piton_core::display::abridged;
use piton_core::own_output::reason::{ADVICE, ASKS, STOPPED, WARNS};
use piton_guard::{Check, Policy, Verdict, Violation};
use piton_store::{GuardMode, Micros, Rule, RuleOrigin, Stop};

use crate::rulebook::Source;
use crate::time;

/// A longer rule is quoted by its start.
const MAX_QUOTE_LEN: usize = 1500;

#[derive(Debug)]
pub struct Finding {
    pub breach: Violation,
    pub cause: Cause,
    pub mode: GuardMode,
    /// True if the host can put a question to the user. If not, such a call is denied.
    pub can_ask: bool,
}

#[derive(Debug)]
pub enum Cause {
    Rule {
        rule: Box<Rule>,
        /// Where and when it was set.
        provenance: String,
        check: Check,
        is_for_turn: bool,
    },
    /// The call would change Piton's rules, hooks or store.
    Tampering,
}

impl Cause {
    pub(super) fn of_rule(source: &Source, rule: Rule, check: &Check, is_for_turn: bool) -> Self {
        let at = time::timestamp(rule.said_at);
        let provenance = match &rule.origin {
            _ if source.is_chat() => format!("said in this session at {at}"),
            _ if source.is_file() => {
                format!("written in {}, line {}", source.name, rule.item.position)
            }
            _ if source.is_teams() => "shared by their team".to_owned(),
            RuleOrigin::Copied(file) => format!("imported from {file} at {at}"),
            _ => format!("saved at {at}"),
        };
        Self::Rule { rule: Box::new(rule), provenance, check: check.clone(), is_for_turn }
    }

    pub fn rule(&self) -> Option<&Rule> {
        match self {
            Self::Rule { rule, .. } => Some(rule),
            Self::Tampering => None,
        }
    }
}

impl Finding {
    /// What the host is to do with the call.
    pub fn decision(&self) -> Option<Verdict> {
        let verdict = if self.can_ask { self.breach.verdict } else { Verdict::Deny };
        if self.mode == GuardMode::Enforce { Some(verdict) } else { None }
    }

    /// `deny`, `ask`, `warn` or, with the guard off, `pass`.
    pub fn verdict_name(&self) -> &'static str {
        match self.decision() {
            Some(Verdict::Deny) => "deny",
            Some(Verdict::Pause) => "pause",
            Some(Verdict::Ask) => "ask",
            None if self.mode == GuardMode::Warn => "warn",
            None => "pass",
        }
    }

    /// Complete in itself, since the agent may have no way to look anything up.
    pub fn reason(&self) -> String {
        let opening = match self.decision() {
            Some(Verdict::Deny | Verdict::Pause) => STOPPED,
            Some(Verdict::Ask) => ASKS,
            None => WARNS,
        };
        let deed = self.deed();
        let Cause::Rule { rule, provenance, check, is_for_turn } = &self.cause else {
            return format!(
                "{opening} {deed}, and only the user may change Piton's rules, hooks or store."
            );
        };
        let text = rule.item.full_text();
        let quote = if text.len() > MAX_QUOTE_LEN { abridged(&text, MAX_QUOTE_LEN) } else { text };
        let advice = match check.policy {
            Policy::Ask if !self.can_ask => "ask the user, and make the call again if they agree",
            Policy::Ask => "unless the user approves, go on without it",
            _ if self.breach.is_sure => {
                "go on without it, and do not do it another way; if the task needs it, tell the user"
            }
            _ => "use a plain command or an editing tool, if the rule does not apply",
        };
        let instead =
            check.instead.as_ref().map_or(advice.to_owned(), |command| format!("use `{command}`"));
        let lifting = if *is_for_turn {
            "The rule lapses at the user's next prompt".to_owned()
        } else {
            format!(
                "The user can lift the rule by saying so, or with `piton rules drop {}`",
                rule.item.id
            )
        };
        format!(
            "{opening} {deed}, against the user's rule, {provenance}:\n> {}\n{ADVICE} {instead}. {lifting}.",
            quote.replace('\n', "\n> ")
        )
    }

    /// One line for the user.
    pub fn notice(&self) -> String {
        let rule = self
            .cause
            .rule()
            .map(|rule| format!(", against \"{}\"", abridged(&rule.item.full_text(), 72)));
        format!(
            "{WARNS} {}{} (see: piton log)",
            abridged(&self.deed(), 100),
            rule.unwrap_or_default()
        )
    }

    fn deed(&self) -> String {
        let certainty =
            if self.breach.is_sure { "it would" } else { "it could not be analysed and may" };
        format!("{certainty} {}", self.breach.operation)
    }

    pub(super) fn log_entry(&self, tool: &str, at: Micros) -> Stop {
        let rule = self.cause.rule();
        Stop {
            at,
            verdict: self.verdict_name().to_owned(),
            tool: abridged(tool, 100),
            deed: self.breach.operation.clone(),
            rule: rule.map(|rule| rule.item.id),
            rule_text: rule.map(|rule| rule.item.full_text()).unwrap_or_default(),
        }
    }
}
