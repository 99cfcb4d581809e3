//! One event for each request, for the log and for whoever watches.

use std::collections::VecDeque;
use std::fmt;

use parking_lot::Mutex;
use piton_core::Address;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;

use crate::attempt::Attempt;
use crate::now;

const MAX_PAST_EVENTS: usize = 1024;

/// What was done with a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// The history was forwarded unchanged.
    #[default]
    Pass,
    /// An earlier plan was applied, or rules were added.
    Match,
    /// A cut was made.
    Compact,
}

/// The fields up to `fp` are those of CliffCompaction. `docs/proxy-http.md` describes them all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProxyEvent {
    pub seq: u64,
    pub t: f64,
    pub kind: EventKind,
    pub sid: String,
    pub aux: bool,
    pub model: String,
    pub dialect: String,
    pub cut: usize,
    pub total: usize,
    pub out_msgs: usize,
    pub est_in: usize,
    pub est_out: usize,
    pub steps: usize,
    pub rung: usize,
    pub fp: String,
    /// The session's [`ProxyEvent::alias_of`].
    pub session: Option<String>,
    pub cuts: u32,
    pub pinned: usize,
    pub missing: usize,
    pub threshold: usize,
}

impl ProxyEvent {
    /// What events call a session. Its own id stays private, as it may say who the user is.
    pub fn alias_of(session: &str) -> String {
        Address::derived("piton session alias", &[session.as_bytes()]).reference().to_string()
    }

    pub(crate) fn of(attempt: &Attempt) -> Self {
        let Attempt { request, plan, usage_record, caller, .. } = attempt;
        let corrected = |estimate: usize| (estimate as f64 * attempt.correction.get()) as usize;
        let name = |address: Address| address.reference().to_string();
        Self {
            seq: 0,
            t: now() as f64 / 1e6,
            kind: if usage_record.is_cut {
                EventKind::Compact
            } else if plan.is_empty() {
                EventKind::Pass
            } else {
                EventKind::Match
            },
            sid: name(if caller.is_named { caller.key } else { attempt.thread_key }),
            aux: caller.is_named && !request.is_dialogue(),
            model: attempt.model(),
            dialect: request.dialect.name().into(),
            cut: plan.tail(),
            total: request.length(),
            out_msgs: plan.forwarded_length(request),
            est_in: corrected(usage_record.received),
            est_out: corrected(usage_record.forwarded),
            steps: usage_record.is_cut.into(),
            rung: attempt.rung,
            fp: name(attempt.thread_key),
            session: caller.agent_id.session.as_deref().map(Self::alias_of),
            cuts: plan.cuts,
            pinned: plan.pinned,
            missing: plan.missing,
            threshold: attempt.threshold,
        }
    }
}

impl fmt::Display for ProxyEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sid, model, est_in, est_out, total, out_msgs, .. } = self;
        write!(f, "{sid} {model}: ")?;
        match self.kind {
            EventKind::Pass => return write!(f, "passed {total} messages, {est_in} tokens"),
            EventKind::Match => write!(f, "sent")?,
            EventKind::Compact if self.rung > 0 => write!(f, "too large, so cut further to")?,
            EventKind::Compact => write!(f, "cut to")?,
        }
        write!(
            f,
            " {out_msgs} of {total} messages, {est_out} of {est_in} tokens; {} rules pinned",
            self.pinned
        )
    }
}

/// The latest events, and a channel for new ones.
pub(crate) struct EventFeed {
    past: Mutex<VecDeque<ProxyEvent>>,
    live: broadcast::Sender<ProxyEvent>,
}

impl EventFeed {
    pub fn new() -> Self {
        Self { past: Mutex::default(), live: broadcast::Sender::new(MAX_PAST_EVENTS) }
    }

    /// Publishes an event, and returns it with its sequence number set.
    pub fn publish(&self, mut event: ProxyEvent) -> ProxyEvent {
        let mut past = self.past.lock();
        event.seq = past.back().map_or(1, |last| last.seq + 1);
        if past.len() == MAX_PAST_EVENTS {
            past.pop_front();
        }
        past.push_back(event.clone());
        _ = self.live.send(event.clone());
        event
    }

    /// Returns the past events and a receiver for new ones. No event falls between the two.
    pub fn subscribe(&self) -> (VecDeque<ProxyEvent>, broadcast::Receiver<ProxyEvent>) {
        let past = self.past.lock();
        (past.clone(), self.live.subscribe())
    }

    pub fn watchers(&self) -> usize {
        self.live.receiver_count()
    }

    /// How many sessions the kept events are about.
    pub fn sessions(&self) -> usize {
        std::collections::HashSet::<&String>::from_iter(
            self.past.lock().iter().map(|event| &event.sid),
        )
        .len()
    }
}
