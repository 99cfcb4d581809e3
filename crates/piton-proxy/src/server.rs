//! Listens, routes requests, and shuts down gracefully.

use std::collections::HashSet;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::HttpBody;
use axum::extract::{self, Request};
use axum::handler::Handler;
use axum::http::StatusCode;
use axum::response::Response;
use axum::serve::ListenerExt;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::compactor::Compactor;
use crate::events::EventFeed;
use crate::metrics::Metrics;
use crate::relay::{self, error_response, header_text};
use crate::signals::{Signal, Signals};
use crate::{Backend, LogLevel, ProxyConfig, exchange, status, upstream};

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
    /// What [`ServerState::warn_once`] has said.
    warnings: Mutex<HashSet<String>>,
}

impl ServerState {
    /// Logs a warning, unless this proxy has already given it.
    pub fn warn_once(&self, line: &str) {
        let mut warnings = self.warnings.lock();
        if warnings.len() < MAX_WARNINGS && warnings.insert(line.to_owned()) {
            self.backend.log(LogLevel::Warning, line);
        }
    }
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
    pub fn run_beside(self, command: Command) -> io::Result<ExitStatus> {
        self.serve_until(Duration::from_millis(200), async |signals| {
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
        })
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
    let (parts, body) = request.into_parts();
    if let Some(own) = parts.uri.path().strip_prefix(status::PREFIX) {
        return status::answer(state, &parts, own);
    }
    // Codex takes this status, and no other, as the sign to use HTTP at once.
    if header_text(&parts.headers, "upgrade")
        .is_some_and(|protocol| protocol.eq_ignore_ascii_case("websocket"))
    {
        return error_response(
            StatusCode::UPGRADE_REQUIRED,
            "websocket_not_supported",
            "Piton speaks HTTP only",
        );
    }
    match upstream::history_in(&parts) {
        Some((dialect, purpose)) => exchange::handle(state, parts, body, dialect, purpose).await,
        None if body.is_end_stream() => relay::pass(relay::send(&state, &parts, "")).await,
        None => {
            relay::pass(relay::send(
                &state,
                &parts,
                reqwest::Body::wrap_stream(body.into_data_stream()),
            ))
            .await
        }
    }
}
