//! The cached state of one growing history. All that matters after a restart is in the journal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use bytes::Bytes;
use piton_core::cut::{self, Plan};
use piton_core::wire::{Chain, MessageIndex, Request, UserTurns};
use piton_core::{Address, Forgotten};
use piton_store::{Journal, Result};

use crate::caller::Caller;
use crate::fleet::ReplicaState;
use crate::{SharedStore, now};

pub(crate) struct Thread {
    pub key: Address,
    /// The last request's messages.
    pub message_index: MessageIndex,
    pub correction: Correction,
    pub has_archive_failed: Arc<AtomicBool>,
    /// The state in which the thread was last checked for undelivered rules.
    pub last_rule_check: Option<RuleCheck>,
    /// Whether it has prompts from before a host's summary.
    pub has_earlier_prompts: bool,
    /// Whether this request is the first of a named session's history that began elsewhere: under
    /// another key, or in the session that it was forked from.
    pub began_elsewhere: bool,
    pub replica: ReplicaState,
    pub erasures: ForgottenState,
    is_main: bool,
    /// The status of the error that the last new plan met, if that may have been the provider's own.
    last_failure: Option<u16>,
    /// The length and chain of each history that has a plan. `None` until the journal is read.
    planned: Option<Vec<(usize, Chain)>>,
    /// The plan that was last in force.
    plan: (Option<Chain>, Arc<Plan>),
}

/// What had been forgotten when a thread was loaded. Any change resets the thread.
#[derive(Clone, Default)]
pub(crate) struct ForgottenState {
    /// The revision of the forgotten list.
    pub revision: u64,
    pub texts: Arc<Forgotten>,
    /// True if the thread's session was forgotten. The client still sends its whole history, so the
    /// thread is cut as usual but only in memory.
    pub has_session: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RuleCheck {
    /// Hooks deliver the rules, so there is no need to check again.
    Hooked,
    At {
        revision: Option<i64>,
        checkpoint: usize,
        plan_length: usize,
    },
}

/// The ratio of real to estimated tokens. A reply sets it without taking the thread's lock.
#[derive(Clone)]
pub(crate) struct Correction(Arc<AtomicU64>);

impl Correction {
    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }

    pub fn set(&self, ratio: f64) {
        self.0.store(ratio.to_bits(), Ordering::Relaxed);
    }
}

impl Thread {
    pub fn new(key: Address, erasures: ForgottenState) -> Self {
        Self {
            key,
            erasures,
            message_index: MessageIndex::default(),
            correction: Correction(Arc::new(1.0_f64.to_bits().into())),
            has_archive_failed: Arc::default(),
            last_rule_check: None,
            has_earlier_prompts: false,
            began_elsewhere: false,
            replica: ReplicaState::default(),
            is_main: false,
            last_failure: None,
            planned: None,
            plan: Default::default(),
        }
    }

    /// Drops the cached state, if something was forgotten since the thread was loaded.
    pub fn reset_if_stale(&mut self, erasures: ForgottenState) {
        if erasures.revision != self.erasures.revision {
            *self = Self { correction: self.correction.clone(), ..Self::new(self.key, erasures) };
        }
    }

    /// Notes that a new plan met an error that may be the provider's own. Returns whether the one
    /// before met it too, which makes the plan the likelier cause.
    pub fn fails_again(&mut self, status: u16) -> bool {
        let is_repeat = self.last_failure == Some(status);
        self.last_failure = (!is_repeat).then_some(status);
        is_repeat
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.plan.1.bytes()
    }

    /// Whether the request's history is a prefix of a longer one seen before. The longer one was
    /// built on what was forwarded for this one, which must therefore be forwarded the same way.
    pub fn is_replay(&self, request: &Request<Bytes>, shared: usize) -> bool {
        shared == request.length() && shared < self.message_index.length()
    }

    /// The plan for the longest prefix of the history that has one.
    pub fn plan_for(
        &mut self,
        request: &Request<Bytes>,
        journal: &SharedStore<Journal>,
    ) -> Result<Arc<Plan>> {
        let planned = match &mut self.planned {
            Some(planned) => planned,
            unread => unread.insert(journal.with(|journal| journal.planned(self.key))?),
        };
        let matching =
            planned.iter().filter(|&&(length, chain)| request.chain(length) == Some(chain));
        let chain = matching.max().map(|&(_, chain)| chain);
        if chain != self.plan.0 {
            let plan = match chain {
                Some(chain) => journal.with(|journal| journal.plan(self.key, chain))?,
                None => None,
            };
            // A `forget` that is under way may not have deleted it yet.
            let plan = plan.filter(|plan| !plan.quotes(&*self.erasures.texts));
            self.plan = (chain, Arc::new(plan.unwrap_or_default()));
        }
        Ok(Arc::clone(&self.plan.1))
    }

    /// Stores a plan durably. The provider's reply is bound to it, so the client gets that later.
    pub fn adopt(
        &mut self,
        request: &Request<Bytes>,
        plan: &Arc<Plan>,
        journal: &SharedStore<Journal>,
    ) -> Result<()> {
        let chain = request.chain(plan.length).unwrap_or_default();
        let ForgottenState { revision, has_session, .. } = self.erasures;
        if !has_session {
            journal.with(|journal| journal.add_plan(self.key, chain, plan, revision, now()))?;
        }
        if let Some(planned) = &mut self.planned {
            planned.push((plan.length, chain));
        }
        self.plan = (Some(chain), Arc::clone(plan));
        self.last_failure = None;
        Ok(())
    }

    /// Keeps a named session's prompts for when its host compacts. The first `shared` messages are
    /// those of the last request. Returns true if the host has just compacted.
    pub fn record_prompts(
        &mut self,
        request: &Request<Bytes>,
        caller: &Caller,
        shared: usize,
        user_turns: UserTurns,
        journal: &SharedStore<Journal>,
    ) -> Result<bool> {
        let follows_summary = request.follows_summary();
        if !caller.is_named
            || self.erasures.has_session
            || !(request.is_dialogue() || follows_summary)
        {
            return Ok(false);
        }
        let record = piton_store::ThreadRecord {
            key: self.key,
            session: caller.key,
            // A cache key may serve many conversations, so it takes a summary to link two.
            preamble: if caller.agent_id.session.is_some() {
                request.preamble
            } else {
                u128::from_be_bytes(self.key.0)
            },
            is_main: request.has_turns() || follows_summary,
        };
        let has_diverged = shared < self.message_index.length();
        let mut inherits_prompts = false;
        self.began_elsewhere =
            self.message_index.length() == 0 && !journal.with(|journal| journal.knows(self.key))?;
        if has_diverged || self.message_index.length() == 0 {
            inherits_prompts =
                journal.with(|journal| journal.join(&record, follows_summary, now()))?;
            self.has_earlier_prompts =
                journal.with(|journal| journal.has_earlier_prompts(self.key))?;
        }
        let start = if inherits_prompts { 0 } else { shared };
        let ForgottenState { revision, texts, .. } = &self.erasures;
        let prompts = cut::prompts_in(request, start..request.length(), user_turns, texts);
        if !prompts.is_empty() || has_diverged || record.is_main != self.is_main {
            journal
                .with(|journal| journal.set_prompts(&record, start, &prompts, *revision, now()))?;
            self.is_main = record.is_main;
            self.replica.has_unsent_state = true;
        }
        if request.asks_for_summary() {
            journal.with(|journal| journal.mark_summarised(self.key))?;
        }
        self.replica.has_unsent_state |= inherits_prompts || request.asks_for_summary();
        Ok(inherits_prompts)
    }
}
