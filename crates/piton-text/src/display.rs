//! Text and numbers as they appear in messages.

/// Replaces the control characters that would drive a terminal. Use it on text from files and
/// prompts.
pub fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// The first `max_chars` characters of a text, on one line.
pub fn abridged(text: &str, max_chars: usize) -> String {
    let line = inert(&text.split_whitespace().take(max_chars).collect::<Vec<_>>().join(" "));
    match line.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line,
    }
}

/// A count with its noun: "1 rule", "2 rules".
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "entry") => format!("{count} entries"),
        _ => format!("{count} {noun}s"),
    }
}

/// A number with commas between the thousands.
pub fn grouped(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_grouped() {
        let grouped = [0, 999, 1000, -123_456, 1_234_567].map(super::grouped);
        assert_eq!(grouped, ["0", "999", "1,000", "-123,456", "1,234,567"]);
    }
}
