//! Calls the language model, within the budget.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use piton_model::{Allowance, Chat, ChatReply, ChatTurn, ChatUsage};

use super::budget::Budget;
use super::{Error, Limit, Limits, Spent, prompts};
use crate::SubModel;

/// The cap on a reply, until the model shows that it needs room to think.
const REPLY_TOKENS: u64 = 4096;
/// Ends the text of a turn that reached the cap.
pub(super) const CUT_OFF: &str = "\n[cut off]";
/// Reserved for the last call: what its prompt may grow by in one turn, and its reply.
const NEXT_TURN: ChatUsage = ChatUsage { input: 2000, output: 1000 };

#[derive(Clone, Copy, PartialEq)]
enum Caller {
    Root,
    Script,
}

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
        let spare = self.last_call_after(system, turns);
        let reply = self.call(Caller::Root, system, turns, spare, self.budget.working_deadline());
        reply.map(|reply| self.finish_turn(reply))
    }

    /// Calls the model with all of the remaining budget.
    pub fn last_turn(&self, system: &str, turns: &[ChatTurn]) -> Result<String, Error> {
        let spare = ChatUsage::default();
        let reply = self.call(Caller::Root, system, turns, spare, self.budget.deadline());
        reply.map(|reply| self.finish_turn(reply))
    }

    /// The model for a script that was written in reply to `turns`.
    pub fn for_script(&self, system: &str, turns: &[ChatTurn]) -> impl SubModel + use<'_, 'a> {
        SubCalls { model: self, spare: self.last_call_after(system, turns) }
    }

    /// Calls the model, and again with a higher cap for as long as thinking uses the reply up.
    fn call(
        &self,
        caller: Caller,
        system: &str,
        turns: &[ChatTurn],
        spare: ChatUsage,
        deadline: Instant,
    ) -> Result<ChatReply, Error> {
        let input = prompt_tokens(system, turns);
        loop {
            if Instant::now() >= deadline {
                return Err(Error::Limit(Limit::Time));
            }
            let wanted = ChatUsage { input, output: self.chat.cap_for(REPLY_TOKENS) };
            let reserved = self.budget.reserve(wanted, spare).map_err(Error::Limit)?;
            let reply = self.spend(reserved, system, turns, deadline)?;
            // A script or an answer is never this long, so it may be thinking that has no opening
            // tag. That is worth one more try.
            let may_be_thinking =
                reply.is_cut && caller == Caller::Root && wanted.output == REPLY_TOKENS;
            let wants_more = reply.is_cut_by_thinking() || may_be_thinking;
            if !wants_more || reserved != wanted || !self.chat.raise_cap(wanted.output) {
                return Ok(reply);
            }
        }
    }

    /// Makes one call, and settles what was reserved for it.
    fn spend(
        &self,
        reserved: ChatUsage,
        system: &str,
        turns: &[ChatTurn],
        deadline: Instant,
    ) -> Result<ChatReply, Error> {
        let allowance = Allowance { reply_tokens: Some(reserved.output), deadline };
        let reply = self.chat.converse_once(system, turns, allowance);
        let used = match &reply {
            Ok(ChatReply { usage: Some(usage), .. }) => *usage,
            Ok(reply) if reply.is_cut => reserved,
            Ok(reply) => ChatUsage { output: tokens(&reply.text), ..reserved },
            // The server may have read the prompt all the same.
            Err(_) => ChatUsage { output: 0, ..reserved },
        };
        self.budget.settle(reserved, used);
        match reply {
            Ok(reply) => Ok(ChatReply { text: reply.text.trim().into(), ..reply }),
            Err(_) if Instant::now() >= deadline => Err(Error::Limit(Limit::Time)),
            Err(error) => Err(error.into()),
        }
    }

    /// What to keep for the last call. A model that thinks gets a quarter of its raised cap.
    fn last_call_after(&self, system: &str, turns: &[ChatTurn]) -> ChatUsage {
        ChatUsage {
            input: prompt_tokens(system, turns) + NEXT_TURN.input,
            output: NEXT_TURN.output.max(self.chat.cap_for(0) / 4),
        }
    }

    fn finish_turn(&self, ChatReply { text, is_cut, .. }: ChatReply) -> String {
        self.report(Budget::count_turn);
        if is_cut && !text.is_empty() { text + CUT_OFF } else { text }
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
        match self.model.call(Caller::Script, prompts::SUB_MODEL, &turns, self.spare, deadline) {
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

fn prompt_tokens(system: &str, turns: &[ChatTurn]) -> u64 {
    let texts = turns.iter().map(|(ChatTurn::User(text) | ChatTurn::Assistant(text))| tokens(text));
    tokens(system) + texts.sum::<u64>()
}

fn tokens(text: &str) -> u64 {
    piton_core::wire::estimate(text.as_bytes()) as u64
}
