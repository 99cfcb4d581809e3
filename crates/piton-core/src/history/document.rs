//! Finds the history in a JSON file that was saved from an API request.

use crate::wire::{Dialect, MessageRole, Object, Request};

/// The history in a JSON document: a list of messages, or an object that holds one.
pub fn request_in(document: &[u8]) -> Option<Request<Vec<u8>>> {
    let root = Object::parse(document)?;
    if root.whole.bytes.len() != document.trim_ascii().len() {
        return None;
    }
    let candidates = [root.get("messages"), root.get("history"), root.get("input"), root.whole];
    let list = candidates.into_iter().find(|list| list.bytes.starts_with(b"["))?;
    let body = [b"{\"input\":", list.bytes, b"}"].concat();
    let request = Request::read(body, Dialect::Responses, |_| None)?;
    if request.messages().iter().all(|message| message.role == MessageRole::Other) {
        return None;
    }
    Some(request)
}
