//! Tests of the text that a call writes to a file or gives to a command.

use std::fmt;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::call::FileUse;
use crate::file_system::FileSystem;
use crate::shell::ShellCommand;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextCondition {
    test: TextTest,
    pattern: String,
    scope: TextScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextTest {
    /// A file has more matches after the edit than before, or a command's arguments have one.
    Adds,
    /// The resulting file, or a command's arguments, have no match.
    Lacks,
}

/// The parts of a source file that are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextScope {
    /// Neither strings nor comments.
    Code,
    /// Code and strings.
    Strings,
    Comments,
    All,
}

impl TextCondition {
    /// Fails with a one-line message if `pattern` is not a valid regular expression.
    pub fn new(test: TextTest, pattern: &str, scope: TextScope) -> Result<Self, String> {
        Regex::new(pattern).map_err(|error| error.to_string())?;
        Ok(Self { test, pattern: pattern.to_owned(), scope })
    }

    pub(crate) fn holds_for_file(&self, file: &FileUse, fs: &dyn FileSystem) -> bool {
        file.texts(fs).is_some_and(|(old, new)| self.holds(&old, &new))
    }

    pub(crate) fn holds_for_command(&self, command: &ShellCommand) -> bool {
        self.holds("", &command.words.join(" "))
    }

    fn holds(&self, old: &str, new: &str) -> bool {
        let Ok(regex) = Regex::new(&self.pattern) else { return false };
        match self.test {
            TextTest::Adds => regex.find_iter(new).count() > regex.find_iter(old).count(),
            TextTest::Lacks => !regex.is_match(new),
        }
    }
}

impl fmt::Display for TextCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let link = if self.test == TextTest::Adds { "with" } else { "without" };
        write!(f, "{link} `{}`", self.pattern)
    }
}
