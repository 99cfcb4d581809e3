//! Code that a rule spells out, such as `os.system()`: how to recognise it, and what finds it.

use regex_syntax::escape;

use super::places::types_of;
use super::words;
use crate::compile::tokens::Token;
use crate::text::TextScope;

/// `f` for `f()` and `f(...)`. The tokenizer takes the last bracket off a word that is not quoted.
pub(super) fn without_brackets(code: &str) -> &str {
    let name = ["()", "(...)", "(…)", "("].iter().find_map(|end| code.strip_suffix(end));
    name.filter(|name| !name.is_empty()).unwrap_or(code)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// True if the text is code, as opposed to English, a command, a flag or a path. `is_used` is true
/// if the rule speaks of using or calling it.
pub(super) fn is_code(text: &str, is_quoted: bool, is_used: bool) -> bool {
    let name = without_brackets(text);
    if text.starts_with(['-', '~', '$', '*']) || text.contains('\n') || name.len() < 2 {
        return false;
    }
    if tag_name(text).is_some()
        || (is_quoted && (generic_name(text).is_some() || text.ends_with("{}")))
    {
        return true;
    }
    if is_comment(text) || text.starts_with("#[") {
        return is_quoted && text.contains(char::is_alphabetic);
    }
    if let Some((first, _)) = text.split_once(' ') {
        let has_operator = ["==", "!=", "=>", "=True"].iter().any(|it| text.contains(it));
        return has_operator || first.find('(') > Some(0) || Token::word(first).is(words::KEYWORDS);
    }
    let is_call = text.contains('(') || (is_quoted && text.ends_with('!'));
    if text.contains('/') || !text.contains(char::is_alphabetic) {
        return false;
    }
    if is_call || name.contains("::") || name.starts_with('@') || name.ends_with("=True") {
        return is_quoted || !name.starts_with('@') || name.starts_with("@ts-");
    }
    if let Some((start, ending)) = name.rsplit_once('.') {
        let is_file = Token::word(ending).is(words::FILE_ENDINGS)
            || types_of("source").any(|known| known == ending)
            || (["env", "log"].contains(&ending)
                && !["process", "meta"].iter().any(|it| start.ends_with(it)));
        let is_member = name.chars().all(|c| is_name_character(c) || ".*".contains(c));
        return match start {
            "" => ["only", "skip"].contains(&ending) || is_camel_case(ending),
            _ => {
                is_member
                    && !is_file
                    && !start.starts_with(".env")
                    && start.len() > 1
                    && !ending.is_empty()
            }
        };
    }
    let is_hook = name.starts_with("use") && is_camel_case(name);
    let is_built_in = !name.contains(char::is_uppercase) && Token::word(name).is(words::BUILT_INS);
    let is_snake_case = name.contains('_') && name.contains(char::is_lowercase);
    name.chars().all(is_name_character)
        && !name.starts_with("mcp_")
        && (is_hook
            || (is_quoted && (is_camel_case(name) || is_built_in))
            || (is_used && is_snake_case))
}

fn is_camel_case(name: &str) -> bool {
    name.contains(char::is_lowercase) && name.chars().skip(1).any(char::is_uppercase)
}

/// `img` for `<img>`.
fn tag_name(code: &str) -> Option<&str> {
    let name = code.strip_prefix('<')?.strip_suffix('>')?.trim_end_matches([' ', '/']);
    Some(name).filter(|name| !name.is_empty() && name.chars().all(is_name_character))
}

/// `Optional[` for `Optional[T]`, whose letter stands for any type.
fn generic_name(code: &str) -> Option<&str> {
    let start = ["T]", "X]", "...]", "T>"].iter().find_map(|end| code.strip_suffix(end))?;
    Some(start).filter(|start| start.len() > 1 && start.ends_with(['[', '<']))
}

fn is_comment(code: &str) -> bool {
    ["//", "# ", "/*", "@ts-"].iter().any(|start| code.starts_with(start))
}

pub(super) fn scope_of(code: &str) -> TextScope {
    if is_comment(code) {
        TextScope::Comments
    } else if code.contains(['"', '\'']) {
        TextScope::Strings
    } else {
        TextScope::Code
    }
}

/// `...` stands for any text, and a star after a name for the rest of that name.
pub(super) fn pattern_of(code: &str) -> String {
    if let Some(name) = tag_name(code) {
        return format!(r"<{name}[\s/>]");
    }
    let code = generic_name(code).unwrap_or(code);
    let (code, is_prefix) = match code.strip_suffix('*') {
        Some(start) if !start.ends_with(' ') => (start, true),
        _ => (code, false),
    };
    let boundary = |is_needed| if is_needed { r"\b" } else { "" };
    let start = boundary(code.starts_with(is_name_character));
    let end = boundary(code.ends_with(is_name_character) && !is_prefix);
    let body =
        escape(code).replace(r"\.\.\.", ".*").replace(' ', r"\s*").replace(['"', '\''], "[\"']");
    format!("{start}{body}{end}")
}
