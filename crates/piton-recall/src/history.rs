//! The interface to the history that a question is about.

use piton_core::search::Pattern;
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
    /// The passages that there are now, oldest first.
    fn list(&self) -> Result<Box<dyn PassageList>, String>;
    /// The passages that best match a question's words, best first.
    fn search(&self, question: &str, limit: usize) -> Result<Vec<Passage>, String>;
    /// The whole text behind a reference, if there is one.
    fn text_of(&self, reference: &str) -> Result<Option<String>, String>;
}

/// Passages by their positions, which are read only when they are asked for.
pub trait PassageList: Send {
    fn count(&self) -> usize;
    /// The length of all the texts.
    fn bytes(&self) -> Result<usize, String>;
    /// One passage for each position. It is empty if there is none, or if it has been erased. Texts
    /// are left out unless `with_text`.
    fn read(&self, positions: &[usize], with_text: bool) -> Result<Vec<Passage>, String>;
    /// In order, the positions of all passages that match a pattern, and maybe of others.
    fn candidates(&self, _: &Pattern) -> Result<Vec<usize>, String> {
        Ok((0..self.count()).collect())
    }
}
