//! What is remembered of one history as it grows. All that matters after a restart is in the journal.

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
    pub outline: MessageIndex,
    pub correction: Correction,
    pub has_archive_failed: Arc<AtomicBool>,
    /// What the last look for undelivered rules was based on.
    pub last_look: Option<RuleCheck>,
    /// Whether it has prompts from before a host's summary.
    pub has_earlier: bool,
    /// Whether this request is the first of a named session's history that began elsewhere: under
    /// another key, or in the session that it was forked from.
    pub is_foreign: bool,
    pub replica: ReplicaState,
    pub erasures: Erasures,
    is_main: bool,
    /// `None` until the journal has been read.
    planned: Option<Vec<(usize, Chain)>>,
    /// The plan that was last in force.
    plan: (Option<Chain>, Arc<Plan>),
}

/// What had been forgotten when a thread was taken up. After any change, it is taken up anew.
#[derive(Clone, Default)]
pub(crate) struct Erasures {
    /// Of the list of what is forgotten.
    pub revision: u64,
    pub texts: Arc<Forgotten>,
    /// Whether its session was. The client still sends all of that, so the thread is cut as usual
    /// but only in memory.
    pub has_session: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RuleCheck {
    /// Hooks deliver the rules, so there is no need to look again.
    Hooked,
    At {
        revision: Option<i64>,
        checkpoint: usize,
        plan_length: usize,
    },
}

/// Real tokens for each estimated one. A reply sets it without taking the thread's lock.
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
    pub fn new(key: Address, erasures: Erasures) -> Self {
        Self {
            key,
            erasures,
            outline: MessageIndex::default(),
            correction: Correction(Arc::new(1.0_f64.to_bits().into())),
            has_archive_failed: Arc::default(),
            last_look: None,
            has_earlier: false,
            is_foreign: false,
            replica: ReplicaState::default(),
            is_main: false,
            planned: None,
            plan: Default::default(),
        }
    }

    /// Drops all that it has in memory, if something was forgotten since it was taken up.
    pub fn follow(&mut self, erasures: Erasures) {
        if erasures.revision != self.erasures.revision {
            *self = Self { correction: self.correction.clone(), ..Self::new(self.key, erasures) };
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.plan.1.bytes()
    }

    /// Whether the history is the start of a longer one. That was built on what went out for this
    /// one, which must therefore go out the same way again.
    pub fn is_replay(&self, request: &Request<Bytes>, shared: usize) -> bool {
        shared == request.length() && shared < self.outline.length()
    }

    /// The plan for the longest start of the history that has one.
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
            let plan = chain
                .map(|chain| journal.with(|journal| journal.plan(self.key, chain)))
                .transpose()?;
            // A `forget` that is under way may not have deleted it yet.
            let plan = plan.flatten().filter(|plan| !plan.quotes(&*self.erasures.texts));
            self.plan = (chain, Arc::new(plan.unwrap_or_default()));
        }
        Ok(Arc::clone(&self.plan.1))
    }

    /// Stores a plan for good. The provider's reply will be bound to it, so this comes first.
    pub fn adopt(
        &mut self,
        request: &Request<Bytes>,
        plan: &Arc<Plan>,
        journal: &SharedStore<Journal>,
    ) -> Result<()> {
        let chain = request.chain(plan.length).unwrap_or_default();
        let Erasures { revision, has_session, .. } = self.erasures;
        if !has_session {
            journal.with(|journal| journal.add_plan(self.key, chain, plan, revision, now()))?;
        }
        self.planned.iter_mut().for_each(|planned| planned.push((plan.length, chain)));
        self.plan = (Some(chain), Arc::clone(plan));
        Ok(())
    }

    /// Keeps a named session's prompts for when its host compacts. The first `shared` messages are
    /// those of the last request. Returns whether the host has just done so.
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
            preamble: if caller.reader.session.is_some() {
                request.preamble
            } else {
                u128::from_be_bytes(self.key.0)
            },
            is_main: request.has_turns() || follows_summary,
        };
        let (has_turned, mut is_sequel) = (shared < self.outline.length(), false);
        self.is_foreign =
            self.outline.length() == 0 && !journal.with(|journal| journal.knows(self.key))?;
        if has_turned || self.outline.length() == 0 {
            is_sequel = journal.with(|journal| journal.join(&record, follows_summary, now()))?;
            self.has_earlier = journal.with(|journal| journal.has_earlier_prompts(self.key))?;
        }
        let start = if is_sequel { 0 } else { shared };
        let Erasures { revision, texts, .. } = &self.erasures;
        let prompts = cut::prompts_in(request, start..request.length(), user_turns, texts);
        if !prompts.is_empty() || has_turned || record.is_main != self.is_main {
            journal
                .with(|journal| journal.set_prompts(&record, start, &prompts, *revision, now()))?;
            (self.is_main, self.replica.has_news) = (record.is_main, true);
        }
        if request.asks_for_summary() {
            journal.with(|journal| journal.mark_summarised(self.key))?;
        }
        self.replica.has_news |= is_sequel || request.asks_for_summary();
        Ok(is_sequel)
    }
}
