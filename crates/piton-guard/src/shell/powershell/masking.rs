//! Works around the arguments that the grammar refuses or misreads, such as `--`, `-Da.b=1` and
//! `--message="a b"`.
//!
//! The parser gets a copy of the script in which such a dash is a letter, which makes a plain
//! word. No byte moves, and all text is taken from the script itself.

/// Unlike a parameter, each of these may touch its operand, as in `-join','`. It may also have a
/// `c` or an `i` in front.
const OPERATORS: [&str; 28] = [
    "and", "as", "band", "bnot", "bor", "bxor", "contains", "eq", "f", "ge", "gt", "in", "is",
    "isnot", "join", "le", "like", "lt", "match", "ne", "not", "notcontains", "notin", "notlike",
    "notmatch", "or", "replace", "split",
];

/// How far back the word before a sign is looked for.
const MAX_WORD_LEN: usize = 64;

pub(super) fn masked(source: &str) -> Vec<u8> {
    let mut bytes = source.as_bytes().to_vec();
    for (at, sign) in source.match_indices(['-', '&', '>']) {
        let (before, rest) = (&source[..at], &source[at + 1..]);
        let starts_word = before.ends_with([' ', '\t']);
        match sign {
            "-" if starts_word && starts_odd_option(rest) => bytes[at] = b'x',
            // `python -`
            "-" if starts_word
                && rest.starts_with(ends_word)
                && !ends_in_expression(before)
                && !before.trim_end().ends_with(char::is_numeric) =>
            {
                bytes[at] = b'x';
            }
            // After a command it runs that in the background, where before one it is a call.
            "&" if starts_word && rest.starts_with(ends_word) && ends_in_command(before) => {
                bytes[at] = b';';
            }
            // `'text' >file` becomes a pipeline, whose last command is the file.
            ">" if ends_in_expression(before) && !before.ends_with('>') => {
                let file = rest.strip_prefix('>').unwrap_or(rest);
                if file.starts_with(|c: char| c.is_alphabetic() || c == '.') {
                    bytes[at..source.len() - file.len()].fill(b' ');
                    bytes[at] = b'|';
                }
            }
            _ => {}
        }
    }
    bytes
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || ";|(){}".contains(character)
}

fn ends_in_command(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '\t']);
    text.ends_with(|c: char| c.is_alphanumeric() || "'\".".contains(c))
        && !text.ends_with("return")
        && !text.ends_with(" in")
}

/// True if the last word is a string or a variable, or ends in a bracket.
fn ends_in_expression(text: &str) -> bool {
    let reversed = text.trim_end_matches(' ').chars().rev().take(MAX_WORD_LEN);
    let word = Vec::from_iter(reversed.take_while(|c| !c.is_whitespace()));
    word.contains(&'$') || word.first().is_some_and(|last| "'\"@)]".contains(*last))
}

/// `rest` is what follows a dash.
fn starts_odd_option(rest: &str) -> bool {
    if let Some(rest) = rest.strip_prefix('-') {
        return !rest.starts_with(['%', '$']);
    }
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let name = rest[..rest.len() - after.len()].to_lowercase();
    let is_operator = OPERATORS.contains(&name.as_str())
        || name.strip_prefix(['c', 'i']).is_some_and(|name| OPERATORS.contains(&name));
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !is_operator
        && !after.starts_with(ends_word)
}
