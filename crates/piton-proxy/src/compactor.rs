//! Turns a received request body into the body to forward. Everything here blocks.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::http::request::Parts;
use bytes::Bytes;
use parking_lot::Mutex;
use piton_core::Address;
use piton_core::cut::{self, CutContext, CutSettings, Plan, Pressure, Shape, UsageRecord};
use piton_core::wire::{Dialect, MessageIndex, Request};
use piton_store::{ForgottenList, Journal, Result};

use crate::archive_writer::{ArchiveJob, ArchiveWriter};
use crate::attempt::Attempt;
use crate::caller::{self, Caller};
use crate::fleet::ReplicaSync;
use crate::login::Owner;
use crate::lru::LruCache;
use crate::thread::{ForgottenState, RuleCheck, Thread};
use crate::upstream::{self, Purpose};
use crate::{Backend, LogLevel, ProxyConfig, SharedStore, window};

pub(crate) struct Compactor {
    config: Arc<ProxyConfig>,
    backend: Arc<dyn Backend>,
    journal: Arc<SharedStore<Journal>>,
    forgotten: ForgottenList,
    pub archive_writer: ArchiveWriter,
    /// Kept apart from threads, since a body may name its session only after its messages.
    message_indexes: Mutex<LruCache<MessageIndex>>,
    threads: Mutex<LruCache<Arc<Mutex<Thread>>>>,
}

impl Compactor {
    pub fn new(config: Arc<ProxyConfig>, backend: Arc<dyn Backend>) -> Self {
        let journal = Arc::new(SharedStore::new(&config.data_dir, Journal::open));
        let entries = config.store_max_entries;
        let bytes = config.store_max_bytes / 2;
        Self {
            archive_writer: ArchiveWriter::start(
                &config,
                Arc::clone(&journal),
                Arc::clone(&backend),
            ),
            forgotten: ForgottenList::in_folder(&config.data_dir),
            message_indexes: Mutex::new(LruCache::new(entries, bytes)),
            threads: Mutex::new(LruCache::new(entries, bytes)),
            config,
            backend,
            journal,
        }
    }

    /// Opens the journal ahead of the first request.
    pub fn check_store(&self) -> Result<()> {
        self.journal.with(|_| Ok(()))
    }

    /// How many histories are in memory, and about how many bytes they take.
    pub fn memory_use(&self) -> (usize, usize) {
        let message_indexes = self.message_indexes.lock().bytes();
        let threads = self.threads.lock();
        (threads.len(), threads.bytes() + message_indexes)
    }

    /// Plans a request. `None` if the body does not hold a whole history.
    pub fn prepare(
        &self,
        parts: &Parts,
        body: Bytes,
        dialect: Dialect,
        purpose: Purpose,
    ) -> Result<Option<Attempt>> {
        let caller_key = caller::key_of(&self.config, parts, dialect, None);
        let Some(mut request) = Request::read(body, dialect, |head| {
            // A history whose head has changed, as in a fork, still has the other messages.
            let indexes = self.message_indexes.lock();
            indexes.get(caller::thread_key(caller_key, head)).or_else(|| indexes.get(caller_key))
        }) else {
            return Ok(None);
        };
        if let Some(model) = upstream::model_in(parts) {
            request.model = model;
        }
        let caller = self.caller(caller_key, parts, &request)?;
        let thread_key = caller::thread_key(caller.key, request.head_chain());
        let shared_thread = self.thread(thread_key, &request, &caller)?;
        let mut thread = shared_thread.lock();

        if let Some(replica_sync) = self.replica_sync(&thread, &request, &caller) {
            replica_sync.catch_up(&mut thread)?;
        }
        let plan = thread.plan_for(&request, &self.journal)?;
        let shared = request.shared_with(&thread.message_index);
        let usage_record = UsageRecord {
            received: Plan::default().size(&request),
            forwarded: plan.size(&request),
            new: request.tokens_from(shared),
            is_shadow: self.config.shadow,
            rereads: if self.config.shadow { 0 } else { cut::rereads(&request, &plan, shared) },
            ..UsageRecord::default()
        };
        let upstream = upstream::choose(&self.config, parts).to_string();
        let provider = [&upstream, dialect.name(), &request.model].map(str::as_bytes);
        let unchanged = Attempt {
            provider: Address::derived("piton provider", &provider),
            threshold: window::threshold_for(&self.config, parts, &request),
            request: Arc::new(request),
            correction: thread.correction.clone(),
            thread: Arc::clone(&shared_thread),
            in_force: Arc::clone(&plan),
            rung: 0,
            revision: thread.erasures.revision,
            delivery: None,
            rule_check: None,
            purpose,
            caller,
            plan,
            thread_key,
            usage_record,
        };
        let mut attempt = unchanged.clone();
        if let Err(fault) = self.advance(&mut attempt, &mut thread, shared) {
            // The plan in force must go on, as the model's thinking is bound to it.
            self.backend.log(LogLevel::Warning, &format!("no new cut was made: {fault}"));
            attempt = unchanged;
        } else if purpose != Purpose::Count {
            self.archive(&attempt, &thread, shared);
            if !thread.is_replay(&attempt.request, shared) || attempt.request.follows_summary() {
                thread.message_index = attempt.request.outline();
            }
            let index_key = caller::thread_key(caller_key, attempt.request.head_chain());
            let (index, bytes) = (&thread.message_index, thread.message_index.bytes());
            self.message_indexes.lock().put(index_key, index.clone(), bytes);
            self.message_indexes.lock().put(caller_key, index.clone(), bytes);
            self.threads.lock().put(thread_key, Arc::clone(&shared_thread), thread.bytes());
        }
        Ok(Some(attempt))
    }

