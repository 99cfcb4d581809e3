//! Counters for Prometheus. No label comes from a request, so none can leak or grow.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::server::ServerState;
use crate::{EventKind, Fleet, ProxyEvent};

#[derive(Default)]
pub(crate) struct Metrics {
    requests: AtomicUsize,
    cuts: AtomicUsize,
    unsafe_cuts: AtomicUsize,
    received: AtomicUsize,
    forwarded: AtomicUsize,
    pub faults: AtomicUsize,
}

impl Metrics {
    pub fn count(&self, event: &ProxyEvent) {
        let is_cut = event.kind == EventKind::Compact;
        for (counter, amount) in [
            (&self.requests, 1),
            (&self.cuts, is_cut.into()),
            (&self.unsafe_cuts, (is_cut && event.missing > 0).into()),
            (&self.received, event.est_in),
            (&self.forwarded, event.est_out),
        ] {
            counter.fetch_add(amount, Ordering::Relaxed);
        }
    }
}

/// Renders the metrics in Prometheus's text format.
pub(crate) fn render(state: &ServerState) -> String {
    let Metrics { requests, cuts, unsafe_cuts, received, forwarded, faults } = &state.metrics;
    let counters = [
        ("requests_total", "Requests sent with a history.", requests),
        ("cuts_total", "Cuts made.", cuts),
        ("unsafe_cuts_total", "Cuts that lacked room for a pinned rule.", unsafe_cuts),
        ("received_tokens_total", "Estimated tokens that clients sent.", received),
        ("forwarded_tokens_total", "Estimated tokens after cutting.", forwarded),
        ("faults_total", "Faults of Piton's own during a request.", faults),
    ];
    let (histories, bytes) = state.compactor.memory_use();
    let team = state.backend.fleet().map(Fleet::is_connected);
    let gauges = [
        ("cached_histories", "Histories in memory.", Some(histories)),
        ("cached_bytes", "Their size.", Some(bytes)),
        ("team_connected", "Whether the team's database answers.", team.map(usize::from)),
    ];
    let counters =
        counters.map(|(name, help, it)| (name, help, "counter", it.load(Ordering::Relaxed)));
    let gauges =
        gauges.into_iter().filter_map(|(name, help, value)| Some((name, help, "gauge", value?)));
    let lines = counters.into_iter().chain(gauges).map(|(name, help, kind, value)| {
        format!("# HELP piton_{name} {help}\n# TYPE piton_{name} {kind}\npiton_{name} {value}\n")
    });
    lines.collect()
}
