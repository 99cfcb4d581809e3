//! A text before and after a call. What is derived from it is worked out once, when a check first
//! needs it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::TextScope;
use super::languages::Language;
use super::pattern::Pattern;
use super::{lexer, literals};

/// All searches of one revision together read about this many bytes at most.
const MAX_WORK: usize = 128 << 20;

#[derive(Debug)]
pub(crate) struct Revision {
    old: Version,
    new: Version,
    /// False if the new text is only the part that the call shows.
    pub(super) is_whole: bool,
    language: Option<&'static Language>,
    folded: OnceLock<String>,
    work: AtomicUsize,
}

#[derive(Debug)]
struct Version {
    text: String,
    parts: OnceLock<Vec<lexer::Part>>,
    /// The text with all else blanked, for each scope but `All`.
    views: [OnceLock<Vec<u8>>; 3],
}

impl Version {
    fn new(text: String) -> Self {
        let text = if text.contains('\r') { text.replace("\r\n", "\n") } else { text };
        Self { text, parts: OnceLock::new(), views: Default::default() }
    }
}

impl Revision {
    pub(crate) fn of_file(path: &str, old: String, new: String, is_whole: bool) -> Self {
        let language = Some(Language::of(path));
        Self { old: Version::new(old), language, ..Self::of_text(new, is_whole) }
    }

    /// A new text that is not in a file, and so is searched whole in any scope.
    pub(crate) fn of_text(text: String, is_whole: bool) -> Self {
        Self {
            old: Version::new(String::new()),
            new: Version::new(text),
            is_whole,
            language: None,
            folded: OnceLock::new(),
            work: AtomicUsize::new(0),
        }
    }

    pub(super) fn old_text(&self) -> &str {
        &self.old.text
    }

    pub(super) fn new_text(&self) -> &str {
        &self.new.text
    }

    /// False if there are `literals`, separated by spaces, and the new text has none of them.
    pub(crate) fn may_match(&self, literals: &str) -> bool {
        let text = self.folded.get_or_init(|| literals::fold(&self.new.text));
        literals.split(' ').any(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()).is_some())
    }

    pub(super) fn search_old(&self, pattern: &Pattern, scope: TextScope) -> Option<Vec<usize>> {
        self.search(&self.old, pattern, scope)
    }

    pub(super) fn search_new(&self, pattern: &Pattern, scope: TextScope) -> Option<Vec<usize>> {
        self.search(&self.new, pattern, scope)
    }

    /// Where each match ends, or `None` past a limit.
    fn search(&self, version: &Version, pattern: &Pattern, scope: TextScope) -> Option<Vec<usize>> {
        if self.work.load(Ordering::Relaxed) > MAX_WORK {
            return None;
        }
        let text = version.text.as_bytes();
        let view = match (self.language, version.views.get(scope as usize)) {
            (Some(language), Some(view)) => view.get_or_init(|| {
                lexer::view(text, version.parts.get_or_init(|| lexer::parts(text, language)), scope)
            }),
            _ => text,
        };
        let (ends, work) = pattern.search(view);
        self.work.fetch_add(work, Ordering::Relaxed);
        ends
    }
}
