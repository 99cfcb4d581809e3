//! A language model's second opinion on what the classifier would not pin. Only commands ask it.

use std::sync::OnceLock;

use piton_core::{Item, Kind, Triage};
use piton_model::{Chat, Judge};

const UNSAFE_TO_FORGET: f64 = 0.5;

/// Where the user's language model answers.
#[derive(Clone)]
pub struct Endpoint {
    url: String,
    pub model: String,
    key: Option<String>,
    /// One client for the whole command, so that what it learns about the model is learned once.
    chat: OnceLock<Chat>,
}

impl Endpoint {
    pub fn new(url: String, model: String, key: Option<String>) -> Self {
        Self { url, model, key, chat: OnceLock::new() }
    }

    pub fn chat(&self) -> Chat {
        self.chat.get_or_init(|| Chat::new(&self.url, &self.model, self.key.as_deref())).clone()
    }

    /// Pins the items that the model finds unsafe to forget. It can unpin none, and its first fault
    /// ends the review.
    pub fn review<'a>(
        &self,
        items: impl IntoIterator<Item = &'a mut Item>,
    ) -> piton_model::Result<()> {
        let judge = Judge::new(self.chat());
        let is_open = |item: &&mut Item| !item.triage.pinned && !item.pasted;
        for item in items.into_iter().filter(is_open).filter(|item| item.triage.score > 0.0) {
            let harm = judge.harm(&item.full_text())?;
            if harm > UNSAFE_TO_FORGET {
                item.triage = Triage { kind: Kind::Constraint, score: harm, pinned: true };
            }
        }
        Ok(())
    }
}
