//! Reads `.piton/rules.toml`: the checks that a project has written for its rules, phrases to
//! find them by, and rules that live in no other file. `docs/checks.md` describes the format.

mod check;
mod compare;
mod example;
mod fields;
mod phrases;
mod quotation;
mod targets;

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

pub use compare::weakened;
pub use example::{Example, Trial, sparing_own_files};
use fields::{Fields, Lines};
pub use phrases::{PhraseEntry, Phrasebook};
use piton_guard::Check;
pub use quotation::Passages;
use toml_edit::{Document, TableLike};

use crate::forgotten::{Redactor, Secrets};
use crate::{Globs, Id, Item, Masked};

/// Where the file is, from the top of a worktree.
pub const PATH: &str = ".piton/rules.toml";

const TABLES: [&str; 4] = ["check", "rule", "ignore", "phrases"];

/// A parsed file. An entry that has a fault is left out, and the others stand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckFile {
    /// The `[[check]]` and `[[ignore]]` entries, by line.
    pub checks: Vec<WrittenCheck>,
    pub rules: Vec<WrittenRule>,
    pub phrases: Vec<PhraseEntry>,
    pub faults: Vec<Fault>,
}

/// One `[[check]]` or `[[ignore]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenCheck {
    /// A hash of what it quotes and does. Examples, comments and layout do not count.
    pub id: Id,
    pub line: u32,
    /// The words of the rule that it comes from.
    pub quotation: String,
    pub effect: Effect,
    /// One for each of its triggers. All are guesses, since only the user makes a check firm.
    pub checks: Vec<Check>,
    /// Its trigger and conditions in a canonical form, a value a line.
    pub terms: String,
    pub examples: Vec<Example>,
}

/// What an entry does once the user has confirmed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Switches off the checks that Piton guessed from the rule's words.
    Ignore,
    Pause,
    Ask,
    Deny,
}

/// One `[[rule]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenRule {
    pub item: Item,
    /// Empty if it holds for all work.
    pub paths: Globs,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: u32,
    pub cause: String,
}

impl Effect {
    /// The name in the file, in JSON output and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ignore => "ignore",
            Self::Pause => "pause",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Ignore, Self::Pause, Self::Ask, Self::Deny].into_iter().find(|it| it.name() == name)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

/// Parses the file, without secrets and whatever else `forgotten` finds.
///
/// The text is taken unmasked, since masking can break its syntax, and since a check on secrets
/// needs one in its example. Only the examples of the result may hold one.
pub fn parse(text: &str, forgotten: &dyn Redactor) -> CheckFile {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut reader = Reader { file: CheckFile::default(), forgotten };
    if reader.document(&text, 1).is_err() {
        // A syntax error spoils only the entry that it is in.
        for (first_line, entry) in entries(&text) {
            let fault = reader.document(entry, first_line).err();
            reader.file.faults.extend(fault);
        }
    }
    let mut file = reader.file;
    let mut seen = HashSet::new();
    file.checks.sort_by_key(|check| check.line);
    file.checks.retain(|check| seen.insert(check.id));
    file.faults.sort_by_key(|fault| fault.line);
    for fault in &mut file.faults {
        fault.cause = clean(&fault.cause, forgotten).as_str().replace('\n', " ");
    }
    file
}

/// A pattern such as `Bearer [a-z]+` describes secrets, and is none.
fn has_secret(term: &str) -> bool {
    let is_pattern = term.starts_with("adds ") || term.starts_with("lacks ");
    let is_literal = |found: &str| !is_pattern || !found.contains(['[', '\\', '{', '*', '(']);
    Secrets.find(term).into_iter().any(|found| is_literal(&term[found.range]))
}

fn clean(text: &str, forgotten: &dyn Redactor) -> Masked {
    let masked = Masked::new(text);
    match forgotten.redact(masked.as_str()) {
        Cow::Borrowed(_) => masked,
        Cow::Owned(rest) => Masked::new(&rest),
    }
}

/// Cuts the text before each line that opens a table. Gives each piece with its first line.
fn entries(text: &str) -> Vec<(u32, &str)> {
    let (mut pieces, mut start, mut first_line, mut at) = (Vec::new(), 0, 1, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let name = line.trim_start().strip_prefix('[').map(|it| it.trim_start_matches(['[', ' ']));
        if name.is_some_and(|name| TABLES.iter().any(|table| name.starts_with(table))) {
            pieces.push((first_line, &text[start..at]));
            (start, first_line) = (at, number);
        }
        at += line.len();
    }
    pieces.push((first_line, &text[start..]));
    pieces
}