    pub fn settings(&self) -> &CutSettings {
        &self.config.cut
    }

    /// Whether strict mode must refuse the attempt.
    pub fn is_over_budget(&self, attempt: &Attempt) -> bool {
        self.config.strict
            && !self.config.shadow
            && attempt.purpose == Purpose::Answer
            && attempt.planner(self.settings()).is_over(&attempt.plan)
    }

    /// Stores what is to last of an attempt that the provider has accepted. `is_retry` is true if
    /// it is not the one from [`Compactor::prepare`].
    pub fn accept(&self, attempt: &Attempt, is_retry: bool) -> Result<()> {
        let Attempt { request, caller, thread_key, .. } = attempt;
        let mut thread = attempt.thread.lock();
        if attempt.is_tentative() && attempt.revision == thread.erasures.revision {
            self.commit(attempt, &mut thread)?;
        }
        if is_retry {
            self.archive(attempt, &thread, request.length());
        }
        let Some(login) = caller.login else { return Ok(()) };
        self.journal.with(|journal| login.record(*thread_key, caller.key, request, journal))
    }

    /// Has later plans for the attempt's provider start in its shape. Returns the shape that they
    /// started in until now.
    pub fn remember_shape(&self, attempt: &Attempt) -> Result<Shape> {
        let before = self.shape_for(attempt)?;
        self.journal.with(|journal| journal.set_shape(attempt.provider, attempt.plan.shape))?;
        Ok(before)
    }

    fn shape_for(&self, attempt: &Attempt) -> Result<Shape> {
        let known = self.journal.with(|journal| journal.shape_for(attempt.provider))?;
        Ok(known.unwrap_or_else(|| Shape::usual(attempt.request.dialect)))
    }

    /// The attempt's plan in the shape that its provider takes, for a cut to start from.
    pub fn shaped(&self, attempt: &Attempt) -> Result<Plan> {
        let (mut plan, shape) = (Plan::clone(&attempt.plan), self.shape_for(attempt)?);
        if plan.is_empty() {
            plan.shape = shape;
        }
        Ok(if plan.shape == shape { plan } else { plan.in_shape(&attempt.request, shape) })
    }

    fn caller(&self, key: Address, parts: &Parts, request: &Request<Bytes>) -> Result<Caller> {
        let mut caller = Caller::new(&self.config, key, parts, request);
        let Some(login) = caller.login else { return Ok(caller) };
        match self.journal.with(|journal| login.owner(caller.key, request, journal))? {
            Owner::Own => {}
            Owner::Earlier(session) => caller.key = session,
            Owner::Unproven => self.backend.log(
                LogLevel::Warning,
                "a session came back with both a summary and a new token, so it did not get the \
                 words from before the summary; with `piton init`, hooks keep those",
            ),
        }
        Ok(caller)
    }

