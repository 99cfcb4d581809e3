//! Words the line that tells the user of new rules, and of whether they are enforced.

use piton_core::Item;
use piton_core::checks::{CheckOrigin, Turn, lasting_checks};
use piton_core::display::abridged;
use piton_core::own_output::notice::PINNED;
use piton_store::GuardMode;

/// More rules than this are only counted.
const MAX_NAMED: usize = 3;
/// The quotations share this many characters.
const MAX_QUOTES_LEN: usize = 72;
const MAX_EFFECT_LEN: usize = 48;

/// A rule that has just been pinned.
pub(super) struct NewRule {
    pub item: Item,
    /// What the guard does about it, such as "stops pushing". `None` if it has no check.
    effect: Option<String>,
}

impl NewRule {
    /// `turn` has the checks of the prompt that said it.
    pub fn new(item: &Item, turn: &Turn) -> Self {
        let mut checks = lasting_checks(item, &CheckOrigin::Prompt);
        checks.retain(|check| check.stops());
        let mut span = "";
        if checks.is_empty() {
            checks.extend(turn.bans().filter(|(id, _)| *id == item.id).map(|(_, it)| it.clone()));
            span = if turn.is_held(item.id) { " until you release it" } else { " in this turn" };
        }
        let effect = checks.split_first().map(|(first, others)| {
            let more = if others.is_empty() { "" } else { " and more" };
            format!("{}{more}{span}", abridged(&first.to_string(), MAX_EFFECT_LEN))
        });
        Self { item: item.clone(), effect }
    }
}

/// `reach` follows the quotations, as in " for this project".
pub(super) fn notice(rules: &[NewRule], reach: &str, mode: GuardMode) -> Option<String> {
    let count = rules.len();
    if count == 0 {
        return None;
    }
    let effect = enforcement(rules, mode);
    if count > MAX_NAMED {
        return Some(format!(
            "{PINNED} {count} rules{reach} ({effect}; see: piton rules list; undo: piton rules drop ID)"
        ));
    }
    let quote = |rule: &NewRule| {
        format!("\"{}\"", abridged(&rule.item.full_text(), MAX_QUOTES_LEN / count))
    };
    let quotes = Vec::from_iter(rules.iter().map(quote)).join(", ");
    let ids = Vec::from_iter(rules.iter().map(|rule| rule.item.id.to_string())).join(" ");
    Some(format!("{PINNED} {quotes}{reach} ({effect}; undo: piton rules drop {ids})"))
}

fn enforcement(rules: &[NewRule], mode: GuardMode) -> String {
    let effects = Vec::from_iter(rules.iter().filter_map(|rule| rule.effect.as_deref()));
    match (mode, &effects[..]) {
        (_, []) => "kept in view, not enforced".to_owned(),
        (GuardMode::Off, _) => "not enforced, as the guard is off".to_owned(),
        (GuardMode::Warn, _) => "not enforced, as the guard only warns".to_owned(),
        (GuardMode::Enforce, [effect]) if rules.len() == 1 => (*effect).to_owned(),
        (GuardMode::Enforce, _) => format!("{} of {} enforced", effects.len(), rules.len()),
    }
}
