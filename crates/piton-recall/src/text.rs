//! Picks out the words of a question, and the part of a text that has them.

const FILLERS: &str = "a about an and are as at be by did do does for from how i in is it of on or \
    our that the this to was we were what when where which who why with you";

/// A question's distinct words in lower case. Scripts without spaces give pairs of characters.
pub fn keywords(question: &str) -> Vec<String> {
    let question = question.to_lowercase();
    let mut keywords = Vec::new();
    for word in question.split(|c: char| !c.is_alphanumeric() && c != '_') {
        let characters = Vec::from_iter(word.chars());
        for run in characters.chunk_by(|&a, &b| is_unspaced(a) == is_unspaced(b)) {
            let width = if is_unspaced(run[0]) { run.len().min(2) } else { run.len() };
            keywords.extend(run.windows(width).map(String::from_iter));
        }
    }
    keywords.retain(|word| !FILLERS.split(' ').any(|filler| filler == word));
    keywords.sort();
    keywords.dedup();
    keywords
}

fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

/// At most `width` characters of `text`, from where most of the question's words are.
pub fn excerpt(text: &str, question: &str, width: usize) -> String {
    // A window is four steps long, so that a phrase on the edge of one is inside another.
    let steps = text.char_indices().map(|(at, _)| at).step_by((width / 4).max(1));
    let edges = Vec::from_iter(steps.chain([text.len()]));
    let keywords = keywords(question);
    let score = |part: &str| {
        let part = part.to_lowercase();
        keywords.iter().filter(|word| part.contains(*word)).map(String::len).sum::<usize>()
    };
    // Of equals, the one that has the words in its middle shows most around them.
    let best = edges.windows(5).rev().max_by_key(|window| {
        (score(&text[window[0]..window[4]]), score(&text[window[1]..window[3]]))
    });
    let (start, end) = best.map_or((0, text.len()), |window| (window[0], window[4]));
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
}

/// The first `length` characters.
pub(crate) fn start_of(text: &str, length: usize) -> &str {
    &text[..text.char_indices().nth(length).map_or(text.len(), |(at, _)| at)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_need_no_spaces() {
        assert_eq!(keywords("What is the DB_PORT of 数据库?"), ["db_port", "据库", "数据"]);
    }

    #[test]
    fn an_excerpt_is_found_deep_in_a_long_text() {
        let text = format!("{0} the port is 6543 {0}", "é".repeat(5000));
        let found = excerpt(&text, "which port?", 100);
        assert!(found.contains("the port is 6543") && found.chars().count() <= 102, "{found}");
        assert_eq!(excerpt("short", "port", 100), "short");
    }
}
