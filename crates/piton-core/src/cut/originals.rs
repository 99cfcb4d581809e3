//! References to originals, and the list of them that a digest refers to.

use std::fmt::Write;

use super::excerpts::{self, one_line};
use super::plan::{Plan, Removal};
use super::words::Delivery;
use crate::forgotten::Secrets;
use crate::history::{self, Entry};
use crate::wire::{Json, MessageRole, Part, PartKind, Request, UserTurns, Voices};
use crate::{Address, Forgotten, Id, Redactor};

/// A shorter tool result, such as "ok", can repeat by chance and does not count as a re-read.
const MIN_REREAD_LEN: usize = 200;

/// A part's content as text. In a list of blocks, non-text blocks are kept as JSON.
pub(crate) fn content_of(value: Json<'_>) -> String {
    joined(value, |block| block.text())
}

/// The reference of a part's content as it is archived, and its length in characters.
pub(super) fn reference_to(part: &Part, value: Json<'_>) -> (Id, usize) {
    let &(address, length) = part.archived.get_or_init(|| {
        let content = content_of(value);
        let masked = Secrets.redact(&content);
        (Address::of(&masked), masked.chars().count())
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

/// The archive address of a digest's index.
///
/// It is derived from the history's outline and the digest's content, so that a cut need not wait
/// for the index's text. The history's own hash is not used, because it depends on the secrets in
/// it.
pub(super) fn address_of_index<B: AsRef<[u8]>>(
    request: &Request<B>,
    tail: usize,
    delivery: &Delivery,
    excerpts: &[String],
) -> Address {
    let mut outline = Vec::new();
    for (index, _, part) in request.parts(0..tail) {
        match part.kind {
            PartKind::Call { id, .. } => outline.extend(id.to_le_bytes()),
            PartKind::Text if index < request.head => {
                let (reference, _) = reference_to(part, request.value(index, &part.value));
                outline.extend(i64::from(reference).to_le_bytes());
            }
            _ => outline.push(0),
        }
    }
    let brief = delivery.brief.as_ref().map_or("", |brief| &brief.text);
    Address::derived("piton index", &[&outline, brief.as_bytes(), excerpts.concat().as_bytes()])
}

/// Builds the index of a plan's digest: one line for each removed part, with its reference.
pub fn index_of<B: AsRef<[u8]>>(
    request: &Request<B>,
    plan: &Plan,
    user_turns: UserTurns,
    forgotten: &Forgotten,
) -> Option<Entry> {
    const PREVIEW: usize = 100;
    let &Removal { tail, index, .. } = plan.removal.as_ref()?;
    // A plan of format 1 has no address, and its digest cites one that is made from the history.
    let address = index.map(Address).unwrap_or_else(|| {
        Address::derived("piton index", &[&request.chain(tail).unwrap_or_default().to_le_bytes()])
    });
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
            (_, Some(prompt)) => {
                ("user".to_owned(), excerpts::clipped(&prompt, 20 * PREVIEW, forgotten))
            }
            (PartKind::Call { .. }, _) => (label(), excerpts::arguments(value, PREVIEW, forgotten)),
            (PartKind::Text, _) => (label(), excerpts::clipped(&value.text(), PREVIEW, forgotten)),
            _ => (label(), format!("{length} chars")),
        };
        let preview = Vec::from_iter(preview.split_whitespace()).join(" ");
        _ = write!(text, "\n{reference} {label}: {preview}");
    }
    Some(Entry::at(address, history::Role::Index, text, 0))
}

/// The label for a part in an index or excerpt, such as `call Bash`. Not for a user's prompt.
pub(super) fn label<B: AsRef<[u8]>>(
    voices: &Voices<'_, B>,
    request: &Request<B>,
    index: usize,
    part: &Part,
) -> String {
    match (&part.kind, request.messages()[index].role) {
        (PartKind::Call { name, .. }, _) => {
            format!("call {}", one_line(&request.value(index, name).text()))
        }
        (PartKind::Thinking { .. }, _) => "thinking".into(),
        (PartKind::Result { .. }, _) => "result".into(),
        (PartKind::Other, _) => {
            format!("block {}", one_line(request.value(index, &part.value).object().word("type")))
        }
        (PartKind::Text, MessageRole::Model) => "assistant".into(),
        (PartKind::Text, MessageRole::System) => "system".into(),
        (PartKind::Text, _) if voices.is_plain_result(index, part) => "result".into(),
        (PartKind::Text, _) => "host".into(),
    }
}

/// Counts the tool calls that fetched content again after the plan had removed it. Only the last
/// turn counts, and only from message `start` on.
pub fn rereads<B: AsRef<[u8]>>(request: &Request<B>, plan: &Plan, start: usize) -> usize {
    if plan.cuts == 0 {
        return 0;
    }
    let is_answer = |index: &usize| request.messages()[*index].role == MessageRole::Model;
    let last_turn = (0..request.length())
        .rev()
        .skip_while(|index| !is_answer(index))
        .take_while(is_answer)
        .last();
    let new = start.max(last_turn.unwrap_or(0))..request.length();
    let content = |part: &Part| match part.kind {
        PartKind::Result { content, .. } if part.value.len() >= MIN_REREAD_LEN => Some(content),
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