struct Reader<'a> {
    file: CheckFile,
    forgotten: &'a dyn Redactor,
}

impl Reader<'_> {
    /// Takes in every entry of `text`, or none if it has a syntax error.
    fn document(&mut self, text: &str, first_line: u32) -> Result<(), Fault> {
        let lines = Lines::of(text, first_line);
        let document = Document::parse(text).map_err(|error| Fault {
            line: lines.at(error.span()),
            cause: format!("this is not valid TOML: {}", error.message().trim()),
        })?;
        for (name, item) in document.iter() {
            let line = lines.at(document.key(name).and_then(|key| key.span()));
            if !TABLES.contains(&name) {
                let cause = fields::unknown("table", name, &TABLES);
                self.file.faults.push(Fault { line, cause });
                continue;
            }
            let tables: Option<Vec<_>> = match item {
                toml_edit::Item::ArrayOfTables(tables) => {
                    Some(tables.iter().map(|it| (it as &dyn TableLike, it.span())).collect())
                }
                _ => item.as_array().filter(|list| !list.is_empty()).and_then(|list| {
                    let tables = list.iter().map(toml_edit::Value::as_inline_table);
                    tables.map(|it| Some((it? as &dyn TableLike, None))).collect()
                }),
            };
            let Some(tables) = tables else {
                let cause = format!("each entry must start with the line [[{name}]]");
                self.file.faults.push(Fault { line, cause });
                continue;
            };
            for (table, span) in tables {
                let line = span.map_or(line, |span| lines.at(Some(span)));
                let fields = Fields { table, line, lines: &lines };
                let fault = self.entry(name, &fields).err();
                self.file.faults.extend(fault);
            }
        }
        Ok(())
    }

    fn entry(&mut self, table: &str, fields: &Fields<'_>) -> Result<(), Fault> {
        if table == "rule" {
            let rule = self.rule(fields)?;
            self.file.rules.push(rule);
            return Ok(());
        }
        fields.allow(match table {
            "check" => &check::KEYS,
            "phrases" => &["rule", "when"],
            _ => &["rule"],
        })?;
        let quoted = fields.text("rule")?.filter(|it| it.chars().any(char::is_alphanumeric));
        let quoted = quoted.ok_or_else(|| {
            fields.fault("rule", "`rule` must quote the words of the rule that this comes from")
        })?;
        let quotation = clean(quoted.trim(), self.forgotten).as_str().to_owned();
        let check = match table {
            "check" => check::read(fields, quotation)?,
            "phrases" => return self.phrases(fields, quotation),
            _ => WrittenCheck::new(fields.line, quotation, Effect::Ignore, String::new()),
        };
        if check.terms.lines().any(has_secret) || self.forgotten.matches(&check.terms) {
            let cause = "the check holds a secret or forgotten text, which Piton does not store";
            return Err(Fault { line: fields.line, cause: cause.to_owned() });
        }
        self.file.checks.push(check);
        Ok(())
    }

    fn phrases(&mut self, fields: &Fields<'_>, quotation: String) -> Result<(), Fault> {
        let phrases = fields.list("when")?;
        if phrases.is_empty() {
            return Err(fields.fault("when", "`when` must list some phrases"));
        }
        let phrases = clean(&phrases.join("\n"), self.forgotten).as_str().to_owned();
        self.file.phrases.push(PhraseEntry { quotation, phrases });
        Ok(())
    }

    fn rule(&self, fields: &Fields<'_>) -> Result<WrittenRule, Fault> {
        fields.allow(&["text", "paths"])?;
        let text = fields.text("text")?.filter(|text| !text.trim().is_empty());
        let text = text.ok_or_else(|| fields.fault("text", "a rule needs `text`"))?;
        let paths =
            targets::globs(&fields.list("paths")?).map_err(|it| fields.fault("paths", it))?;
        let item = Item { position: fields.line, ..Item::declared(&clean(text, self.forgotten)) };
        Ok(WrittenRule { item, paths: Globs::parse(&paths.join("\n")) })
    }
}

impl WrittenCheck {
    fn new(line: u32, quotation: String, effect: Effect, terms: String) -> Self {
        let content = format!("{}\n{}\n{terms}", quotation::normalise(&quotation), effect.name());
        let id = crate::Address::of(&content).reference();
        Self { id, line, quotation, effect, checks: Vec::new(), terms, examples: Vec::new() }
    }
}
