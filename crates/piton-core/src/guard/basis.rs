//! Where a rule's checks come from.

use std::fmt;
use std::str::FromStr;

use super::check::{Access, Check, Paths, Stance, Target};
use super::compile::{self, Span};
use crate::Globs;
use crate::forgotten::Redactor;
use crate::item::Item;

/// How a rule gets its checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    /// From words in a prompt, which can also permit what another rule forbids.
    Prompt,
    /// From words given to a command. An agent can run commands too, so they permit nothing.
    Command,
    /// From words in a file, where they name an exact command or path.
    File,
    /// These, whatever the words say.
    Given(Vec<Given>),
}

/// A check that the user spelled out, written as `deny write db/**` or `ask run git push`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Given {
    text: String,
    check: Check,
}

/// The checks of a rule that hold until it is lifted.
pub fn lasting_checks(item: &Item, basis: &Basis) -> Vec<Check> {
    if let Basis::Given(given) = basis {
        let checks = given.iter().map(|given| given.check.clone());
        return checks.filter(|check| !check.is_erased()).collect();
    }
    if item.pasted || (*basis == Basis::File && !may_be_exact_ban(item)) {
        return Vec::new();
    }
    let read = if *basis == Basis::Prompt { compile::read_lasting } else { compile::read_bans };
    let mut checks: Vec<Check> = Vec::new();
    for order in read(&item.context, &item.text).orders {
        let is_kept = match basis {
            Basis::Prompt => order.span == Span::Lasting,
            Basis::File => {
                order.span == Span::Lasting
                    && order.check.stops()
                    && order.is_exact
                    && !is_loose_path(&order.check, &item.text)
                    && (order.check.names_path() || !compile::is_partial(&item.context))
            }
            // Saving "only change a.ts" makes it last.
            _ => {
                order.check.stops()
                    && order.span != Span::TurnWithoutTask
                    && (order.span == Span::Lasting || !order.check.except.is_empty())
            }
        };
        if is_kept && !checks.contains(&order.check) {
            checks.push(order.check);
        }
    }
    checks
}

/// A quick test that spares compiling most of a rule file.
fn may_be_exact_ban(item: &Item) -> bool {
    const SIGNS: [&str; 22] = [
        "not", "n't", "n’t", "dont", "never", "no ", "avoid", "ask", "approv", "confirm",
        "check with", "off", "instead of", "rather", "forbid", "banned", "prohibit", "frozen",
        "only", "leave", "out of", "protected",
    ];
    let words =
        format!("{} {}", item.context.lines().last().unwrap_or_default(), item.text).to_lowercase();
    !item.text.starts_with("```") && SIGNS.iter().any(|sign| words.contains(sign))
}

/// "auth/payment changes" names no path, unless it is in backticks.
fn is_loose_path(check: &Check, text: &str) -> bool {
    let Target::Files(_, Paths::Pattern(pattern)) = &check.target else { return false };
    pattern.contains('/')
        && !pattern.contains(['.', '*'])
        && !pattern.ends_with('/')
        && !text.contains(&format!("{pattern}`"))
}

impl Basis {
    /// The same, less the explicit checks in which `redactor` finds something. With a part of it
    /// replaced, a check would be about other calls.
    #[must_use]
    pub fn redacted(&self, redactor: &dyn Redactor) -> Self {
        let mut basis = self.clone();
        if let Self::Given(given) = &mut basis {
            given.retain(|check| !redactor.matches(&check.text));
        }
        basis
    }
}

impl Given {
    /// What it says.
    pub fn check(&self) -> &Check {
        &self.check
    }
}

impl FromStr for Given {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.splitn(3, ' ');
        let stance = match words.next() {
            Some("deny") => Stance::Deny,
            Some("ask") => Stance::Ask,
            _ => return Err(format!("the check \"{text}\" starts with neither deny nor ask")),
        };
        let (kind, value) =
            (words.next().unwrap_or_default(), words.next().unwrap_or_default().trim());
        if value.is_empty() || value.contains('\n') {
            return Err(format!("a check needs one line after \"{kind}\""));
        }
        let files = |access| {
            Globs::parse(value)
                .fault()
                .map_or(Ok(Target::Files(access, Paths::Pattern(value.to_owned()))), Err)
        };
        let target = match kind {
            "write" => files(Access::Write)?,
            "read" => files(Access::Read)?,
            "tool" => Target::Tool(value.to_lowercase()),
            "run" => match shlex::split(value).filter(|words| !words.is_empty()) {
                Some(words)
                    if words.iter().any(|word| ["|", "&&", "||", ";"].contains(&word.as_str())) =>
                {
                    return Err(format!(
                        "`{value}` is several commands; give each as a check of its own"
                    ));
                }
                Some(words) if words[0].starts_with('-') => Target::Argument(value.to_owned()),
                Some(words) => Target::Command(words),
                None => {
                    return Err(format!(
                        "`{value}` is not a command: look for a quote that is not closed"
                    ));
                }
            },
            _ => {
                return Err(format!(
                    "the check \"{text}\" is about none of write, read, run and tool"
                ));
            }
        };
        Ok(Self { text: text.to_owned(), check: Check::new(stance, target) })
    }
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
