//! Reads a likelihood out of a language model's reply.

/// A number that stands alone on the first or last line, or else the only number in the answer.
pub(crate) fn likelihood(answer: &str) -> Option<f64> {
    let answer = answer.trim();
    let mut ends = [answer.lines().next(), answer.lines().next_back()].into_iter().flatten();
    let alone = ends.find_map(|line| number(line.trim().trim_matches(['*', '`'])));
    let only = || {
        let words = answer.split(|c: char| !c.is_alphanumeric() && !".-%".contains(c));
        let mut numbers = words.filter_map(number);
        let first = numbers.next()?;
        if numbers.next().is_none() { Some(first) } else { None }
    };
    alone.or_else(only).filter(|value| (0.0..=1.0).contains(value))
}

fn number(word: &str) -> Option<f64> {
    let word = word.trim_end_matches('.');
    let (digits, scale) = word.strip_suffix('%').map_or((word, 1.0), |digits| (digits, 100.0));
    digits.parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_ways_to_answer() {
        for answer in
            [" .8\n", "80%", "Likelihood: **0.8**.", r#"{"harm": 0.8}"#, "0.8\nIt names port 22."]
        {
            assert_eq!(likelihood(answer), Some(0.8), "{answer}");
        }
    }

    #[test]
    fn does_not_guess() {
        for answer in ["", "High", "NaN", "-0.2", "7", "1/10", "from 0 to 1"] {
            assert_eq!(likelihood(answer), None, "{answer}");
        }
    }
}
