//! Tests of the text that a call writes to a file or gives to a command.

mod languages;
mod lexer;
mod literals;
mod pattern;
mod revision;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::call::Message;
use crate::path::UNKNOWN;
use crate::shell::ShellCommand;
use pattern::Pattern;
pub(crate) use revision::Revision;

/// A regular expression that some text must or must not match. `^` and `$` match at each line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextCondition {
    test: TextTest,
    pattern: String,
    scope: TextScope,
    /// Every match has one of these, which are separated by spaces. Empty if none are known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    literals: String,
    /// What the pattern finds, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextTest {
    /// A file has more matches after the edit than before, or a command's arguments have one.
    Adds,
    /// The resulting file, or a command's arguments, are wholly known and have no match.
    Lacks,
}

/// The parts of a source file that are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextScope {
    /// Neither strings nor comments. Of a commit or a pull request, the message alone.
    Code,
    /// Code and strings.
    Strings,
    Comments,
    All,
}

impl TextCondition {
    /// Fails with a one-line message if `pattern` is not a valid regular expression, is too large,
    /// or would count empty matches.
    pub fn new(test: TextTest, pattern: &str, scope: TextScope) -> Result<Self, String> {
        let syntax = pattern::parse(pattern)?;
        if test == TextTest::Adds && syntax.properties().minimum_len() == Some(0) {
            return Err("the pattern matches empty text, so any edit would add a match".into());
        }
        Pattern::compile(&syntax)?;
        let literals = literals::required_by(&syntax).join(" ");
        Ok(Self { test, pattern: pattern.to_owned(), scope, literals, name: None })
    }

    /// Shows `name` to the user in place of the pattern.
    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// True if it requires a text, and false if it forbids one.
    pub(crate) fn is_demand(&self) -> bool {
        self.test == TextTest::Lacks
    }

    /// If the condition holds only for text with a match, what [`Revision::may_match`] takes.
    pub(crate) fn needed_literals(&self) -> Option<&str> {
        if self.test == TextTest::Adds { Some(&self.literals) } else { None }
    }

    /// The text of a command that this condition is about.
    pub(crate) fn text_of(&self, command: &ShellCommand) -> Revision {
        let arguments = || command.words.join(" ");
        match &command.message {
            Some(Message { text, is_whole }) if self.scope == TextScope::Code => {
                Revision::of_text(text.clone(), *is_whole)
            }
            Some(Message { text, is_whole }) => {
                Revision::of_text(format!("{}\n{text}", arguments()), *is_whole)
            }
            None => {
                let is_whole = !command.words.iter().any(|word| word.contains(UNKNOWN));
                Revision::of_text(arguments(), is_whole)
            }
        }
    }

    /// A search that reaches its limit proves nothing, so the condition then does not hold.
    pub(crate) fn holds(&self, revision: &Revision) -> bool {
        match self.test {
            TextTest::Adds => self.added_line(revision).is_some(),
            TextTest::Lacks if !revision.is_whole => false,
            TextTest::Lacks if !revision.may_match(&self.literals) => true,
            TextTest::Lacks => self
                .compile()
                .and_then(|pattern| revision.search_new(&pattern, self.scope))
                .is_some_and(|ends| ends.is_empty()),
        }
    }

    /// A line with a match that the old text does not have. It is not masked.
    pub(crate) fn added_line(&self, revision: &Revision) -> Option<String> {
        if !revision.may_match(self.needed_literals()?) {
            return None;
        }
        let pattern = self.compile()?;
        let new = revision.search_new(&pattern, self.scope).filter(|ends| !ends.is_empty())?;
        let old = revision.search_old(&pattern, self.scope)?;
        if new.len() <= old.len() {
            return None;
        }
        let known: HashSet<&str> = lines_ending(revision.old_text(), &old).collect();
        let lines = || lines_ending(revision.new_text(), &new);
        lines().find(|line| !known.contains(line)).or_else(|| lines().next()).map(str::to_owned)
    }

    fn compile(&self) -> Option<Pattern> {
        Pattern::compile(&pattern::parse(&self.pattern).ok()?).ok()
    }
}

/// The trimmed lines that hold the last byte of a match, given the matches' ascending ends.
fn lines_ending<'t>(text: &'t str, ends: &[usize]) -> impl Iterator<Item = &'t str> {
    let (mut line_end, mut rest) = (0, ends);
    text.split_inclusive('\n').filter_map(move |line| {
        line_end += line.len();
        let count = rest.iter().take_while(|&&end| end <= line_end).count();
        rest = &rest[count..];
        if count > 0 { Some(line.trim()) } else { None }
    })
}

impl fmt::Display for TextCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let link = if self.test == TextTest::Adds { "with" } else { "without" };
        match &self.name {
            Some(name) => write!(f, "{link} {name}"),
            None => write!(f, "{link} `{}`", self.pattern),
        }
    }
}
