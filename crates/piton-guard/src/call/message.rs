//! The message that a command gives to a commit, an issue or a pull request.

use crate::path::UNKNOWN;
use crate::shell::ShellCommand;

/// With one of these, git takes the message from elsewhere, or lets it be changed.
const REUSING: [&str; 9] = [
    "-C", "-c", "--reuse-message", "--reedit-message", "--fixup", "--squash", "-e", "--edit",
    "--template",
];

/// A subject, an empty line and a body, as far as the call shows them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    pub(crate) text: String,
    /// False if some of it is missing here.
    pub(crate) is_whole: bool,
}

impl Message {
    /// A part that is not given keeps its place, so that a body is never taken for a subject.
    pub(super) fn of_parts(parts: &[Option<String>]) -> Self {
        let known = parts.iter().map(|part| part.as_deref().unwrap_or_default().trim());
        let text = known.collect::<Vec<_>>().join("\n\n");
        let is_whole = parts.iter().all(Option::is_some) && !has_variable(&text);
        Self { text, is_whole }
    }
}

/// The variables of a heredoc stay as they are written.
fn has_variable(text: &str) -> bool {
    let starts_variable = |c: char| c.is_ascii_alphabetic() || c == '{' || c == '(';
    text.contains(UNKNOWN) || text.split('$').skip(1).any(|rest| rest.starts_with(starts_variable))
}

/// `None` for a command that takes no message. `read` gives the text of a file that it names.
pub(super) fn of(
    command: &ShellCommand,
    mut read: impl FnMut(&str) -> Option<String>,
) -> Option<Message> {
    let invocation = &command.invocation;
    let values = |options: &'static [&str]| {
        let given = invocation.values.iter().filter(|(option, _)| options.contains(&&**option));
        given.map(|(_, value)| value.clone())
    };
    let mut from_file = |options| match values(options).next_back().as_deref() {
        // The shell's grammar loses a dash that stands right before a heredoc.
        None | Some("-" | "/dev/stdin") => {
            command.input.clone().filter(|_| options.iter().any(|it| invocation.has_flag(it)))
        }
        Some(file) => read(file),
    };
    let action = invocation.operands.get(1).map(String::as_str);
    match (invocation.program.as_str(), invocation.subcommand(), action) {
        ("git" | "jj" | "hg" | "svn", "commit", _) => {
            let mut parts = Vec::from_iter(values(&["-m", "--message"]).map(Some));
            if parts.is_empty() {
                parts.push(from_file(&["-F", "--file"]));
            }
            parts.extend(values(&["--trailer"]).map(|it| Some(as_trailer(&it))));
            if invocation.has_flag("--signoff") {
                parts.push(Some("Signed-off-by: the committer".into()));
            }
            // Before the subcommand, `-C` names a folder and `-c` a setting.
            let mut own = command.words.iter().skip_while(|word| *word != "commit");
            if own.any(|word| REUSING.contains(&word.split('=').next().unwrap_or_default())) {
                parts.insert(0, None);
            }
            Some(Message::of_parts(&parts))
        }
        ("gh" | "glab", "pr" | "mr" | "issue", Some("create" | "edit" | "update" | "comment")) => {
            let title = values(&["-t", "--title"]).next_back();
            let body = values(&["-b", "--body", "--description"]).next_back();
            Some(Message::of_parts(&[title, body.or_else(|| from_file(&["-F", "--body-file"]))]))
        }
        _ => None,
    }
}

/// git writes `key=value` as `key: value`.
fn as_trailer(given: &str) -> String {
    match given.split_once([':', '=']) {
        Some((key, value)) => format!("{key}: {}", value.trim()),
        None => given.to_owned(),
    }
}
