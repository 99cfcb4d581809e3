//! Takes a model's thinking out of its reply, where the server has left it in the text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

const TAG_NAME: &str = r"(\w+:)?(think|thinking|thoughts?|reasoning)";
/// The marks of Magistral, Kimi, OpenThinker, Command, gpt-oss and Gemma.
const OTHER_OPENINGS: &str =
    r"\[think\]|◁think▷|<\|(begin_of_thought|start_thinking)\|>|<\|channel\|?>(analysis|thought)";
const OTHER_CLOSINGS: &str = r"\[/think\]|◁/think▷|<\|end_(of_thought|thinking)\|>|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>";

static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?im)^[ \t]*(<{TAG_NAME}>|{OTHER_OPENINGS})")));
static OPENING_IN_A_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)^\s*[^\s<].*<{TAG_NAME}>")));
static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?i)</{TAG_NAME}>|{OTHER_CLOSINGS}")));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Removes each block of thinking. A block without an opening tag starts with the reply, and one
/// without a closing tag ends with it.
pub(crate) fn without_thinking(reply: &str) -> String {
    let (mut kept, mut rest) = (String::new(), reply);
    while let Some(closing) = closing_in(rest) {
        match OPENING.find(&rest[..closing.start]) {
            Some(opening) => kept += &rest[..opening.start()],
            None => kept.clear(),
        }
        rest = &rest[closing.end..];
    }
    kept + &rest[..OPENING.find(rest).map_or(rest.len(), |opening| opening.start())]
}

/// True if the first tag in `reply` is a closing one.
pub(crate) fn starts_inside_thinking(reply: &str) -> bool {
    closing_in(reply).is_some_and(|closing| !OPENING.is_match(&reply[..closing.start]))
}

/// The first closing tag that is not quoted, as it is in a script that searches for the tag.
fn closing_in(text: &str) -> Option<Range<usize>> {
    CLOSING.find_iter(text).map(|tag| tag.range()).find(|tag| {
        let before = text[..tag.start].rsplit('\n').next().unwrap_or_default();
        let after = &text[tag.end..];
        let is_quoted_by =
            |quote: char| after.starts_with(quote) && before.matches(quote).count() % 2 == 1;
        let is_quoted =
            ['"', '\'', '`'].into_iter().any(is_quoted_by) || OPENING_IN_A_LINE.is_match(before);
        after.starts_with("```") || !is_quoted
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_removed_whatever_its_marks() {
        for (opening, closing) in [
            ("<think>", "</think>"),
            ("\n<Thinking>\n", "</Thinking>"),
            ("<reasoning>", "</reasoning>"),
            ("<seed:think>", "</seed:think>"),
            ("[THINK]", "[/THINK]"),
            ("◁think▷", "◁/think▷"),
            ("<|begin_of_thought|>", "<|end_of_thought|>"),
            ("<|channel>thought\n", "<channel|>"),
            (
                "<|channel|>analysis<|message|>",
                "<|end|><|start|>assistant<|channel|>final<|message|>",
            ),
        ] {
            let draft = "Try:\n```js\ndraft()\n```";
            for start in [opening, ""] {
                let reply = format!("{start}{draft}{closing}```js\nreal()\n```");
                assert_eq!(without_thinking(&reply).trim(), "```js\nreal()\n```", "{reply}");
                assert_eq!(starts_inside_thinking(&reply), start.is_empty());
            }
            assert_eq!(without_thinking(&format!("{opening}{draft}")).trim(), "");
        }
    }

    #[test]
    fn text_around_blocks_stays_and_so_does_a_quoted_tag() {
        assert_eq!(without_thinking("A\n<think>a</think>B\n<think>b</think>C"), "A\nB\nC");
        assert_eq!(without_thinking("<think>a</think>b</think>\"C\""), "\"C\"");
        for reply in ["```js\ngrep('</think>')\n```", "It wrote <think>Hm</think> there."] {
            assert_eq!(without_thinking(reply), reply);
        }
    }
}
