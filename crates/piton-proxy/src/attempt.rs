//! One way of sending a request.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use piton_core::Address;
use piton_core::cut::{CutSettings, Delivery, Plan, Planner, UsageRecord};
use piton_core::wire::Request;

use crate::caller::Caller;
use crate::thread::{Correction, RuleCheck, Thread};
use crate::upstream::Purpose;

#[derive(Clone)]
pub(crate) struct Attempt {
    pub request: Arc<Request<Bytes>>,
    pub purpose: Purpose,
    pub caller: Caller,
    /// A hash of the upstream, the dialect and the model.
    pub provider: Address,
    pub plan: Arc<Plan>,
    /// The stored plan for this history. `plan` takes its place only once it is accepted.
    pub in_force: Arc<Plan>,
    /// The user's words in a new digest.
    pub delivery: Option<Arc<Delivery>>,
    /// The state in which `plan` was checked for undelivered rules.
    pub rule_check: Option<RuleCheck>,
    pub thread: Arc<Mutex<Thread>>,
    pub thread_key: Address,
    /// The most tokens to forward.
    pub threshold: usize,
    pub correction: Correction,
    pub usage_record: UsageRecord,
    /// How many steps of [`piton_core::cut::Pressure::LADDER`] have been taken.
    pub rung: usize,
    /// The revision of the forgotten list when the request arrived.
    pub revision: u64,
}

impl Attempt {
    /// True if the body is forwarded as it came.
    pub fn is_whole(&self) -> bool {
        self.plan.is_empty() || self.usage_record.is_shadow
    }

    /// True if the plan has yet to be stored.
    pub fn is_tentative(&self) -> bool {
        !Arc::ptr_eq(&self.plan, &self.in_force)
    }

    pub fn body(&self) -> Bytes {
        if self.is_whole() {
            self.request.body.clone()
        } else {
            self.plan.apply(&self.request).into()
        }
    }

    /// The model's name, fit for a log.
    pub fn model(&self) -> String {
        self.request.model.chars().filter(|c| !c.is_control()).take(100).collect()
    }

    pub fn planner<'a>(&'a self, settings: &'a CutSettings) -> Planner<'a, Bytes> {
        let estimated = (self.threshold as f64 / self.correction.get()) as usize;
        Planner::new(&self.request, settings, estimated)
    }

    pub fn propose(&mut self, plan: Plan, delivery: Option<Delivery>) {
        self.usage_record.is_cut = plan.cuts > self.in_force.cuts;
        self.usage_record.forwarded = plan.size(&self.request);
        if let Some(delivery) = delivery {
            self.delivery = Some(Arc::new(delivery));
        }
        self.plan = Arc::new(plan);
    }

    /// Gives up what was proposed, for a plan that does less.
    pub fn retreat(&mut self, plan: &Plan) {
        (self.delivery, self.rule_check, self.rung) = (None, None, 0);
        self.propose(plan.after_refusal(&self.request, &self.in_force), None);
    }
}
