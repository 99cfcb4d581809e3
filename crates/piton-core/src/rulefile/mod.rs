//! Reads a rule file: Markdown or plain lines, with optional frontmatter.

mod blocks;
mod frontmatter;
mod spaces;

use std::collections::HashMap;

use blocks::Passage;
use rayon::prelude::*;

use crate::item::{Item, Triage};
use crate::secrets::Masked;
use crate::{Globs, triage};

/// With no more items than this, starting threads takes longer than it saves.
const MAX_FOR_ONE_THREAD: usize = 8;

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

/// The items of an earlier parse, by their exact words.
#[derive(Default)]
pub struct KnownItems<'a>(HashMap<(&'a str, &'a str), &'a Item>);

impl<'a> KnownItems<'a> {
    /// Indexes `items`.
    pub fn new(items: &'a [Item]) -> Self {
        Self(items.iter().map(|item| ((item.context.as_str(), item.text.as_str()), item)).collect())
    }

    /// The item with just this context and text.
    pub fn get<'s>(&'s self, context: &'s str, text: &'s str) -> Option<&'s Item> {
        self.0.get(&(context, text)).copied()
    }
}

/// Parses a file. Any text is a valid rule file, so this cannot fail.
pub fn parse(text: &Masked) -> ParsedRuleFile {
    parse_again(text, &KnownItems::default(), |triage| triage)
}

/// Like [`parse`], but a `known` item keeps its triage, and that of any other goes through `adjust`.
pub fn parse_again(
    text: &Masked,
    known: &KnownItems<'_>,
    adjust: fn(Triage) -> Triage,
) -> ParsedRuleFile {
    let text = text.as_str();
    let (applies, body) = frontmatter::split(text);
    let first_line = text[..text.len() - body.len()].matches('\n').count() + 1;
    let (passages, imports) = blocks::read(body, first_line);
    let classify = |Passage { context, text, line }: &Passage<'_>| match known.get(context, text) {
        Some(item) => Item { position: u32::try_from(*line).unwrap_or(u32::MAX), ..item.clone() },
        None => Item::new(context, text, *line, adjust(triage::of_file_item(context, text))),
    };
    let items = if passages.len() > MAX_FOR_ONE_THREAD {
        passages.par_iter().map(classify).collect()
    } else {
        passages.iter().map(classify).collect()
    };
    ParsedRuleFile { applies, has_paths_key: frontmatter::has_paths_key(text), items, imports }
}
