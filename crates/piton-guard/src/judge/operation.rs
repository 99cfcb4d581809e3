//! The things that a call does, and how they are shown to the user.

use piton_text::prose;
use piton_text::secrets::Masked;

use crate::call::{FileEffect, FileUse};
use crate::path::{self, UNKNOWN};
use crate::shell::ShellCommand;

const MAX_WORDS_SHOWN: usize = 100;

/// One thing that a call does.
#[derive(Clone, Copy)]
pub(super) enum Operation<'a> {
    Tool(&'a str),
    Command(&'a ShellCommand),
    File(&'a FileUse),
    Finish,
}

impl Operation<'_> {
    /// For example "run `npm install`", shortened and with secrets masked. `line` is the text
    /// that a check objects to.
    pub(super) fn describe(self, root: &str, line: Option<String>) -> String {
        const MAX_BYTES_SHOWN: usize = 120;
        let short = |text: &str| {
            // Masked first, since half a secret is not recognised.
            let masked = Masked::new(&text[..prose::floor_boundary(text, 40 * MAX_BYTES_SHOWN)]);
            let (start, rest) =
                masked.as_str().split_at(prose::floor_boundary(masked.as_str(), MAX_BYTES_SHOWN));
            format!("{start}{}", if rest.is_empty() { "" } else { "…" }).replace(UNKNOWN, "$")
        };
        let deed = match self {
            Self::Finish => "end the turn".to_owned(),
            Self::Tool(tool) => format!("use the tool {}", short(tool)),
            Self::Command(command) => {
                let shown = &command.words[..command.words.len().min(MAX_WORDS_SHOWN)];
                let line = Vec::from_iter(shown.iter().map(|word| on_one_line(word))).join(" ");
                format!("run `{}`", short(&line))
            }
            Self::File(file) => {
                let verb = match file.effect {
                    FileEffect::Mention | FileEffect::Read => "read",
                    FileEffect::Edit | FileEffect::Restore => "change",
                    FileEffect::Move => "move",
                    FileEffect::Put => "write",
                    FileEffect::Remove => "remove",
                    FileEffect::Stage => "commit",
                };
                let inside = file.spellings.iter().find_map(|it| path::inside(it, root));
                let name = match inside {
                    Some("") => "the project".to_owned(),
                    name => short(name.unwrap_or(file.path())),
                };
                let is_sweeping = file.is_deep && file.effect == FileEffect::Stage;
                format!("{verb} {}{name}", if is_sweeping { "every change in " } else { "" })
            }
        };
        match line {
            Some(line) => format!("{deed} with the line `{}`", short(&line)),
            None => deed,
        }
    }
}

/// A word with spaces in it is quoted, and one of several lines is shown by its first.
fn on_one_line(word: &str) -> String {
    match word.trim().split_once('\n') {
        Some((first, _)) => format!("'{}…'", first.trim_end()),
        None if word.contains(' ') => format!("'{word}'"),
        None => word.to_owned(),
    }
}
