//! Calls the language model, within the budget.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use piton_model::{Allowance, Chat, ChatReply, ChatTurn, ChatUsage};

use super::budget::Budget;
use super::{Error, Limit, Limits, Spent, prompts};
use crate::SubModel;

const MAX_REPLY_TOKENS: u64 = 4096;
/// Reserved for the last call: what its prompt may grow by in one turn, and its reply.
const NEXT_TURN: ChatUsage = ChatUsage { input: 2000, output: 1000 };

pub(super) struct BudgetedModel<'a> {
    chat: &'a Chat,
    pub budget: Budget,
    progress: &'a (dyn Fn(Spent) + Sync),
}

impl<'a> BudgetedModel<'a> {
    pub fn new(chat: &'a Chat, limits: Limits, progress: &'a (dyn Fn(Spent) + Sync)) -> Self {
        Self { chat, budget: Budget::new(limits), progress }
    }

    /// Calls the model, leaving enough of the budget for a last call.
    pub fn turn(&self, system: &str, turns: &[ChatTurn]) -> Result<String, Error> {
        let spare = last_call_after(system, turns);
        let reply = self.call(system, turns, spare, self.budget.working_deadline());
        reply.map(|reply| self.finish_turn(reply))
    }

    /// Calls the model with all of the remaining budget.
    pub fn last_turn(&self, system: &str, turns: &[ChatTurn]) -> Result<String, Error> {
        let reply = self.call(system, turns, ChatUsage::default(), self.budget.deadline());
        reply.map(|reply| self.finish_turn(reply))
    }

    /// The model for a script that was written in reply to `turns`.
    pub fn for_script(&self, system: &str, turns: &[ChatTurn]) -> impl SubModel + use<'_, 'a> {
        SubCalls { model: self, spare: last_call_after(system, turns) }
    }

    fn call(
        &self,
        system: &str,
        turns: &[ChatTurn],
        spare: ChatUsage,
        deadline: Instant,
    ) -> Result<ChatReply, Error> {
        if Instant::now() >= deadline {
            return Err(Error::Limit(Limit::Time));
        }
        let wanted = ChatUsage { input: prompt_tokens(system, turns), output: MAX_REPLY_TOKENS };
        let reserved = self.budget.reserve(wanted, spare).map_err(Error::Limit)?;
        let allowance = Allowance { reply_tokens: Some(reserved.output), deadline };
        let reply = self.chat.converse(system, turns, allowance);
        let used = match &reply {
            Ok(reply) => reply.usage.unwrap_or(ChatUsage { output: tokens(&reply.text), ..wanted }),
            // The server may have read the prompt all the same.
            Err(_) => ChatUsage { output: 0, ..wanted },
        };
        self.budget.settle(reserved, used);
        match reply {
            Ok(reply) => Ok(ChatReply { text: reply.text.trim().into(), ..reply }),
            Err(_) if Instant::now() >= deadline => Err(Error::Limit(Limit::Time)),
            Err(error) => Err(error.into()),
        }
    }

    fn finish_turn(&self, ChatReply { text, is_cut, .. }: ChatReply) -> String {
        self.report(Budget::count_turn);
        if is_cut && !text.is_empty() { text + "\n[cut off]" } else { text }
    }

    fn report(&self, count: fn(&Budget)) {
        count(&self.budget);
        (self.progress)(self.budget.spent());
    }
}

struct SubCalls<'a> {
    model: &'a BudgetedModel<'a>,
    spare: ChatUsage,
}

impl SubCalls<'_> {
    fn complete_one(&self, prompt: &str) -> Result<String, String> {
        let turns = [ChatTurn::User(prompt.into())];
        let deadline = self.model.budget.working_deadline();
        match self.model.call(prompts::SUB_MODEL, &turns, self.spare, deadline) {
            Ok(reply) => {
                self.model.report(Budget::count_sub_call);
                if reply.is_cut {
                    return Err("a reply was cut off; ask for less in each prompt".into());
                }
                Ok(reply.text)
            }
            Err(Error::Limit(limit)) => Err(format!("{limit}; send less, or answer now")),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl SubModel for SubCalls<'_> {
    /// One failure fails the whole batch: a gap in the replies would make a count silently wrong.
    fn complete(&self, prompts: &[String]) -> Result<Vec<String>, String> {
        let replies = vec![OnceLock::new(); prompts.len()];
        let next = AtomicUsize::new(0);
        let failure = OnceLock::new();
        let work = || {
            while failure.get().is_none() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(prompt) = prompts.get(index) else { break };
                _ = match self.complete_one(prompt) {
                    Ok(reply) => replies[index].set(reply),
                    Err(error) => failure.set(error),
                };
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.model.budget.limits.concurrency.min(prompts.len()) {
                scope.spawn(work);
            }
            work();
        });
        let replies = replies.into_iter().filter_map(OnceLock::into_inner).collect();
        failure.into_inner().map_or(Ok(replies), Err)
    }
}

fn last_call_after(system: &str, turns: &[ChatTurn]) -> ChatUsage {
    ChatUsage { input: prompt_tokens(system, turns) + NEXT_TURN.input, ..NEXT_TURN }
}

fn prompt_tokens(system: &str, turns: &[ChatTurn]) -> u64 {
    let texts = turns.iter().map(|(ChatTurn::User(text) | ChatTurn::Assistant(text))| tokens(text));
    tokens(system) + texts.sum::<u64>()
}

fn tokens(text: &str) -> u64 {
    piton_core::wire::estimate(text.as_bytes()) as u64
}
