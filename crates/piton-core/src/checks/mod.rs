//! The checks that rules and prompts give to the guard.

mod turn;

use piton_guard::compile::{self, Lifespan};
use piton_guard::{Check, ExplicitCheck, Paths, Target};
pub use turn::Turn;

use crate::forgotten::Redactor;
use crate::item::Item;

/// How a rule gets its checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckOrigin {
    /// From words in a prompt, which can also permit what another rule forbids.
    Prompt,
    /// From words given to a command. An agent can run commands too, so they permit nothing.
    Command,
    /// From words in a file, where they name an exact command or path.
    File,
    /// From flags such as `--no-write`, whatever the words say.
    Explicit(Vec<ExplicitCheck>),
}

/// The checks of a rule that hold until it is lifted.
pub fn lasting_checks(item: &Item, origin: &CheckOrigin) -> Vec<Check> {
    if let CheckOrigin::Explicit(given) = origin {
        let checks = given.iter().map(|given| given.check().clone());
        return checks.filter(|check| !check.is_erased()).collect();
    }
    if item.pasted || (*origin == CheckOrigin::File && !may_be_exact_ban(item)) {
        return Vec::new();
    }
    let read =
        if *origin == CheckOrigin::Prompt { compile::read_lasting } else { compile::read_bans };
    let mut checks: Vec<Check> = Vec::new();
    for order in read(&item.context, &item.text).orders {
        let is_kept = match origin {
            CheckOrigin::Prompt => order.span == Lifespan::Lasting,
            CheckOrigin::File => {
                order.span == Lifespan::Lasting
                    && order.check.stops()
                    && order.is_exact
                    && !is_loose_path(&order.check, &item.text)
                    && (order.check.names_path() || !compile::is_partial(&item.context))
            }
            // Saving "only change a.ts" makes it last.
            CheckOrigin::Command | CheckOrigin::Explicit(_) => {
                order.check.stops()
                    && order.span != Lifespan::TurnWithoutTask
                    && (order.span == Lifespan::Lasting || !order.check.except.is_empty())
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

impl CheckOrigin {
    /// A copy without the explicit checks in which `redactor` finds something. With a part
    /// replaced, such a check would be about other calls.
    #[must_use]
    pub fn redacted(&self, redactor: &dyn Redactor) -> Self {
        let mut origin = self.clone();
        if let Self::Explicit(given) = &mut origin {
            given.retain(|check| !redactor.matches(check.as_str()));
        }
        origin
    }
}
