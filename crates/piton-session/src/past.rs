//! What a replay puts in place of today's disk when it has a past call judged.

use piton_hosts::transcript::FileBefore;

use crate::rulebook::Rulebook;

#[derive(Clone, Copy)]
pub struct Past<'a> {
    /// With the rule files of every folder, so that no call has to look for them.
    pub rulebook: &'a Rulebook,
    /// The branch that the project had checked out, if the transcript says.
    pub branch: Option<&'a str>,
    /// The files that the call wrote, by absolute path, as far as the transcript shows them. No other
    /// file's text is known.
    pub files: &'a [(String, FileBefore)],
}

impl Past<'_> {
    pub(crate) fn file(&self, path: &str) -> Option<&FileBefore> {
        self.files.iter().find(|(own, _)| own == path).map(|(_, before)| before)
    }

    pub(crate) fn text_of(&self, path: &str) -> Option<String> {
        match self.file(path)? {
            FileBefore::Present(text) => text.clone(),
            FileBefore::Absent => None,
        }
    }
}
