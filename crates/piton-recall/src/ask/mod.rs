//! Answers a question about a history that is too long to read.
//!
//! A look-up takes one call over the best search hits. Anything else goes to the loop of Recursive
//! Language Models (arXiv 2512.24601), at depth 1.

mod budget;
mod evidence;
mod lookup;
mod model;
mod prompts;
mod root;

use std::process::Command;

pub use budget::{Limit, Limits, Spent};
pub use evidence::{Citation, Quotation};
use piton_model::Chat;
use serde::Serialize;

use self::model::BudgetedModel;
use crate::{History, SandboxError};

/// An answer, and how far it can be trusted.
#[derive(Debug, Serialize)]
pub struct Answer {
    /// The model's words.
    #[serde(rename = "answer")]
    pub text: String,
    /// How the answer was found.
    pub method: Method,
    /// The limit that cut the work short, which makes the answer a best guess.
    pub limit: Option<Limit>,
    /// Why the last script failed, if it did.
    pub script_error: Option<String>,
    /// The references that the answer cites.
    pub citations: Vec<Citation>,
    /// The quotations in the answer.
    pub quotations: Vec<Quotation>,
    /// The resources used.
    pub usage: Spent,
}

/// How an answer was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// By one call over the best search hits.
    Lookup,
    /// By scripts that the model wrote.
    Loop,
}

/// Why there is no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    History(String),
    /// No sandbox could be started.
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Model(#[from] piton_model::Error),
    /// Not even a best guess was given within the limits.
    #[error("there is no answer, as {0}")]
    Limit(Limit),
    /// A limit was reached without an answer, and the last script had failed.
    #[error("there is no answer, as {0} (the last script failed: {1})")]
    Script(Limit, String),
}

/// An answer before it is checked.
struct Draft {
    text: String,
    limit: Option<Limit>,
    script_error: Option<String>,
}

/// Answers `question`. `program` gives the command for a [`Sandbox`](crate::Sandbox), and
/// `progress` is told what has been spent after each call.
pub fn ask(
    question: &str,
    history: &dyn History,
    chat: &Chat,
    program: &dyn Fn() -> Command,
    limits: Limits,
    progress: &(dyn Fn(Spent) + Sync),
) -> Result<Answer, Error> {
    let model = BudgetedModel::new(chat, limits, progress);
    let (method, draft) = match lookup::answer(question, history, &model)? {
        Some(text) => (Method::Lookup, Draft { text, limit: None, script_error: None }),
        None => (Method::Loop, root::answer(question, history, &model, program)?),
    };
    let Draft { text, limit, script_error } = draft;
    let (citations, quotations) = evidence::check(&text, history).map_err(Error::History)?;
    let usage = model.budget.spent();
    Ok(Answer { text, method, limit, script_error, citations, quotations, usage })
}
