//! Tells whether a rule file has changed: by its metadata, and if that has, by its content.

use std::fmt;
use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use piton_core::rulefile::REVISION;
use piton_store::Book;
use xxhash_rust::xxh3::xxh3_128;

/// File times advance in ticks, so a file this fresh could change again and keep its metadata.
const CLOCK_TICK: Duration = Duration::from_millis(20);
const SEPARATOR: char = '|';

/// What a file was like when it was read. An empty part matches no file.
#[derive(Clone, Copy)]
pub struct Stamp<'a> {
    /// From [`digest`].
    pub content: &'a str,
    metadata: &'a str,
}

impl<'a> Stamp<'a> {
    pub fn of(book: &'a Book) -> Self {
        let text = book.facts.stamp.as_str();
        let (content, metadata) = text.split_once(SEPARATOR).unwrap_or(("", text));
        Self { content, metadata }
    }

    /// The text of a stamp for a file that was read just now.
    pub fn text(content: &str, metadata: &Metadata) -> String {
        let metadata = if is_settled(metadata) { describe(metadata) } else { String::new() };
        format!("{content}{SEPARATOR}{metadata}")
    }

    /// True if the file surely has not been touched.
    pub fn has_metadata(self, metadata: &Metadata) -> bool {
        self.metadata == describe(metadata)
    }

    /// True if the file's [`digest`] was `content`.
    pub fn has_content(self, content: &str) -> bool {
        !content.is_empty() && self.content == content
    }

    /// True if this release's parser read the file.
    pub fn is_of_this_parser(self) -> bool {
        self.content.split(' ').next() == Some(&REVISION.to_string())
    }
}

/// Stands for a file's content. `manner` is whatever else decides how it is parsed.
pub fn digest(content: &[u8], manner: impl fmt::Debug) -> String {
    format!("{REVISION} {manner:?} {:x}", xxh3_128(content))
}

fn is_settled(metadata: &Metadata) -> bool {
    metadata.modified().is_ok_and(|at| {
        SystemTime::now()
            .duration_since(at)
            .map_or_else(|ahead| ahead.duration() > CLOCK_TICK, |age| age > CLOCK_TICK)
    })
}

#[cfg(unix)]
fn describe(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    // The change time also moves when a tool preserves the modification time.
    format!(
        "{} {} {} {}.{}",
        REVISION,
        metadata.ino(),
        metadata.len(),
        metadata.ctime(),
        metadata.ctime_nsec()
    )
}

#[cfg(not(unix))]
fn describe(metadata: &Metadata) -> String {
    format!("{} {} {:?}", REVISION, metadata.len(), metadata.modified().ok())
}
