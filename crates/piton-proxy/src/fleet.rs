//! Keeps a thread in sync with other replicas. Their plans also go into the local journal, so a
//! disconnected replica continues alone, and updates the others at its next request.

use std::sync::Arc;

use bytes::Bytes;
use piton_core::Address;
use piton_core::cut::Plan;
use piton_core::wire::{Chain, Request};
use piton_store::{Fleet, Handover, Journal, Result, SharedPlan};

use crate::SharedStore;
use crate::caller::Caller;
use crate::thread::Thread;

/// What a thread last saw in the shared database.
#[derive(Default)]
pub(crate) struct ReplicaState {
    /// The chain and the address of the last plan seen.
    plan: Option<(Chain, Address)>,
    state: Option<Address>,
    /// True if the journal has prompts of the session that the shared database lacks.
    pub has_unsent_state: bool,
}

/// Syncs one request's thread with the shared database.
pub(crate) struct ReplicaSync<'a> {
    pub fleet: &'a dyn Fleet,
    pub journal: &'a SharedStore<Journal>,
    pub request: &'a Request<Bytes>,
    pub caller: &'a Caller,
}

impl ReplicaSync<'_> {
    /// Adopts the state and the plan that other replicas have for this history.
    pub fn catch_up(&self, thread: &mut Thread) -> Result<()> {
        let Some(Handover { plans, state }) =
            self.fleet.handover(thread.key, self.caller.key, thread.replica.state)
        else {
            return Ok(());
        };
        if let Some(state) = state {
            self.journal.with(|journal| {
                journal.merge_session(self.caller.key, &self.session_name(), &state)
            })?;
            thread.has_earlier_prompts =
                self.journal.with(|journal| journal.has_earlier_prompts(thread.key))?;
            thread.replica.state = Some(Address::of(&state));
        }
        let own = thread.plan_for(self.request, self.journal)?;
        let matching = plans
            .into_iter()
            .filter(|&(length, chain, _)| self.request.chain(length) == Some(chain));
        match matching.max() {
            Some((length, chain, address)) if length >= own.length => {
                if thread.replica.plan != Some((chain, address))
                    && let Some(json) = self.fleet.plan(thread.key, chain)
                {
                    self.adopt_remote_plan(thread, chain, &json)?;
                }
                Ok(())
            }
            // A plan that the shared database once had and now lacks was erased. Any other was made
            // while disconnected, and is published now.
            _ if own.length == 0
                || thread.replica.plan.map(|it| it.0) == self.request.chain(own.length) =>
            {
                Ok(())
            }
            _ => self.offer(thread, &own),
        }
    }

    /// Publishes a plan that the thread has adopted. If another replica was first, the thread
    /// adopts that replica's plan instead.
    pub fn offer(&self, thread: &mut Thread, plan: &Plan) -> Result<()> {
        let chain = self.request.chain(plan.length).unwrap_or_default();
        let json = serde_json::to_string(plan).map_err(std::io::Error::from)?;
        let replaces =
            thread.replica.plan.filter(|&(own, _)| own == chain).map(|(_, address)| address);
        let shared = SharedPlan {
            thread: thread.key,
            session: &self.session_name(),
            length: plan.length,
            chain,
            json: &json,
            replaces,
        };
        match self.fleet.offer_plan(&shared) {
            Some(winner) if winner != json => {
                return self.adopt_remote_plan(thread, chain, &winner);
            }
            Some(_) => thread.replica.plan = Some((chain, Address::of(&json))),
            None => {}
        }
        Ok(())
    }

    /// Publishes the session's state, if the thread has recorded new prompts.
    pub fn publish_state(&self, thread: &mut Thread) -> Result<()> {
        if thread.replica.has_unsent_state && self.fleet.is_connected() {
            let state = self.journal.with(|journal| journal.session_state(self.caller.key))?;
            if self.fleet.offer_state(self.caller.key, &self.session_name(), &state).is_some() {
                thread.replica.state = Some(Address::of(&state));
                thread.replica.has_unsent_state = false;
            }
        }
        Ok(())
    }

    fn adopt_remote_plan(&self, thread: &mut Thread, chain: Chain, json: &str) -> Result<()> {
        thread.replica.plan = Some((chain, Address::of(json)));
        let Ok(plan) = serde_json::from_str::<Plan>(json) else { return Ok(()) };
        if plan.quotes(&*thread.erasures.texts) || self.request.chain(plan.length) != Some(chain) {
            return Ok(());
        }
        self.journal.with(|journal| journal.name_thread(thread.key, &self.session_name()))?;
        thread.adopt(self.request, &Arc::new(plan), self.journal)
    }

    fn session_name(&self) -> String {
        piton_core::Masked::exactly(&self.caller.agent_id.name_for(self.request))
    }
}