    /// Finds or creates the thread with this key. Its cached state is reset after a `forget`, since
    /// its plan may quote what was forgotten.
    fn thread(
        &self,
        key: Address,
        request: &Request<Bytes>,
        caller: &Caller,
    ) -> Result<Arc<Mutex<Thread>>> {
        let revision = self.forgotten.revision()?;
        let mut erasures = ForgottenState::default();
        if revision > 0 {
            erasures = ForgottenState {
                revision,
                texts: self.forgotten.texts(Some(&self.backend.project(&caller.agent_id)))?,
                has_session: self
                    .forgotten
                    .session_until(&caller.agent_id.name_for(request))?
                    .is_some(),
            };
        }
        let thread = {
            let mut threads = self.threads.lock();
            threads.get(key).unwrap_or_else(|| {
                let thread = Arc::new(Mutex::new(Thread::new(key, erasures.clone())));
                threads.put(key, Arc::clone(&thread), size_of::<Thread>());
                thread
            })
        };
        thread.lock().reset_if_stale(erasures);
        Ok(thread)
    }

    fn replica_sync<'a>(
        &'a self,
        thread: &Thread,
        request: &'a Request<Bytes>,
        caller: &'a Caller,
    ) -> Option<ReplicaSync<'a>> {
        let fleet = self.backend.fleet()?;
        if self.config.shadow {
            return None;
        }
        let ForgottenState { revision, has_session, .. } = thread.erasures;
        if has_session || self.forgotten.revision().ok()? != revision {
            return None;
        }
        if !fleet.serves(&self.backend.project(&caller.agent_id)) {
            return None;
        }
        Some(ReplicaSync { fleet, journal: &self.journal, request, caller })
    }

    /// Cuts the history or adds a note to it, if either is due.
    fn advance(&self, attempt: &mut Attempt, thread: &mut Thread, shared: usize) -> Result<()> {
        let purpose = attempt.purpose;
        let request = Arc::clone(&attempt.request);
        let mut inherits_prompts = false;
        if purpose != Purpose::Count
            && (!thread.is_replay(&request, shared) || request.follows_summary())
        {
            let user_turns = self.config.cut.user_turns;
            inherits_prompts = thread
                .record_prompts(&request, &attempt.caller, shared, user_turns, &self.journal)?;
            if let Some(replica_sync) = self.replica_sync(thread, &request, &attempt.caller) {
                replica_sync.publish_state(thread)?;
            }
        }
        if purpose == Purpose::Compact || (thread.is_replay(&request, shared) && !inherits_prompts)
        {
            return Ok(());
        }

        let settings = self.settings();
        if inherits_prompts {
            thread.last_rule_check = None;
        }
        let is_resting = attempt.plan.is_resting(&request);
        if (!is_resting && attempt.planner(settings).is_due(&attempt.plan))
            || self.is_over_budget(attempt)
        {
            let (memory, mut plan) = (self.memory(attempt, thread)?, self.shaped(attempt)?);
            if let Some((cut, delivery)) =
                attempt.planner(settings).cut(&plan, &memory, Pressure::Usual)
            {
                plan = cut.clone();
                attempt.propose(cut, delivery);
            }
            while self.is_over_budget(attempt) && self.escalate(attempt, &plan, settings, &memory) {
                plan = Plan::clone(&attempt.plan);
            }
        }
        if attempt.delivery.is_none()
            && !is_resting
            && attempt.planner(settings).takes_note()
            && !request.asks_for_summary()
        {
            attempt.rule_check = self.add_note(attempt, thread)?;
        }
        if purpose == Purpose::Answer && !attempt.is_tentative() {
            thread.last_rule_check = attempt.rule_check.or(thread.last_rule_check);
        }
        Ok(())
    }

    /// Delivers rules that were saved meanwhile, or that a summary has replaced. Returns the state
    /// that was checked, so that the check is not repeated until that changes.
    fn add_note(&self, attempt: &mut Attempt, thread: &Thread) -> Result<Option<RuleCheck>> {
        let checkpoint = attempt.request.checkpoint();
        let is_agent = attempt.planner(self.settings()).is_agent();
        if thread.last_rule_check == Some(RuleCheck::Hooked)
            || !(is_agent || thread.has_earlier_prompts || checkpoint > 0)
        {
            return Ok(None);
        }
        let revision = self.backend.revision().ok();
        let rule_check =
            |plan: &Plan| Some(RuleCheck::At { revision, checkpoint, plan_length: plan.length });
        if thread.last_rule_check == rule_check(&attempt.plan) {
            return Ok(None);
        }
        if self.backend.is_hooked(&attempt.caller.agent_id).unwrap_or(false) {
            return Ok(Some(RuleCheck::Hooked));
        }
        let memory = self.memory(attempt, thread)?;
        let has_any = thread.has_earlier_prompts
            || checkpoint > 0
            || !attempt.plan.is_empty()
            || memory.material.groups.iter().any(|group| !group.entries.is_empty());
        if has_any {
            // A note must not change the shape of what was sent before it.
            let old = if attempt.plan.is_empty() {
                self.shaped(attempt)?
            } else {
                Plan::clone(&attempt.plan)
            };
            let planner = attempt.planner(self.settings());
            if let Some(plan) = planner.note(&old, &memory, thread.began_elsewhere) {
                attempt.propose(plan, None);
            }
        }
        Ok(rule_check(&attempt.plan))
    }

    /// Cuts `plan` under more and more pressure, until the request gets smaller. Returns whether it
    /// did.
    pub fn escalate(
        &self,
        attempt: &mut Attempt,
        plan: &Plan,
        settings: &CutSettings,
        memory: &CutContext,
    ) -> bool {
        while let Some(&pressure) = Pressure::LADDER.get(attempt.rung) {
            attempt.rung += 1;
            if let Some((plan, delivery)) = attempt.planner(settings).cut(plan, memory, pressure) {
                attempt.propose(plan, delivery);
                return true;
            }
        }
        false
    }

    pub fn memory(&self, attempt: &Attempt, thread: &Thread) -> Result<CutContext> {
        let mut memory = CutContext::default();
        if attempt.planner(self.settings()).is_agent() {
            // Rules said in this conversation are in its history, so a cut still keeps those.
            match self.backend.memory(&attempt.caller.agent_id) {
                Ok(known) => memory = known,
                Err(fault) => self
                    .backend
                    .log(LogLevel::Warning, &format!("saved rules were not delivered: {fault}")),
            }
        }
        memory.forgotten = Arc::clone(&thread.erasures.texts);
        if thread.has_earlier_prompts {
            memory.earlier = self.journal.with(|journal| journal.earlier_prompts(thread.key))?;
        }
        Ok(memory)
    }

    fn commit(&self, attempt: &Attempt, thread: &mut Thread) -> Result<()> {
        thread.adopt(&attempt.request, &attempt.plan, &self.journal)?;
        thread.last_rule_check = attempt.rule_check.or(thread.last_rule_check);
        if let Some(replica_sync) = self.replica_sync(thread, &attempt.request, &attempt.caller) {
            replica_sync.offer(thread, &attempt.plan)?;
        }
        if let Some(delivery) = &attempt.delivery
            && !self.config.shadow
            && let Err(fault) = self.backend.delivered(&attempt.caller.agent_id, delivery)
        {
            self.backend.log(LogLevel::Warning, &format!("hooks were not told of a cut: {fault}"));
        }
        if attempt.plan.missing > 0 {
            let missing = attempt.plan.missing;
            self.backend.log(LogLevel::Warning, &format!("{missing} rules did not fit in the digest; raise --threshold, or drop some rules"));
        }
        Ok(())
    }

    /// Archives the messages from `start` on, and the index that a new digest refers to.
    fn archive(&self, attempt: &Attempt, thread: &Thread, start: usize) {
        let start =
            if thread.has_archive_failed.swap(false, Ordering::Relaxed) { 0 } else { start };
        let plan = if attempt.usage_record.is_cut || start == 0 {
            Some(Arc::clone(&attempt.plan))
        } else {
            None
        };
        if !self.config.shadow && (plan.is_some() || start < attempt.request.length()) {
            let request = Arc::clone(&attempt.request);
            let has_failed = Arc::clone(&thread.has_archive_failed);
            self.archive_writer.enqueue(ArchiveJob {
                request,
                start,
                plan,
                has_failed,
                forgotten: Arc::clone(&thread.erasures.texts),
                agent_id: attempt.caller.agent_id.clone(),
                thread: thread.key,
            });
        }
    }
}
