//! Items from before a cut that are neither messages, calls nor results: the Responses API's
//! settings, and whatever it has gained that Piton does not know. They follow the digest.

use std::collections::HashSet;
use std::ops::Range;

use memchr::memmem;

use super::turns::is_thought;
use crate::wire::{Dialect, MessageRole, Object, Request};

/// Each of these changes only some settings, so all of them count.
const CUMULATIVE: [&str; 1] = ["configuration_update"];
/// Each of these replaces the last.
const SUPERSEDING: [&str; 2] = ["current_time_reminder", "reasoning_deadline"];
/// These are valid only in their own place.
const IMMOVABLE: [&str; 2] = ["compaction", "compaction_trigger"];

/// Chooses the items of the `removed` turns to keep, and returns their indices.
///
/// Settings stay, as do the latest item of each type and any that a message from `tail` on refers
/// to. The rest fill `budget` tokens, latest first. An item that refers to something else in its
/// turn goes with the turn.
pub(super) fn carried<B: AsRef<[u8]>>(
    request: &Request<B>,
    removed: &[&Range<usize>],
    tail: usize,
    mut budget: usize,
) -> Vec<usize> {
    let mut carried = Vec::new();
    if request.dialect != Dialect::Responses {
        return carried;
    }
    let mut kinds = HashSet::new();
    for &turn in removed.iter().rev() {
        for index in turn.clone().rev().filter(|&index| is_item(request, index)) {
            let item = Object::parse(request.bytes(index)).unwrap_or_default();
            let kind = item.word("type");
            if kind.is_empty() || IMMOVABLE.contains(&kind) || leans_on(request, &item, turn) {
                continue;
            }
            // Reasoning and the item that it produced are only taken together.
            let thoughts = (turn.start..index).rev().take_while(|&it| is_thought(request, it));
            let group = index - thoughts.count()..index + 1;
            let tokens = group.clone().map(|index| request.messages()[index].tokens).sum();
            let is_needed = kinds.insert(kind)
                || CUMULATIVE.contains(&kind)
                || is_named(request, item.get("id").bytes, tail..request.length());
            if is_needed || (!SUPERSEDING.contains(&kind) && tokens <= budget) {
                budget = budget.saturating_sub(tokens);
                carried.extend(group);
            }
        }
    }
    carried
}

fn is_item<B: AsRef<[u8]>>(request: &Request<B>, index: usize) -> bool {
    request.messages()[index].role == MessageRole::Other
}

/// Whether a field such as `item_id` names one of the turn's messages, calls or results.
fn leans_on<B: AsRef<[u8]>>(request: &Request<B>, item: &Object<'_>, turn: &Range<usize>) -> bool {
    let others = || turn.clone().filter(|&index| !is_item(request, index));
    let mut references = item.fields.iter().filter(|field| field.key.ends_with(b"_id"));
    references.any(|field| is_named(request, field.value.bytes, others()))
}

/// Whether `id`, a JSON value, is a string that one of `messages` has too.
fn is_named<B: AsRef<[u8]>>(
    request: &Request<B>,
    id: &[u8],
    mut messages: impl Iterator<Item = usize>,
) -> bool {
    let is_id = id.starts_with(b"\"") && id != b"\"\"";
    is_id && messages.any(|index| memmem::find(request.bytes(index), id).is_some())
}
