//! Reads a request's list of messages. One pass finds where each ends and recognises those of an
//! earlier request. The others are then parsed, in parallel if there are many.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::json::{Cursor, Json, Object};
use super::message::{Message, MessageRole, link};
use super::voice::SUMMARY_QUESTION;
use super::{Chain, Dialect, MessageIndex};

/// Fewer new messages than this are parsed sooner than other threads would wake.
const MIN_PARALLEL_MESSAGES: usize = 128;

pub(super) struct ParsedHistory {
    pub list: Range<usize>,
    pub head: usize,
    pub messages: Vec<Arc<Message>>,
    pub starts: Vec<usize>,
    pub chains: Vec<Chain>,
}

impl ParsedHistory {
    pub fn read(
        cursor: &mut Cursor<'_>,
        dialect: Dialect,
        recall: impl FnOnce(Chain) -> Option<MessageIndex>,
    ) -> Option<Self> {
        cursor.rest();
        let start = cursor.at;
        let mut scanned = Vec::new();
        let mut starts = Vec::new();
        let mut recall = Some(recall);
        let mut known = MessageIndex::default();
        let mut head = None;
        let mut head_chain = 0;
        // opencode has the model answer with its summary, which is then part of the head.
        let mut awaits_summary = false;
        cursor.elements(|cursor| {
            let index = scanned.len();
            let rest = cursor.rest();
            let next = if head.is_none() {
                let message = Message::parse(rest, dialect)?;
                let is_answer = message.role == MessageRole::Model && !awaits_summary;
                if !is_answer || index == 0 {
                    head_chain = link(head_chain, message.identity);
                }
                if is_answer {
                    head = Some(index);
                    known = recall.take()?(head_chain).unwrap_or_default();
                }
                awaits_summary = message.parts.iter().any(|part| {
                    Json::at(rest, &part.value).literal() == Some(SUMMARY_QUESTION.as_bytes())
                });
                Scanned::Parsed(Arc::new(message))
            } else if let Some(message) = known.0.get(index).filter(|it| it.starts(rest)) {
                Scanned::Parsed(Arc::clone(message))
            } else {
                Scanned::New(Object::parse(rest)?)
            };
            starts.push(cursor.at);
            cursor.at += next.length();
            scanned.push(next);
            Some(())
        })?;

        let parse = |message: &Scanned<'_>| message.parse(dialect);
        let new = scanned.iter().filter(|message| matches!(message, Scanned::New(_))).count();
        let messages: Vec<_> = if new < MIN_PARALLEL_MESSAGES {
            scanned.iter().map(parse).collect::<Option<_>>()?
        } else {
            scanned.par_iter().map(parse).collect::<Option<_>>()?
        };
        let mut chains = vec![0];
        for (index, message) in messages.iter().enumerate() {
            chains.push(link(chains[index], message.identity));
        }
        let head = head.unwrap_or(messages.len());
        Some(Self { list: start..cursor.at, head, messages, starts, chains })
    }
}

/// A message whose end has been found.
enum Scanned<'a> {
    Parsed(Arc<Message>),
    New(Object<'a>),
}

impl Scanned<'_> {
    fn length(&self) -> usize {
        match self {
            Self::Parsed(message) => message.length,
            Self::New(object) => object.whole.bytes.len(),
        }
    }

    fn parse(&self, dialect: Dialect) -> Option<Arc<Message>> {
        match self {
            Self::Parsed(message) => Some(Arc::clone(message)),
            Self::New(object) => Message::of_object(object, dialect).map(Arc::new),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::wire::Request;

    fn history(task: &str, length: usize) -> String {
        let message = |index: usize| {
            let role = ["user", "assistant"][index % 2];
            let text = if index == 0 { task.to_owned() } else { format!("step {index}") };
            json!({"role": role, "content": text})
        };
        json!({"messages": Vec::from_iter((0..length).map(message))}).to_string()
    }

    #[test]
    fn a_fork_reuses_messages_and_still_has_its_own_hashes() {
        let read = |body: String, known| Request::read(body, Dialect::Chat, |_| known).unwrap();
        let length = 2 * MIN_PARALLEL_MESSAGES;
        let parent = read(history("fix the build", length - 2), None);
        let fork = read(history("fix the tests", length), Some(parent.outline()));
        let fresh = read(history("fix the tests", length), None);

        assert!(Arc::ptr_eq(&fork.messages()[2], &parent.messages()[2]));
        assert_eq!(fork.chain(length), fresh.chain(length));
        assert_eq!(fork.tokens_from(0), fresh.tokens_from(0));
        assert_ne!(fork.chain(length - 2), parent.chain(length - 2));
    }
}
