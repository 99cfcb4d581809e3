//! Tells what the user typed from what they chose, in the answers to the agent's questions.

use piton_guard::compile;

use crate::json_fields::JsonFields;
use crate::transcript::Author;

/// What hosts put in place of a label when the user only typed a note.
const NO_CHOICE: [&str; 2] = ["(notes only)", "None of the above"];
/// How Codex starts a note.
const NOTE_START: &str = "user_note: ";
/// Claude Code joins the parts of a multiple choice with this.
const SEPARATOR: &str = ", ";

/// One question, and what the user did about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub question: String,
    /// The options that were picked. These are the agent's words.
    pub chosen: Vec<Choice>,
    /// The user's own words.
    pub typed: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub label: String,
    /// It may be empty.
    pub description: String,
}

impl Answer {
    /// The chosen options, one a line.
    pub fn chosen_text(&self) -> Option<String> {
        let line = |Choice { label, description }: &Choice| {
            if description.is_empty() { label.clone() } else { format!("{label}: {description}") }
        };
        let lines = Vec::from_iter(self.chosen.iter().map(line));
        if lines.is_empty() { None } else { Some(lines.join("\n")) }
    }

    /// True if it says yes, and nothing against it.
    pub fn agrees(&self) -> bool {
        let labels = self.chosen.iter().map(|choice| &choice.label);
        let parts = Vec::from_iter(labels.chain(&self.typed).map(String::as_str));
        compile::is_agreement(&parts.join(" "))
    }

    /// The question with its chosen options, and the question with the typed words. An answer that
    /// the model filled in is recognised by these.
    pub fn forms(&self) -> Vec<String> {
        let parts = [self.chosen_text(), self.typed.clone()].into_iter().flatten();
        parts.map(|part| self.form_of(&part)).collect()
    }

    /// The one of [`Answer::forms`] that has this part.
    pub fn form_of(&self, part: &str) -> String {
        format!("{}\n{part}", self.question)
    }
}

/// The questions that got an answer, in the order in which they were asked.
pub(super) fn read(input: &JsonFields<'_>, response: &JsonFields<'_>) -> Vec<Answer> {
    // The dialog closed by itself, as nobody was there.
    if response.get::<f64>("afkTimeoutMs").is_some() {
        return Vec::new();
    }
    let questions: Vec<JsonFields<'_>> =
        response.get("questions").or_else(|| input.get("questions")).unwrap_or_default();
    let (given, annotations) = (response.object("answers"), response.object("annotations"));
    let mut answers = Vec::new();
    for question in questions.iter().filter(|question| !question.is_true("isSecret")) {
        let text = question.text("question").unwrap_or_default();
        let options = options_of(question);
        let mut parts: Vec<String> = match given.text(&text) {
            Some(joined) if question.is_true("multiSelect") => split(&joined, &options),
            Some(one) => vec![one],
            // Codex files a list under the question's id.
            None => {
                let id = question.text("id").unwrap_or_default();
                given.get(&text).or_else(|| given.object(&id).get("answers")).unwrap_or_default()
            }
        };
        let note = annotations.object(&text).text("notes");
        parts.extend(note.map(|note| format!("{NOTE_START}{note}")));
        answers.push(answer_of(text, &parts, &options));
    }
    // One text can stand in for the answers to all questions.
    if let Some(words) = response.text("response") {
        let asked = Vec::from_iter(questions.iter().filter_map(|it| it.text("question")));
        answers.push(answer_of(asked.join("\n"), &[words], &[]));
    }
    answers.retain(|answer| answer.typed.is_some() || !answer.chosen.is_empty());
    answers
}

fn options_of(question: &JsonFields<'_>) -> Vec<Choice> {
    let options: Vec<JsonFields<'_>> = question.get("options").unwrap_or_default();
    let choice = |option: &JsonFields<'_>| {
        let description = option.text("description").unwrap_or_default();
        Some(Choice { label: option.text("label")?, description })
    };
    options.iter().filter_map(choice).collect()
}

fn answer_of(question: String, parts: &[String], options: &[Choice]) -> Answer {
    let mut answer = Answer { question, ..Answer::default() };
    let mut typed = Vec::new();
    for part in parts {
        if let Some(option) = options.iter().find(|option| option.label.trim() == part.trim()) {
            answer.chosen.push(option.clone());
        } else if !NO_CHOICE.contains(&part.as_str()) {
            typed.extend(Author::User.user_words(part.strip_prefix(NOTE_START).unwrap_or(part)));
        }
    }
    if !typed.is_empty() {
        answer.typed = Some(typed.join("\n"));
    }
    answer
}

