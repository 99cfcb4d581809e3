//! Keeps a thread in step with other replicas. Whatever they decide goes into the journal too, so a
//! replica that is cut off goes on alone, and catches the others up at its next request.

use std::sync::Arc;

use bytes::Bytes;
use piton_core::Address;
use piton_core::cut::Plan;
use piton_core::wire::{Chain, Request};
use piton_store::{Fleet, Handover, Journal, Result, SharedPlan};

use crate::SharedStore;
use crate::caller::Caller;
use crate::thread::Thread;

/// What a thread knows of the common store.
#[derive(Default)]
pub(crate) struct ReplicaState {
    /// The last plan that was seen there, by its chain and address.
    plan: Option<(Chain, Address)>,
    state: Option<Address>,
    /// Whether the journal has prompts of the session that the store lacks.
    pub has_news: bool,
}

/// One request's dealings with the fleet.
pub(crate) struct ReplicaSync<'a> {
    pub fleet: &'a dyn Fleet,
    pub journal: &'a SharedStore<Journal>,
    pub request: &'a Request<Bytes>,
    pub caller: &'a Caller,
}

impl ReplicaSync<'_> {
    /// Takes over what other replicas have decided for this history.
    pub fn catch_up(&self, thread: &mut Thread) -> Result<()> {
        let Some(Handover { plans, state }) =
            self.fleet.handover(thread.key, self.caller.key, thread.replica.state)
        else {
            return Ok(());
        };
        if let Some(state) = state {
            self.journal
                .with(|journal| journal.merge_session(self.caller.key, &self.name(), &state))?;
            thread.has_earlier =
                self.journal.with(|journal| journal.has_earlier_prompts(thread.key))?;
            thread.replica.state = Some(Address::of(&state));
        }
        let own = thread.plan_for(self.request, self.journal)?;
        let matching = plans
            .into_iter()
            .filter(|&(length, chain, _)| self.request.chain(length) == Some(chain));
        match matching.max() {
            Some((length, chain, address)) if length >= own.length => {
                if thread.replica.plan != Some((chain, address)) {
                    self.fleet
                        .plan(thread.key, chain)
                        .map_or(Ok(()), |json| self.take(thread, chain, &json))?;
                }
                Ok(())
            }
            // The store lost a plan that it had, so that was erased. Any other was made while cut off.
            _ if own.length == 0
                || thread.replica.plan.map(|it| it.0) == self.request.chain(own.length) =>
            {
                Ok(())
            }
            _ => self.offer(thread, &own),
        }
    }

    /// Offers a plan that the thread has adopted. It adopts another if that was first.
    pub fn offer(&self, thread: &mut Thread, plan: &Plan) -> Result<()> {
        let chain = self.request.chain(plan.length).unwrap_or_default();
        let json = serde_json::to_string(plan).map_err(std::io::Error::from)?;
        let replaces =
            thread.replica.plan.filter(|&(own, _)| own == chain).map(|(_, address)| address);
        let shared = SharedPlan {
            thread: thread.key,
            session: &self.name(),
            length: plan.length,
            chain,
            json: &json,
            replaces,
        };
        match self.fleet.offer_plan(&shared) {
            Some(standing) if standing != json => return self.take(thread, chain, &standing),
            Some(_) => thread.replica.plan = Some((chain, Address::of(&json))),
            None => {}
        }
        Ok(())
    }

    /// Shares the prompts that the thread has just heard.
    pub fn tell(&self, thread: &mut Thread) -> Result<()> {
        if thread.replica.has_news && self.fleet.is_connected() {
            let state = self.journal.with(|journal| journal.session_state(self.caller.key))?;
            if self.fleet.offer_state(self.caller.key, &self.name(), &state).is_some() {
                (thread.replica.state, thread.replica.has_news) =
                    (Some(Address::of(&state)), false);
            }
        }
        Ok(())
    }

    fn take(&self, thread: &mut Thread, chain: Chain, json: &str) -> Result<()> {
        thread.replica.plan = Some((chain, Address::of(json)));
        let plan = serde_json::from_str::<Plan>(json).ok();
        let plan = plan.filter(|plan| !plan.quotes(&*thread.erasures.texts));
        let Some(plan) = plan.filter(|plan| self.request.chain(plan.length) == Some(chain)) else {
            return Ok(());
        };
        self.journal.with(|journal| journal.name_thread(thread.key, &self.name()))?;
        thread.adopt(self.request, &Arc::new(plan), self.journal)
    }

    fn name(&self) -> String {
        piton_core::Masked::exactly(&self.caller.reader.name_for(self.request))
    }
}
