//! Answers from the best search hits. The loop is slower at simple look-ups, and no better.

use piton_model::ChatTurn;

use super::model::BudgetedModel;
use super::{Error, prompts};
use crate::{History, Passage, excerpt};

const MAX_HITS: usize = 8;
const HIT_WIDTH: usize = 1600;

/// Words that mark a question as needing the whole history rather than a few hits. In other
/// languages, the model has to notice that and hand over.
const AGGREGATE_WORDS: &[&str] = &[
    "all", "average", "compare", "count", "differ", "difference", "differences", "distinct",
    "each", "every", "everything", "fewest", "how many", "how often", "least", "list", "most",
    "number of", "overall", "pair", "pairs", "sum", "summarise", "summarize", "summary",
    "timeline", "total",
];

/// Answers from search hits. `None` means that the question needs the script loop.
pub(super) fn answer(
    question: &str,
    history: &dyn History,
    model: &BudgetedModel,
) -> Result<Option<String>, Error> {
    if is_aggregate(question) {
        return Ok(None);
    }
    let hits = history.search(question, MAX_HITS).map_err(Error::History)?;
    if hits.is_empty() {
        return Ok(None);
    }
    let shown = Vec::from_iter(hits.iter().map(|hit| show(hit, question))).join("\n\n");
    let prompt = format!("{}\n\nQuestion: {question}", prompts::as_data(&shown));
    let reply = model.last_turn(&prompts::lookup(), &[ChatTurn::User(prompt)])?;
    Ok(Some(reply).filter(|reply| !reply.is_empty() && !reply.contains(prompts::HAND_OVER)))
}

fn is_aggregate(question: &str) -> bool {
    let is_break = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    let words = format!(" {} ", question.to_lowercase().replace(is_break, " "));
    AGGREGATE_WORDS.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
}

fn show(hit: &Passage, question: &str) -> String {
    let heading = format!("[ref:{}] {} {} {}", hit.reference, hit.role, hit.tool, hit.at);
    format!("{}\n{}", heading.trim_end(), excerpt(&hit.text, question, HIT_WIDTH))
}