/// Splits a multiple choice into labels and what is between them. Both can hold the separator.
fn split(joined: &str, options: &[Choice]) -> Vec<String> {
    let (mut parts, mut typed) = (Vec::new(), Vec::new());
    let mut rest = joined;
    while !rest.is_empty() {
        let labels =
            options.iter().filter_map(|it| Some((&it.label, after_label(rest, &it.label)?)));
        if let Some((label, after)) = labels.min_by_key(|(_, after)| after.len()) {
            parts.push(label.clone());
            rest = after;
        } else {
            let (words, after) = rest.split_once(SEPARATOR).unwrap_or((rest, ""));
            typed.push(words);
            rest = after;
        }
    }
    if !typed.is_empty() {
        let words = typed.join(SEPARATOR);
        parts.push(serde_json::from_str(&words).unwrap_or(words));
    }
    parts
}

/// What follows, if `text` starts with this label as a whole part, bare or in JSON quotes.
fn after_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let quoted = serde_json::Value::from(label).to_string();
    let rest = text.strip_prefix(&quoted).or_else(|| text.strip_prefix(label))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(SEPARATOR) }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The chosen and the typed text of each answer, for one question with these further fields.
    fn read_with(mut question: Value, response: Value) -> Vec<[String; 2]> {
        question["question"] = "Which?".into();
        question["id"] = "which".into();
        question["options"] = json!([
            {"label": "Red", "description": "warm"}, {"label": "Red, dark"}, {"label": "Blue"},
        ]);
        let (input, response) =
            (json!({"questions": [question]}).to_string(), response.to_string());
        let answers =
            read(&JsonFields::lenient(input.as_bytes()), &JsonFields::lenient(response.as_bytes()));
        let texts = |it: Answer| [it.chosen_text(), it.typed].map(Option::unwrap_or_default);
        answers.into_iter().map(texts).collect()
    }

    #[test]
    fn a_single_choice_is_typed_unless_it_is_a_label() {
        let read = |answer| read_with(json!({}), json!({"answers": {"Which?": answer}}));
        assert_eq!(read("Red"), [["Red: warm", ""]]);
        assert_eq!(read("Blue, but never navy"), [["", "Blue, but never navy"]]);
        assert!(read(" ").is_empty());
    }

    #[test]
    fn a_multiple_choice_is_split_at_its_labels() {
        let read = |answer| {
            read_with(json!({"multiSelect": true}), json!({"answers": {"Which?": answer}}))
        };
        assert_eq!(read("Red, dark, Blue"), [["Red, dark\nBlue", ""]]);
        assert_eq!(read("Blue, no green, ever, Red"), [["Blue\nRed: warm", "no green, ever"]]);
        assert_eq!(read(r#""Red, dark", "no green, ever""#), [["Red, dark", "no green, ever"]]);
        assert_eq!(read("Bluer"), [["", "Bluer"]]);
    }

    #[test]
    fn notes_are_typed() {
        let noted = |answer| {
            let notes = json!({"Which?": {"notes": "never navy", "preview": "the agent's"}});
            read_with(json!({}), json!({"answers": {"Which?": answer}, "annotations": notes}))
        };
        assert_eq!(noted("Blue"), [["Blue", "never navy"]]);
        assert_eq!(noted("(notes only)"), [["", "never navy"]]);
        assert_eq!(read_with(json!({}), json!({"response": "neither"})), [["", "neither"]]);
    }

    #[test]
    fn codex_lists_a_label_and_a_note() {
        let response =
            json!({"answers": {"which": {"answers": ["Blue", "user_note: never navy"]}}});
        assert_eq!(read_with(json!({}), response.clone()), [["Blue", "never navy"]]);
        assert!(read_with(json!({"isSecret": true}), response).is_empty());
    }

    #[test]
    fn a_dialog_that_timed_out_has_no_answers() {
        let response = json!({"answers": {"Which?": "Blue"}, "afkTimeoutMs": 60_000});
        assert!(read_with(json!({}), response).is_empty());
    }
}
