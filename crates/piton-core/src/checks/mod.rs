//! The checks that rules and prompts give to the guard.

mod holds;
mod turn;

use piton_guard::compile::{self, CompiledStatement, Lifespan, Order};
use piton_guard::{Check, ExplicitCheck, Paths, Policy, Target};
use piton_text::cues::Words;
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
    /// From words in a file. They are sure only where they name an exact command or path.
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
    if item.pasted {
        return Vec::new();
    }
    let mut compiled = match origin {
        CheckOrigin::Prompt => compile::read_lasting(&item.context, &item.text),
        CheckOrigin::File if !may_be_ban(item) => CompiledStatement::default(),
        _ => compile::read_bans(&item.context, &item.text),
    };
    compile::add_guesses(&mut compiled, &item.context, &item.text);
    let mut checks: Vec<Check> = Vec::new();
    for order in compiled.orders.into_iter().filter(|order| is_kept(order, item, origin)) {
        let is_guess = order.check.stops() && !is_sure(&order, item, origin);
        let check = Check { is_guess, ..order.check };
        if !checks.contains(&check) {
            checks.push(check);
        }
    }
    checks
}

fn is_kept(order: &Order, item: &Item, origin: &CheckOrigin) -> bool {
    // Written down, "don't push until I approve" is about every push.
    let is_lasting = order.span == Lifespan::Lasting
        || (order.span == Lifespan::UntilReleased && order.check.policy == Policy::Ask);
    match origin {
        CheckOrigin::Prompt => {
            order.span == Lifespan::Lasting && (item.triage.may_bind() || !order.is_loose())
        }
        CheckOrigin::File => {
            is_lasting
                && order.check.stops()
                && !is_loose_path(&order.check, &item.text)
                && !is_description(order, &item.text)
                && (order.check.names_path()
                    || !order.check.when.is_empty()
                    || !compile::is_partial(&item.context)
                    || (order.is_rare() && order.check.instead.is_none()))
        }
        // Saving "only change a.ts" makes it last.
        CheckOrigin::Command | CheckOrigin::Explicit(_) => {
            let is_fence = !order.check.except.iter().all(Target::is_notes);
            order.check.stops()
                && order.span != Lifespan::TurnWithoutTask
                && (is_lasting || is_fence)
        }
    }
}

/// True if the words surely mean the order, so that it may stop a call for good.
fn is_sure(order: &Order, item: &Item, origin: &CheckOrigin) -> bool {
    !order.check.is_guess
        && match origin {
            CheckOrigin::Prompt => item.triage.pinned || is_plainly_lasting(order, item),
            CheckOrigin::File => {
                (order.is_exact || is_wish_to_be_asked(order))
                    && (order.check.names_path() || !compile::is_partial(&item.context))
            }
            CheckOrigin::Command | CheckOrigin::Explicit(_) => true,
        }
}

/// True for "never push to main" and "hands off vendor/", whatever else their prompt says.
fn is_plainly_lasting(order: &Order, item: &Item) -> bool {
    let is_plain = order.is_exact || matches!(order.check.target, Target::Action(_));
    let lasts = ["keep off", "contrast"].contains(&order.frame)
        || Words::new(&item.text).contains_any(&["never", "always", "from now on"]);
    is_plain && lasts
}

/// True for "ask me before you push", but not for "never push unless I ask".
fn is_wish_to_be_asked(order: &Order) -> bool {
    order.frame == "ask before" && matches!(order.check.target, Target::Action(_))
}

/// A quick test that spares compiling most of a rule file.
fn may_be_ban(item: &Item) -> bool {
    const SIGNS: [&str; 22] = [
        "not", "n't", "n’t", "dont", "never", "no ", "avoid", "ask", "approv", "confirm",
        "check with", "off", "instead of", "rather", "forbid", "banned", "prohibit", "frozen",
        "only", "leave", "out of", "protected",
    ];
    let words =
        format!("{} {}", item.context.lines().last().unwrap_or_default(), item.text).to_lowercase();
    !item.text.starts_with("```") && SIGNS.iter().any(|sign| words.contains(sign))
}

/// In a file, a "no" before loose words often describes the project: "no MCP server" in a list of
/// its parts, or "no commits" in a table or a long paragraph.
fn is_description(order: &Order, text: &str) -> bool {
    const MAX_RULE_BYTES: usize = 160;
    let is_prose = text.starts_with('|') || text.len() > MAX_RULE_BYTES;
    match order.check.target {
        Target::Tool(_) => order.frame == "ban",
        _ => order.frame == "ban" && !order.is_exact && is_prose,
    }
}

/// "auth/payment changes" names no path, unless it is in backticks or follows "in" or "under".
fn is_loose_path(check: &Check, text: &str) -> bool {
    let Target::Files(_, Paths::Pattern(pattern)) = &check.target else { return false };
    pattern.contains('/')
        && !pattern.contains(['.', '*'])
        && !pattern.ends_with('/')
        && !text.contains(&format!("{pattern}`"))
        && !["in", "under"].iter().any(|link| text.contains(&format!(" {link} {pattern}")))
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
