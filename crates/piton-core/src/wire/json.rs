//! Zero-copy JSON: a value is a slice of the source, with its offset. `serde_json` validates and
//! decodes each leaf.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::LossyString;

/// Lists under these keys are parsed in the same pass as the object that holds them.
const BLOCK_LISTS: [&[u8]; 4] = [b"content", b"output", b"summary", b"tool_calls"];
/// How deep lists of blocks are parsed: a message is at 0, its blocks at 1, and a result's blocks
/// at 2.
const MAX_BLOCK_DEPTH: u8 = 2;

/// A well-formed value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a> {
    pub bytes: &'a [u8],
    start: usize,
}

/// A value with its fields. A value that is not an object has none.
#[derive(Clone, Debug, Default)]
pub struct Object<'a> {
    pub whole: Json<'a>,
    pub(crate) fields: Vec<Field<'a>>,
}

static EMPTY_OBJECT: Object<'static> =
    Object { whole: Json { bytes: b"", start: 0 }, fields: Vec::new() };

#[derive(Clone, Debug)]
pub(crate) struct Field<'a> {
    pub key: &'a [u8],
    pub value: Json<'a>,
    /// The value's elements, if it is one of [`BLOCK_LISTS`].
    pub blocks: Vec<Object<'a>>,
    /// The value's own fields, if it is an object read by [`Object::parse_nested`].
    nested: Option<Box<Object<'a>>>,
}

impl<'a> Json<'a> {
    /// `range` must come from [`Json::range`] on the same source.
    pub fn at(source: &'a [u8], range: &Range<usize>) -> Self {
        Self { bytes: &source[range.clone()], start: range.start }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    /// The inside of a string, with its escapes as they are.
    pub fn literal(self) -> Option<&'a [u8]> {
        self.bytes.strip_prefix(b"\"")?.strip_suffix(b"\"")
    }

    pub fn string(self) -> Option<String> {
        self.literal()?;
        serde_json::from_slice::<LossyString>(self.bytes).ok().map(|string| string.text)
    }

    /// A string's text, or any other value as it was written.
    pub fn text(self) -> String {
        self.string().unwrap_or_else(|| String::from_utf8_lossy(self.bytes).into_owned())
    }

    /// The value, if it is a whole number that is not negative.
    pub fn integer(self) -> Option<u64> {
        str::from_utf8(self.bytes).ok()?.parse().ok()
    }

    pub fn is_empty(self) -> bool {
        matches!(self.bytes, b"" | b"null" | b"\"\"" | b"[]")
    }

    /// Parses the value's fields. Ranges in the result are relative to the start of this value.
    pub fn object(self) -> Object<'a> {
        Object::parse(self.bytes).unwrap_or_default()
    }

    /// The elements of a list.
    pub fn blocks(self) -> Option<Vec<Object<'a>>> {
        Cursor::new(self.bytes).blocks(MAX_BLOCK_DEPTH)
    }
}

impl<'a> Object<'a> {
    /// Reads the value that `source` starts with.
    pub fn parse(source: &'a [u8]) -> Option<Self> {
        Cursor::new(source).object(0)
    }

    /// Reads the object that `source` starts with, and in the same pass any objects that are its
    /// fields' values. Ranges in each nested object are relative to its own start.
    pub fn parse_nested(source: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor::new(source);
        let mut fields = Vec::new();
        cursor.rest();
        let start = cursor.at;
        cursor.fields(|key, cursor| {
            if !cursor.rest().starts_with(b"{") {
                fields.push(cursor.field(key, 0)?);
                return Some(());
            }
            let start = cursor.at;
            let nested = Self::parse(cursor.rest())?;
            cursor.at += nested.whole.bytes.len();
            let value = cursor.since(start);
            fields.push(Field { key, value, blocks: Vec::new(), nested: Some(Box::new(nested)) });
            Some(())
        })?;
        Some(Self { whole: cursor.since(start), fields })
    }

