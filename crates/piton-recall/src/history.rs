//! The interface to the history that a question is about.

use serde::{Deserialize, Serialize};

/// A message, a tool's call or result, or some lines of a file. Unknown fields are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// What an answer cites.
    #[serde(rename = "ref")]
    pub reference: String,
    /// The session or file that it is from.
    pub session: String,
    /// Who said it.
    pub role: String,
    /// The tool that was called.
    pub tool: String,
    /// The time, in RFC 3339 format.
    pub at: String,
    /// The original, with secrets masked.
    pub text: String,
}

/// A searchable collection of passages. Error messages are suitable for the user.
pub trait History {
    /// Visits the passages, oldest first, until `visit` returns false.
    fn each(&self, visit: &mut dyn FnMut(Passage) -> bool) -> Result<(), String>;
    /// The passages that best match a question's words, best first.
    fn search(&self, question: &str, limit: usize) -> Result<Vec<Passage>, String>;
    /// The whole text behind a reference, if there is one.
    fn text_of(&self, reference: &str) -> Result<Option<String>, String>;
}
