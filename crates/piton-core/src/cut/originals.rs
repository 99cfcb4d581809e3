//! References to originals, and the list of them that a digest refers to.

use std::fmt::Write;

use super::Plan;
use super::excerpts::{self, one_line};
use crate::history::{self, Entry};
use crate::wire::{Json, Kind, Part, Request, Role, UserTurns, Voices};
use crate::{Address, Id};

/// A shorter result, such as "ok", repeats by chance.
const SHORTEST_REREAD: usize = 200;

/// A part's content with its address. Of a list of blocks, those that are no text are kept as JSON.
pub(crate) fn content_of(part: &Part, value: Json<'_>) -> (Address, String) {
    let text = joined(value, |block| block.text());
    (part.archived.get_or_init(|| (Address::of(&text), text.chars().count())).0, text)
}

/// The reference of a part's content, and its length in characters.
pub(super) fn reference_to(part: &Part, value: Json<'_>) -> (Id, usize) {
    let &(address, length) = part.archived.get_or_init(|| {
        let text = joined(value, |block| block.text());
        (Address::of(&text), text.chars().count())
    });
    (address.reference(), length)
}

/// A part's content as the model would read it, without images.
pub(super) fn readable(value: Json<'_>) -> String {
    joined(value, |block| format!("({})", one_line(block.object().word("type"))))
}

fn joined(value: Json<'_>, of_other: impl Fn(Json<'_>) -> String) -> String {
    let Some(blocks) = value.blocks() else { return value.text() };
    let texts = blocks
        .iter()
        .map(|block| block.get("text").string().unwrap_or_else(|| of_other(block.whole)));
    Vec::from_iter(texts).join("\n")
}

/// Depends on the history's hash and not on the index's text, so that a cut need not wait for that.
pub(super) fn address_of_index<B: AsRef<[u8]>>(request: &Request<B>, tail: usize) -> Address {
    Address::derived("piton index", &[&request.chain(tail).unwrap_or_default().to_le_bytes()])
}

/// A line for each part that a plan's digest stands for, with its reference.
pub fn index_of<B: AsRef<[u8]>>(
    request: &Request<B>,
    plan: &Plan,
    user_turns: UserTurns,
) -> Option<Entry> {
    const PREVIEW: usize = 100;
    let tail = plan.removal.as_ref()?.tail;
    let voices = Voices::new(request, user_turns);
    let mut text =
        "The history before a cut, oldest first. `piton show REF` prints an entry whole."
            .to_owned();
    for (index, _, part) in request.parts(0..tail).filter(|(_, _, part)| !part.value.is_empty()) {
        let value = request.value(index, &part.value);
        let (reference, length) = reference_to(part, value);
        let label = || label(&voices, request, index, part);
        let (label, preview) = match (&part.kind, voices.prompt(index, part)) {
            _ if length == 0 => continue,
            (_, Some(prompt)) => ("user".to_owned(), excerpts::clipped(&prompt, 20 * PREVIEW)),
            (Kind::Call { .. }, _) => (label(), excerpts::arguments(value, PREVIEW)),
            (Kind::Text, _) => (label(), excerpts::clipped(&value.text(), PREVIEW)),
            _ => (label(), format!("{length} chars")),
        };
        let preview = Vec::from_iter(preview.split_whitespace()).join(" ");
        _ = write!(text, "\n{reference} {label}: {preview}");
    }
    Some(Entry::at(address_of_index(request, tail), history::Role::Index, text, 0))
}

/// What a part is, for any part but a person's words.
pub(super) fn label<B: AsRef<[u8]>>(
    voices: &Voices<'_, B>,
    request: &Request<B>,
    index: usize,
    part: &Part,
) -> String {
    match (&part.kind, request.messages()[index].role) {
        (Kind::Call { name, .. }, _) => {
            format!("call {}", one_line(&request.value(index, name).text()))
        }
        (Kind::Thinking { .. }, _) => "thinking".into(),
        (Kind::Result { .. }, _) => "result".into(),
        (Kind::Other, _) => {
            format!("block {}", one_line(request.value(index, &part.value).object().word("type")))
        }
        (Kind::Text, Role::Model) => "assistant".into(),
        (Kind::Text, Role::System) => "system".into(),
        (Kind::Text, _) if voices.is_plain_result(index, part) => "result".into(),
        (Kind::Text, _) => "host".into(),
    }
}

/// How many calls of the last turn, from message `start` on, fetched again what the plan had taken
/// out.
pub fn rereads<B: AsRef<[u8]>>(request: &Request<B>, plan: &Plan, start: usize) -> usize {
    if plan.cuts == 0 {
        return 0;
    }
    let is_answer = |index: &usize| request.messages()[*index].role == Role::Model;
    let last_turn = (0..request.length())
        .rev()
        .skip_while(|index| !is_answer(index))
        .take_while(is_answer)
        .last();
    let new = start.max(last_turn.unwrap_or(0))..request.length();
    let content = |part: &Part| match part.kind {
        Kind::Result { content, .. } if part.value.len() >= SHORTEST_REREAD => Some(content),
        _ => None,
    };
    let was_removed = |wanted: u64| {
        let stubbed = plan.stubs.iter().filter(|stub| stub.message < new.start);
        let stubbed =
            stubbed.filter_map(|stub| request.messages()[stub.message].parts.get(stub.part));
        let mut removed =
            request.parts(0..plan.tail().min(new.start)).map(|(_, _, part)| part).chain(stubbed);
        removed.any(|part| content(part) == Some(wanted))
    };
    let is_reread = |&(index, _, part): &(usize, usize, &Part)| {
        let shows = || {
            memchr::memmem::find(request.value(index, &part.value).bytes, b"piton show ").is_some()
        };
        content(part).is_some_and(was_removed) || (part.kind.is_call() && shows())
    };
    request.parts(new.clone()).filter(is_reread).count()
}