    /// True if it has no fields.
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// An object that [`Object::parse_nested`] found under `key`, or an empty one.
    pub fn object(&self, key: &str) -> &Self {
        self.field(key).and_then(|field| field.nested.as_deref()).unwrap_or(&EMPTY_OBJECT)
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).bytes == b"true"
    }

    pub(crate) fn field(&self, key: &str) -> Option<&Field<'a>> {
        self.fields.iter().rfind(|field| field.key == key.as_bytes())
    }

    /// The value under `key`, or an empty value if there is none.
    pub fn get(&self, key: &str) -> Json<'a> {
        self.field(key).map(|field| field.value).unwrap_or_default()
    }

    pub fn blocks(&self, key: &str) -> &[Self] {
        self.field(key).map_or(&[], |field| &field.blocks)
    }

    /// A field that holds a plain word, such as a type or a role.
    pub fn word(&self, key: &str) -> &'a str {
        self.get(key).literal().and_then(|word| str::from_utf8(word).ok()).unwrap_or_default()
    }
}

/// A position in JSON text. Methods that parse return `None` on malformed input.
pub(super) struct Cursor<'a> {
    source: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, at: 0 }
    }

    /// Skips white space, and returns the rest of the source.
    pub fn rest(&mut self) -> &'a [u8] {
        let spaces = self.source[self.at..].iter().take_while(|byte| b" \t\r\n".contains(byte));
        self.at += spaces.count();
        &self.source[self.at..]
    }

    pub fn value(&mut self) -> Option<Json<'a>> {
        let mut values =
            serde_json::Deserializer::from_slice(self.rest()).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let start = self.at;
        self.at += values.byte_offset();
        Some(self.since(start))
    }

    /// Calls `read` at each element of a list.
    pub fn elements(&mut self, read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.sequence(b'[', b']', read)
    }

    /// Calls `read` at the value of each field of an object.
    pub fn fields(
        &mut self,
        mut read: impl FnMut(&'a [u8], &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.sequence(b'{', b'}', |cursor| {
            let key = cursor.value()?.literal()?;
            cursor.eat(b':')?;
            read(key, cursor)
        })
    }

    fn sequence(
        &mut self,
        open: u8,
        close: u8,
        mut read: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.eat(open)?;
        if self.eat(close).is_some() {
            return Some(());
        }
        loop {
            read(self)?;
            if self.eat(b',').is_none() {
                return self.eat(close);
            }
        }
    }

    fn object(&mut self, depth: u8) -> Option<Object<'a>> {
        if !self.rest().starts_with(b"{") {
            return Some(Object { whole: self.value()?, fields: Vec::new() });
        }
        let start = self.at;
        let mut fields = Vec::new();
        self.fields(|key, cursor| {
            fields.push(cursor.field(key, depth)?);
            Some(())
        })?;
        Some(Object { whole: self.since(start), fields })
    }

    /// Reads the value of a field of an object at `depth`.
    fn field(&mut self, key: &'a [u8], depth: u8) -> Option<Field<'a>> {
        let is_list = self.rest().starts_with(b"[");
        let start = self.at;
        let blocks = if is_list && depth < MAX_BLOCK_DEPTH && BLOCK_LISTS.contains(&key) {
            self.blocks(depth + 1)?
        } else {
            self.value()?;
            Vec::new()
        };
        Some(Field { key, value: self.since(start), blocks, nested: None })
    }

    fn blocks(&mut self, depth: u8) -> Option<Vec<Object<'a>>> {
        let mut blocks = Vec::new();
        self.elements(|cursor| cursor.object(depth).map(|block| blocks.push(block)))?;
        Some(blocks)
    }

    fn eat(&mut self, byte: u8) -> Option<()> {
        if !self.rest().starts_with(&[byte]) {
            return None;
        }
        self.at += 1;
        Some(())
    }

    fn since(&self, start: usize) -> Json<'a> {
        Json::at(self.source, &(start..self.at))
    }
}
