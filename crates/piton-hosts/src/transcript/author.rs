//! Decides which texts in the `user` role a person wrote. Hosts also put their own text there.

use piton_core::{prompt, wire};

/// What a transcript says about who wrote a text in the `user` role.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    User,
    /// The host, a tool, a scheduler or another agent.
    Host,
    /// The transcript does not say, so the text is judged by its form, as the proxy judges it.
    Unmarked,
}

impl Author {
    /// The user's words in `text`, if it has any.
    pub fn user_words(self, text: &str) -> Option<&str> {
        if self == Self::Host || text.trim().is_empty() {
            return None;
        }
        match wire::prompt_in(text) {
            Some(words) if words.len() < text.trim().len() => Some(words),
            // Untrimmed, as the prompt hook saw it.
            Some(_) => Some(text),
            None if self == Self::User && !prompt::is_from_host(text) && !is_reminder(text) => {
                Some(text)
            }
            None => None,
        }
    }
}

/// True if the text is a single `<system-reminder>` element, which hosts add to a user's message.
fn is_reminder(text: &str) -> bool {
    let text = text.trim();
    text.starts_with("<system-reminder>")
        && text.split_once("</system-reminder>").is_some_and(|(_, rest)| rest.is_empty())
}

/// The text blocks of one message that the user wrote. The brief gets their words and the archive
/// gives their entries the `user` role, so the two cannot disagree.
#[derive(Default)]
pub(crate) struct UserTexts {
    /// Each block as the transcript has it.
    blocks: Vec<String>,
    /// The user's words in those blocks, joined by line ends.
    words: String,
}

impl UserTexts {
    /// Adds a block in which the user said `words`.
    pub fn add(&mut self, block: &str, words: &str) {
        if !self.blocks.is_empty() {
            self.words.push('\n');
        }
        self.words.push_str(words);
        self.blocks.push(block.to_owned());
    }

    /// Adds a block if it holds words of the user.
    pub fn add_if_users(&mut self, block: &str, author: Author) {
        if let Some(words) = author.user_words(block) {
            self.add(block, words);
        }
    }

    pub fn contains(&self, block: &str) -> bool {
        self.blocks.iter().any(|own| own == block)
    }

    pub fn words(&self) -> Option<String> {
        if self.blocks.is_empty() { None } else { Some(self.words.clone()) }
    }
}
