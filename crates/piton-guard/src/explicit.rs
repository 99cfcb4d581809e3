//! Checks that the user spells out with flags such as `--no-write`.

use std::fmt;
use std::str::FromStr;

use piton_text::Globs;

use crate::check::{Access, Check, Paths, Policy, Target};

/// A check that the user spelled out, written as `deny write db/**` or `ask run git push`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExplicitCheck {
    text: String,
    check: Check,
}

impl ExplicitCheck {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn check(&self) -> &Check {
        &self.check
    }
}

impl FromStr for ExplicitCheck {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.splitn(3, ' ');
        let policy = match words.next() {
            Some("deny") => Policy::Deny,
            Some("ask") => Policy::Ask,
            _ => return Err(format!("the check \"{text}\" must start with deny or ask")),
        };
        let (kind, value) =
            (words.next().unwrap_or_default(), words.next().unwrap_or_default().trim());
        if value.is_empty() || value.contains('\n') {
            return Err(format!("a check needs one line after \"{kind}\""));
        }
        let files = |access| {
            Globs::parse(value)
                .fault()
                .map_or(Ok(Target::Files(access, Paths::Pattern(value.to_owned()))), Err)
        };
        let target = match kind {
            "write" => files(Access::Write)?,
            "read" => files(Access::Read)?,
            "tool" => Target::Tool(value.to_lowercase()),
            "run" => match shlex::split(value).filter(|words| !words.is_empty()) {
                Some(words)
                    if words.iter().any(|word| ["|", "&&", "||", ";"].contains(&word.as_str())) =>
                {
                    return Err(format!(
                        "`{value}` is several commands; give each as a check of its own"
                    ));
                }
                Some(words) if words[0].starts_with('-') => Target::Argument(value.to_owned()),
                Some(words) => Target::Command(words),
                None => {
                    return Err(format!(
                        "`{value}` is not a command: look for a quote that is not closed"
                    ));
                }
            },
            _ => {
                return Err(format!(
                    "the check \"{text}\" has an unknown kind; use write, read, run or tool"
                ));
            }
        };
        Ok(Self { text: text.to_owned(), check: Check::new(policy, target) })
    }
}

impl fmt::Display for ExplicitCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
