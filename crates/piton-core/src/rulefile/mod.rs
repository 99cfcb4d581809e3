//! Reads a rule file: Markdown or plain lines, with optional frontmatter.

mod blocks;
mod frontmatter;
mod spaces;

use crate::Globs;
use crate::item::Item;
use crate::secrets::Masked;

/// Raised whenever the same file would parse differently, so that cached parses are redone.
pub const REVISION: u32 = 5;

/// When a file's frontmatter says that it applies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Applies {
    /// To all work.
    #[default]
    Always,
    /// To work on these paths.
    To(Globs),
    /// Only when someone asks for it: Cursor's `alwaysApply: false` without globs.
    OnRequest,
}

/// A parsed rule file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedRuleFile {
    /// When the items apply.
    pub applies: Applies,
    /// True if the frontmatter has the key `paths`. Hosts do not know its other spellings.
    pub has_paths_key: bool,
    /// Every block of the file, in order.
    pub items: Vec<Item>,
    /// The targets of its `@path` imports, as written.
    pub imports: Vec<String>,
}

/// Parses a file. Any text is a valid rule file, so this cannot fail.
pub fn parse(text: &Masked) -> ParsedRuleFile {
    let text = text.as_str();
    let (applies, body) = frontmatter::split(text);
    let first_line = text[..text.len() - body.len()].matches('\n').count() + 1;
    let (items, imports) = blocks::read(body, first_line);
    ParsedRuleFile { applies, has_paths_key: frontmatter::has_paths_key(text), items, imports }
}
