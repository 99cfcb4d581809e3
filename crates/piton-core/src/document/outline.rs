//! The Markdown blocks of a file, which decide where it may be cut and how pieces are joined.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::prose;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OutlineShape {
    Heading,
    /// A paragraph or a block quotation.
    Paragraph,
    List,
    Code,
    Table,
    /// HTML or frontmatter.
    Other,
}

#[derive(PartialEq)]
pub(super) struct OutlineBlock {
    pub(super) shape: OutlineShape,
    pub(super) range: Range<usize>,
}

pub(super) struct DocumentOutline {
    /// The outermost blocks. The first is the frontmatter, which may be empty.
    blocks: Vec<OutlineBlock>,
    /// Ranges that stop being valid Markdown if cut: code at any depth, a table's head, an
    /// underlined title.
    solid: Vec<Range<usize>>,
}

impl DocumentOutline {
    pub(super) fn new(text: &str, body_start: usize) -> Self {
        let mut blocks = vec![OutlineBlock { shape: OutlineShape::Other, range: 0..body_start }];
        let (mut solid, mut depth) = (Vec::new(), 0);
        let events = Parser::new_ext(&text[body_start..], Options::ENABLE_TABLES);
        for (event, range) in events.into_offset_iter() {
            let tag = match event {
                Event::Start(tag) => tag,
                Event::End(_) => {
                    depth -= 1;
                    continue;
                }
                _ => continue,
            };
            let source = text[prose::shift(range, body_start)].trim();
            let range = prose::range_in(text, source);
            let (shape, whole) = match tag {
                Tag::CodeBlock(_) => (OutlineShape::Code, Some(source)),
                Tag::Table(_) => {
                    let end = source.match_indices('\n').nth(1);
                    (OutlineShape::Table, Some(&source[..end.map_or(source.len(), |(at, _)| at)]))
                }
                Tag::Heading { .. } => {
                    let start = source.rmatch_indices('\n').nth(1);
                    (OutlineShape::Heading, Some(&source[start.map_or(0, |(at, _)| at)..]))
                }
                Tag::List(_) => (OutlineShape::List, None),
                Tag::HtmlBlock => (OutlineShape::Other, None),
                _ => (OutlineShape::Paragraph, None),
            };
            solid.extend(whole.map(|whole| prose::range_in(text, whole.trim())));
            if depth == 0 {
                blocks.push(OutlineBlock { shape, range });
            }
            depth += 1;
        }
        Self { blocks, solid }
    }

    pub(super) fn block_at(&self, offset: usize) -> &OutlineBlock {
        &self.blocks[self.blocks.partition_point(|block| block.range.start <= offset) - 1]
    }

    /// `range`, grown until neither end is inside one of the `solid` ranges.
    pub(super) fn widened(&self, range: Range<usize>) -> Range<usize> {
        let around = |offset: usize| {
            let next = self.solid.partition_point(|solid| solid.end <= offset);
            self.solid.get(next).filter(|solid| solid.start < offset)
        };
        around(range.start).map_or(range.start, |solid| solid.start)
            ..around(range.end).map_or(range.end, |solid| solid.end)
    }
}
