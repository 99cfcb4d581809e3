//! Any text file as a history: passages of a few lines, each known by its first line, as `L120`.

use std::sync::Arc;

use piton_text::Masked;
use piton_text::words::find_terms;

use crate::{History, Passage, PassageList};

const PASSAGE_LINES: usize = 20;
const PASSAGE_BYTES: usize = 1200;
/// A private key is only recognised whole, so a passage that holds one may grow to this many lines.
const MAX_KEY_LINES: usize = 200;

/// A text file, split into passages.
#[derive(Clone)]
pub struct FileHistory {
    name: String,
    /// The first line's number, and the text.
    passages: Arc<Vec<(usize, String)>>,
    lines: usize,
}

impl FileHistory {
    /// Splits the text of the file called `name`, and masks its secrets.
    pub fn of(name: String, text: &str) -> Self {
        let mut history = Self { name, passages: Arc::default(), lines: 0 };
        let mut lines = Vec::new();
        let mut bytes = 0;
        let mut is_in_key = false;
        for line in text.lines() {
            lines.push(line);
            bytes += line.len();
            if line.contains("PRIVATE KEY") {
                is_in_key = line.rfind("-----BEGIN") > line.rfind("-----END");
            }
            let is_full = lines.len() >= PASSAGE_LINES || bytes >= PASSAGE_BYTES;
            if is_full && (!is_in_key || lines.len() >= MAX_KEY_LINES) {
                history.push(&lines);
                lines.clear();
                bytes = 0;
                is_in_key = false;
            }
        }
        if !lines.is_empty() {
            history.push(&lines);
        }
        history
    }

    fn push(&mut self, lines: &[&str]) {
        let text = Masked::exactly(&lines.join("\n"));
        Arc::make_mut(&mut self.passages).push((self.lines + 1, text));
        self.lines += lines.len();
    }

    fn passage(&self, (line, text): &(usize, String)) -> Passage {
        let reference = format!("L{line}");
        let session = self.name.clone();
        Passage { reference, session, text: text.clone(), ..Passage::default() }
    }
}

impl PassageList for FileHistory {
    fn count(&self) -> usize {
        self.passages.len()
    }

    fn bytes(&self) -> Result<usize, String> {
        Ok(self.passages.iter().map(|(_, text)| text.len()).sum())
    }

    fn read(&self, positions: &[usize], with_text: bool) -> Result<Vec<Passage>, String> {
        let read = |&position: &usize| {
            let passage =
                self.passages.get(position).map(|it| self.passage(it)).unwrap_or_default();
            if with_text { passage } else { Passage { text: String::new(), ..passage } }
        };
        Ok(positions.iter().map(read).collect())
    }
}

impl History for FileHistory {
    fn list(&self) -> Result<Box<dyn PassageList>, String> {
        Ok(Box::new(self.clone()))
    }

    /// A passage scores for each word that it has, and more for a rare one.
    fn search(&self, question: &str, limit: usize) -> Result<Vec<Passage>, String> {
        let words = crate::text::keywords(question);
        let mut holders = vec![Vec::new(); words.len()];
        for (index, (_, text)) in self.passages.iter().enumerate() {
            for (is_found, holders) in find_terms(&words, text).into_iter().zip(&mut holders) {
                if is_found {
                    holders.push(index);
                }
            }
        }
        let mut scored = Vec::from_iter(self.passages.iter().map(|passage| (0.0, passage)));
        for holders in holders {
            let rarity = (self.passages.len() as f64 / holders.len() as f64).ln_1p();
            for index in holders {
                scored[index].0 += rarity;
            }
        }
        scored.retain(|&(score, _)| score > 0.0);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(scored.into_iter().take(limit).map(|(_, passage)| self.passage(passage)).collect())
    }

    /// Any line stands for the passage that it is in.
    fn text_of(&self, reference: &str) -> Result<Option<String>, String> {
        let line = reference.strip_prefix('L').and_then(|number| number.parse().ok());
        Ok(line.filter(|line| (1..=self.lines).contains(line)).map(|line| {
            let after = self.passages.partition_point(|&(first, _)| first <= line);
            self.passages[after - 1].1.clone()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_across_passages_is_masked_and_moves_no_line() {
        let edge = |word| format!("-----{word} RSA PRIVATE KEY-----\n");
        let key = [edge("BEGIN"), "TUlJRXBBSUJBQUtDQVFFQXc5\n".repeat(25), edge("END")].concat();
        let history = FileHistory::of("log".into(), &format!("{}{key}last", "line\n".repeat(10)));
        assert!(history.passages.iter().all(|(_, text)| !text.contains("TUlJ")));
        assert_eq!(history.text_of("L38"), Ok(Some("last".into())));
        assert_eq!(history.text_of("L39"), Ok(None));
    }
}
