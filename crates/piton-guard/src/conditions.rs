//! What else must hold, beside its target, for a call to break a check.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::check::Target;
use crate::text::TextCondition;

/// All of them must hold. An empty one always does, and a list means any of its entries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// None of these steps has happened since the last change that `changed` names. A check with
    /// such steps is a duty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Target>,
    /// The session has written such a file or run such a command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<Target>,
    /// True if `changed` also holds while the session has changed nothing at all. A commit in such
    /// a session is of changes that Piton did not see.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub counts_unseen_changes: bool,
    /// Tests of the text that an edit writes, or of a command's arguments. All must hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<TextCondition>,
    /// The command works in a folder that these globs match, from the top of the project.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub under: Vec<String>,
    /// A branch that one of these globs matches is checked out where the call works.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branch: Vec<String>,
}

impl Conditions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// True if whether they hold depends on what the session has done.
    pub fn is_duty(&self) -> bool {
        !self.needs.is_empty() || !self.changed.is_empty()
    }
}

/// "a, b or c"
pub(crate) fn any_of<T: fmt::Display>(items: &[T]) -> String {
    let mut names = Vec::from_iter(items.iter().map(T::to_string));
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} or {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Continues the description of a check, and so starts with a space.
impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.under.is_empty() && self.under != ["**"] {
            write!(f, " in {}", self.under.join(", "))?;
        }
        if !self.branch.is_empty() {
            write!(f, " on {}", any_of(&self.branch))?;
        }
        for condition in &self.text {
            write!(f, " {condition}")?;
        }
        if !self.changed.is_empty() {
            write!(f, " after {}", any_of(&self.changed))?;
        }
        if !self.needs.is_empty() {
            write!(f, " without {}", any_of(&self.needs))?;
        }
        Ok(())
    }
}
