//! Reads lines that no host wrote: plain API messages such as `{"role": "user", "content": "…"}`.

use std::borrow::Cow;

use piton_core::history::Role;
use piton_core::wire::Object;

use super::{Author, TranscriptRecord, TypedPrompt, UserTexts, id_hash, texts_of};

/// Reads a message, or keeps the whole line if it has no `role`.
pub(super) fn read<'a>(line: &'a Object<'a>) -> TranscriptRecord<'a> {
    let mut record = TranscriptRecord::new(line);
    record.header.session = line.get("sessionId").string();
    record.header.folder = line.get("cwd").string();
    record.header.id = id_hash(line.get("uuid"));
    let role = line.word("role");
    if role.is_empty() {
        record.keep_whole();
        return record;
    }
    let mut user_texts = UserTexts::default();
    if role == "user" {
        for text in texts_of(line) {
            user_texts.add_if_users(&text, Author::Unmarked);
        }
    }
    record.prompt = user_texts.words().map(TypedPrompt::new);
    record.is_reply = role == "assistant";
    record.add_message(Cow::Borrowed(line), user_texts, Role::System);
    record
}
