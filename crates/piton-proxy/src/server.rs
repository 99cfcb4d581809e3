//! Listens, routes requests, and shuts down gracefully.

use std::collections::HashSet;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::extract::{self, Request};
use axum::handler::Handler;
use axum::response::Response;
use axum::serve::ListenerExt;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::bypass::Bypass;
use crate::compactor::Compactor;
use crate::events::EventFeed;
use crate::metrics::Metrics;
use crate::mounts::Mounts;
use crate::signals::{Signal, Signals};
use crate::{
    Backend, LogLevel, ProxyConfig, Upstream, exchange, relay, status, upstream, websocket,
};

const BACKLOG: u32 = 4096;
const MAX_WARNINGS: usize = 1000;
/// How long replies in progress get to finish. Service managers kill after a minute and a half.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(80);

pub(crate) struct ServerState {
    pub config: Arc<ProxyConfig>,
    pub backend: Arc<dyn Backend>,
    pub compactor: Compactor,
    pub events: EventFeed,
    pub metrics: Metrics,
    pub started: Instant,
    /// Whether only this machine can connect.
    pub is_private: bool,
    pub is_stopping: watch::Sender<bool>,
    mounts: Mounts,
    has_seen_history: AtomicBool,
    /// What [`ServerState::log_once`] has said.
    warnings: Mutex<HashSet<String>>,
}

impl ServerState {
    /// Records that a request with a history has come, whether or not it can be cut.
    pub fn note_history(&self) {
        self.has_seen_history.store(true, Ordering::Relaxed);
    }

    /// Logs a warning, unless this proxy has already given it.
    pub fn warn_once(&self, line: &str) {
        self.log_once(LogLevel::Warning, line);
    }

    pub fn log_once(&self, level: LogLevel, line: &str) {
        let mut warnings = self.warnings.lock();
        if warnings.len() < MAX_WARNINGS && warnings.insert(line.to_owned()) {
            self.backend.log(level, line);
        }
    }
}

/// How a command went that ran beside the proxy.
pub struct RunOutcome {
    pub status: ExitStatus,
    /// Whether any request with a history came to the proxy.
    pub has_seen_history: bool,
}

/// A proxy that is bound to its port.
pub struct ProxyServer {
    runtime: Runtime,
    listener: TcpListener,
    address: SocketAddr,
    signals: Signals,
    state: Arc<ServerState>,
}

impl ProxyServer {
    /// Binds the port. Clients that connect wait until the server is run.
    pub fn bind(config: ProxyConfig, backend: Arc<dyn Backend>) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let guard = runtime.enter();
        let signals = Signals::listen()?;
        let addresses = (config.host.trim_matches(['[', ']']), config.port).to_socket_addrs()?;
        let address =
            addresses.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::AddrNotAvailable)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let listener = socket.listen(BACKLOG)?;
        drop(guard);

        let config = Arc::new(config);
        let state = ServerState {
            compactor: Compactor::new(Arc::clone(&config), Arc::clone(&backend)),
            events: EventFeed::new(),
            metrics: Metrics::default(),
            started: Instant::now(),
            is_private: address.ip().is_loopback(),
            is_stopping: watch::Sender::new(false),
            mounts: Mounts::default(),
            has_seen_history: AtomicBool::default(),
            warnings: Mutex::default(),
            config,
            backend,
        };
        if let Err(fault) = state.compactor.check_store() {
            state
                .backend
                .log(LogLevel::Warning, &format!("requests are forwarded whole for now: {fault}"));
        }
        Ok(Self {
            address: listener.local_addr()?,
            runtime,
            listener,
            signals,
            state: Arc::new(state),
        })
    }

    /// The address that the proxy listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Adds an upstream, and returns the path of the base URL that leads to it.
    pub fn mount(&self, upstream: Upstream) -> String {
        self.state.mounts.add(upstream)
    }

    /// Serves until a signal, then lets replies finish unless a second signal comes.
    pub fn run(self) -> io::Result<()> {
        // Each stream takes two files, and the usual soft limit is 1,024.
        _ = rlimit::increase_nofile_limit(u64::MAX);
        self.serve_until(DRAIN_TIMEOUT, async |signals| {
            signals.next().await;
            Ok(())
        })
    }

    /// Serves for as long as a command runs.
    pub fn run_beside(self, command: Command) -> io::Result<RunOutcome> {
        let state = Arc::clone(&self.state);
        let status = self.serve_until(Duration::from_millis(200), async |signals| {
            let mut child = tokio::process::Command::from(command).spawn()?;
            _ = rlimit::increase_nofile_limit(u64::MAX);
            loop {
                tokio::select! {
                    status = child.wait() => return status,
                    // The terminal interrupts the command itself, which may well carry on.
                    signal = signals.next() => if signal == Signal::Terminate {
                        crate::signals::terminate(&mut child);
                    },
                }
            }
        })?;
        Ok(RunOutcome { status, has_seen_history: state.has_seen_history.load(Ordering::Relaxed) })
    }

    fn serve_until<T>(
        self,
        drain: Duration,
        end: impl AsyncFnOnce(&mut Signals) -> io::Result<T>,
    ) -> io::Result<T> {
        let Self { runtime, listener, mut signals, state, .. } = self;
        let mut is_stopping = state.is_stopping.subscribe();
        let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
        let service = route.with_state(Arc::clone(&state)).into_make_service();
        let serving = axum::serve(listener, service).with_graceful_shutdown(async move {
            _ = is_stopping.wait_for(|&is| is).await;
        });
        let result = runtime.block_on(async {
            let serving = tokio::spawn(serving.into_future());
            let result = end(&mut signals).await;
            state.is_stopping.send_replace(true);
            tokio::select! {
                _ = tokio::time::timeout(drain, serving) => {}
                _ = signals.next() => {}
            }
            result
        });
        runtime.shutdown_timeout(Duration::from_secs(1));
        state.compactor.archive_writer.flush();
        result
    }
}

async fn route(
    extract::State(state): extract::State<Arc<ServerState>>,
    request: Request,
) -> Response {
    let (mut parts, body) = request.into_parts();
    if let Some(own) = parts.uri.path().strip_prefix(status::PREFIX) {
        return status::answer(state, &parts, own);
    }
    state.mounts.resolve(&mut parts);
    if websocket::is_upgrade(&parts) {
        return websocket::handle(&state, parts).await;
    }
    if let Some(bypass) = Bypass::of(&parts) {
        bypass.report(&state);
    } else if let Some((dialect, purpose)) = upstream::history_in(&parts) {
        state.note_history();
        return exchange::handle(state, parts, body, dialect, purpose).await;
    }
    relay::forward(&state, &parts, body).await
}
