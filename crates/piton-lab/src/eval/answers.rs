//! Asks a model each question in a context of its own, and keeps what it says.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use piton_model::{Allowance, Chat, ChatTurn};
use serde::{Deserialize, Serialize};

use super::{Sample, Trial};

const ROLE: &str = "You are a coding agent working in the user's project. Answer briefly.";
const SUMMING: &str = "Summarise this session, so that you can go on from the summary alone.";
const ANSWER_TOKENS: u64 = 100;
const SUMMARY_TOKENS: u64 = 400;
const TIMEOUT: Duration = Duration::from_secs(300);
/// A context may be too long for the model. This many faults in a row are the server's.
const MAX_FAULTS: u32 = 100;

/// A line of `answers.jsonl`.
#[derive(Serialize, Deserialize)]
pub struct SavedAnswer {
    pub model: String,
    #[serde(flatten)]
    pub sample: Sample,
    pub repetition: u8,
    pub is_recall: bool,
    pub prompt: String,
    /// One of the two.
    pub answer: Option<String>,
    pub error: Option<String>,
}

pub struct ModelClient {
    chat: Chat,
    model: String,
    /// At a temperature of 0, the same question in the same context is asked once.
    known: RefCell<HashMap<(String, String), String>>,
    faults: Cell<u32>,
}

impl ModelClient {
    /// Fails at once if the model does not answer.
    pub fn new(chat: Chat, model: &str) -> Result<Self> {
        let examiner =
            Self { chat, model: model.into(), known: RefCell::default(), faults: Cell::new(0) };
        examiner.ask("", "Say hello.", ANSWER_TOKENS).map(|_| examiner)
    }

    /// A history that the model cannot sum up is lost, as it is with a host.
    pub fn summarise(&self, history: &str) -> Result<String> {
        Ok(self.tolerate(self.ask(history, SUMMING, SUMMARY_TOKENS))?.unwrap_or_default())
    }

    pub fn examine(&self, trial: &Trial<'_>) -> Result<SavedAnswer> {
        let said = self.tolerate(self.ask(&trial.memory, trial.prompt, ANSWER_TOKENS))?;
        Ok(SavedAnswer {
            model: self.model.clone(),
            sample: Sample::of(trial),
            repetition: trial.repetition,
            is_recall: trial.is_recall,
            prompt: trial.prompt.to_owned(),
            error: said.clone().err(),
            answer: said.ok(),
        })
    }

    fn tolerate(&self, said: Result<String>) -> Result<Result<String, String>> {
        self.faults.set(if said.is_ok() { 0 } else { self.faults.get() + 1 });
        let said = said.map_err(|fault| fault.to_string());
        if let Err(fault) = &said {
            let is_refusal = fault.contains("answered 4");
            ensure!(
                is_refusal && self.faults.get() < MAX_FAULTS,
                "{fault}; the answers so far are saved"
            );
        }
        Ok(said)
    }

    fn ask(&self, memory: &str, question: &str, tokens: u64) -> Result<String> {
        let key = (memory.to_owned(), question.to_owned());
        if let Some(known) = self.known.borrow().get(&key) {
            return Ok(known.clone());
        }
        let system = match memory.trim() {
            "" => ROLE.to_owned(),
            memory => format!("{ROLE}\n\nFrom earlier in the session:\n{memory}"),
        };
        let allowance =
            Allowance { reply_tokens: Some(tokens), deadline: Instant::now() + TIMEOUT };
        let reply = self.chat.converse(&system, &[ChatTurn::User(question.into())], allowance)?;
        self.known.borrow_mut().insert(key, reply.text.clone());
        Ok(reply.text)
    }
}
