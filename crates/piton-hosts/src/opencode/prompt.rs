//! Finds the user's words among the parts of a message.

use crate::json_fields::JsonFields;

/// What the user typed, if anything. `is_headless` is true if it surely came from `opencode run`.
pub fn typed_in(parts: &[JsonFields<'_>], is_headless: bool) -> Option<String> {
    let texts = parts.iter().filter(|part| is_typed(part)).filter_map(|part| part.text("text"));
    let texts = Vec::from_iter(texts.map(|text| unquoted(&text, is_headless).unwrap_or(text)));
    if texts.is_empty() { None } else { Some(texts.join("\n")) }
}

/// opencode marks its own text, such as an attached file, as synthetic.
pub fn is_typed(part: &JsonFields<'_>) -> bool {
    !part.is_true("synthetic") && !part.is_true("ignored")
}

/// `opencode run` quotes an argument that has a space, and puts piped input on the next line.
fn unquoted(text: &str, may_have_input: bool) -> Option<String> {
    let inner = text.strip_prefix('"')?;
    let mut quotes = inner.match_indices('"').map(|(at, _)| at);
    // An argument may itself end in a backslash.
    let end = quotes.find(|&at| !inner[..at].ends_with('\\') || at + 1 == inner.len())?;
    let (argument, rest) = (&inner[..end], &inner[end + 1..]);
    let is_whole = rest.is_empty() || (may_have_input && rest.starts_with('\n'));
    (is_whole && argument.contains(' ')).then(|| argument.replace("\\\"", "\"") + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_quotes_of_opencode_run_are_removed() {
        for (text, is_headless, expected) in [
            (r#""Never say \"done\".""#, false, Some(r#"Never say "done"."#)),
            (r#""Stay out of C:\""#, false, Some(r"Stay out of C:\")),
            ("\"Explain this.\"\npiped", true, Some("Explain this.\npiped")),
            ("\"Do not retry\"\nWhy this error?", false, None),
            (r#""this one" or "that one""#, true, None),
            (r#""word""#, true, None),
        ] {
            assert_eq!(unquoted(text, is_headless).as_deref(), expected, "{text}");
        }
    }
}
