//! Turns a JavaScript regular expression into one for the `regex` crate, so that the index can rule
//! out lines. The result may match more, but never less: the script's own expression has the last
//! word.

use std::iter::Peekable;
use std::str::Chars;

const MAX_SOURCE_LEN: usize = 4000;
const MAX_DEPTH: usize = 32;
/// A higher count is lowered to this, and left open.
const MAX_REPEATS: u32 = 40;
/// One character, or none, since JavaScript may take two steps over one character.
const ANY: &str = "(?s:.?)";

/// `None` for syntax that is not known here.
pub(super) fn widened(source: &str, flags: &str) -> Option<String> {
    if source.len() > MAX_SOURCE_LEN || flags.contains('v') {
        return None;
    }
    let mut chars = source.chars().peekable();
    let body = sequence(&mut chars, 0)?;
    Some(if flags.contains('i') { format!("(?i){body}") } else { body })
}

type Source<'a> = Peekable<Chars<'a>>;

/// Reads up to the end, or past the parenthesis that closes the current group.
fn sequence(chars: &mut Source<'_>, depth: usize) -> Option<String> {
    let mut result = String::new();
    while let Some(next) = chars.next() {
        let atom = match next {
            ')' => break,
            '|' => {
                result.push('|');
                continue;
            }
            '(' if depth < MAX_DEPTH => group(chars, depth + 1)?,
            '(' => return None,
            '[' => class(chars)?,
            '\\' => escape(chars.next()?)?,
            '^' | '$' => String::new(),
            '.' => ANY.into(),
            other => literal(other)?,
        };
        let count = quantifier(chars);
        // A quantifier after a surrogate pair repeats only its second half.
        if next.len_utf16() > 1 && !count.is_empty() {
            return None;
        }
        result += &format!("(?:{atom}){count}");
    }
    Some(result)
}

fn group(chars: &mut Source<'_>, depth: usize) -> Option<String> {
    let mut is_lookaround = false;
    if chars.next_if_eq(&'?').is_some() {
        let is_angled = chars.next_if_eq(&'<').is_some();
        match chars.next()? {
            '=' | '!' => is_lookaround = true,
            _ if is_angled => _ = chars.find(|&it| it == '>')?,
            ':' => {}
            _ => return None,
        }
    }
    let body = sequence(chars, depth)?;
    Some(if is_lookaround { String::new() } else { body })
}

fn escape(letter: char) -> Option<String> {
    Some(match letter {
        'd' => "[0-9]".into(),
        'w' => "[0-9A-Za-z_]".into(),
        's' => r"[\s\x{feff}]".into(),
        't' | 'r' | 'n' => format!("\\{letter}"),
        'b' | 'B' => String::new(),
        'D' | 'W' | 'S' => ANY.into(),
        other if other.is_ascii_alphanumeric() || other.len_utf16() > 1 => return None,
        other => literal(other)?,
    })
}

/// A class of ASCII characters and ranges keeps its meaning. Any other stands for any character.
fn class(chars: &mut Source<'_>) -> Option<String> {
    let mut is_plain = chars.peek() != Some(&'^');
    let mut members = Vec::new();
    loop {
        match chars.next()? {
            ']' => break,
            '\\' => match chars.next()? {
                letter @ ('d' | 'w' | 's') => members.push(escape(letter)?),
                mark if mark.is_ascii_punctuation() => members.push(literal(mark)?),
                _ => is_plain = false,
            },
            '-' => members.push("-".into()),
            other if other.is_ascii() => members.push(literal(other)?),
            _ => is_plain = false,
        }
    }
    // A hyphen makes a range of two single characters, and at either end it is itself.
    let is_single = |member: &String| member.starts_with('\\');
    let mut result = String::new();
    let mut rest = members.as_slice();
    while let [first, others @ ..] = rest {
        rest = others;
        match others {
            [hyphen, last, after @ ..] if hyphen == "-" => {
                is_plain &= is_single(first) && is_single(last);
                result += &format!("{first}-{last}");
                rest = after;
            }
            _ if first == "-" => result += r"\-",
            _ => result += first,
        }
    }
    Some(if is_plain && !result.is_empty() { format!("[{result}]") } else { ANY.into() })
}

/// `None` for the character that has replaced half a surrogate pair.
fn literal(character: char) -> Option<String> {
    (character != char::REPLACEMENT_CHARACTER).then(|| format!("\\x{{{:x}}}", character as u32))
}

/// Reads what says how often an atom repeats, which may be nothing.
fn quantifier(chars: &mut Source<'_>) -> String {
    let mark = chars.next_if(|next| matches!(next, '*' | '+' | '?'));
    let Some(count) = mark.map(String::from).or_else(|| braces(chars)) else {
        return String::new();
    };
    chars.next_if_eq(&'?');
    count
}

/// Reads `{2}`, `{2,}` or `{2,5}`. Any other brace is an ordinary character, and is left unread.
fn braces(chars: &mut Source<'_>) -> Option<String> {
    let mut ahead = chars.clone();
    ahead.next_if_eq(&'{')?;
    let inside = String::from_iter(std::iter::from_fn(|| {
        ahead.next_if(|next| next.is_ascii_digit() || *next == ',')
    }));
    ahead.next_if_eq(&'}')?;
    let (min, max) = inside.split_once(',').unwrap_or((&inside, &inside));
    if min.is_empty() || max.contains(',') {
        return None;
    }
    *chars = ahead;
    let small = |number: &str| number.parse::<u32>().ok().filter(|&it| it <= MAX_REPEATS);
    let max = small(max).map(|max| max.to_string()).unwrap_or_default();
    Some(format!("{{{},{max}}}", small(min).unwrap_or(MAX_REPEATS)))
}
