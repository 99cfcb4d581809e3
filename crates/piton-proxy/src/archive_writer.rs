//! Writes originals and bills on a thread of its own, so that no request waits for that.
//!
//! A client sends its whole history again, so what a crash loses here is made good by the next
//! request.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use bytes::Bytes;
use parking_lot::{Condvar, Mutex};
use piton_core::cut::{self, Plan, UsageRecord};
use piton_core::wire::{Request, UserTurns};
use piton_core::{Address, Forgotten, history};
use piton_store::{Archive, ArchiveWindow, Journal, Micros};

use crate::{AgentId, Backend, LogLevel, ProxyConfig, SharedStore, now};

/// Requests wait once the bodies in the queue take this much memory.
const MAX_QUEUED: usize = 16 << 20;
/// The archive is locked for about this much text at a time.
const BATCH: usize = 2 << 20;

/// What a history adds to the archive.
pub(crate) struct ArchiveJob {
    pub request: Arc<Request<Bytes>>,
    pub reader: AgentId,
    pub thread: Address,
    /// The first message that may be missing.
    pub start: usize,
    /// A plan whose index may be missing.
    pub plan: Option<Arc<Plan>>,
    pub forgotten: Arc<Forgotten>,
    /// Set if the deposit fails, so that it is made again.
    pub has_failed: Arc<AtomicBool>,
}

enum WorkerMessage {
    Deposit(ArchiveJob),
    Bill(Micros, Address, UsageRecord),
    Flush(Sender<()>),
}

#[derive(Clone)]
pub(crate) struct ArchiveWriter {
    jobs: Sender<WorkerMessage>,
    queued: Arc<(Mutex<usize>, Condvar)>,
}

impl ArchiveWriter {
    pub fn start(
        config: &ProxyConfig,
        journal: Arc<SharedStore<Journal>>,
        host: Arc<dyn Backend>,
    ) -> Self {
        let (jobs, queue) = mpsc::channel();
        let queued = Arc::default();
        let worker = Worker {
            archive: SharedStore::new(&config.data_dir, Archive::open),
            user_turns: config.cut.user_turns,
            queued: Arc::clone(&queued),
            journal,
            host,
        };
        std::thread::spawn(move || worker.work(&queue));
        Self { jobs, queued }
    }

    /// Blocks while the queue is full.
    pub fn deposit(&self, deposit: ArchiveJob) {
        let (queued, has_room) = &*self.queued;
        let mut queued = queued.lock();
        has_room.wait_while(&mut queued, |queued| *queued > MAX_QUEUED);
        let bytes = deposit.request.body.len();
        if self.jobs.send(WorkerMessage::Deposit(deposit)).is_ok() {
            *queued += bytes;
        }
    }

    pub fn bill(&self, thread: Address, bill: UsageRecord) {
        _ = self.jobs.send(WorkerMessage::Bill(now(), thread, bill));
    }

    /// Blocks until all is written.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        _ = self.jobs.send(WorkerMessage::Flush(done));
        _ = wait.recv();
    }
}

struct Worker {
    archive: SharedStore<Archive>,
    journal: Arc<SharedStore<Journal>>,
    host: Arc<dyn Backend>,
    user_turns: UserTurns,
    queued: Arc<(Mutex<usize>, Condvar)>,
}

impl Worker {
    fn work(&self, queue: &Receiver<WorkerMessage>) {
        // Requests come first. Only on Linux does each thread have a priority of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        while let Ok(first) = queue.recv() {
            let (mut bills, mut flushes) = (Vec::new(), Vec::new());
            for job in [first].into_iter().chain(queue.try_iter().take(256)) {
                match job {
                    WorkerMessage::Deposit(deposit) => self.store(&deposit),
                    WorkerMessage::Bill(at, thread, bill) => bills.push((at, thread, bill)),
                    WorkerMessage::Flush(done) => flushes.push(done),
                }
            }
            if !bills.is_empty()
                && let Err(fault) = self.journal.with(|journal| journal.add_bills(&bills))
            {
                self.host.log(LogLevel::Warning, &format!("usage was not recorded: {fault}"));
            }
        }
    }

    fn write(
        &self,
        ArchiveJob { request, start, plan, reader, thread, forgotten, .. }: &ArchiveJob,
    ) -> piton_store::Result<()> {
        let session = reader.name_for(request);
        if plan.is_some() {
            self.journal.with(|journal| journal.name_thread(*thread, &session))?;
        }
        let window = ArchiveWindow {
            session,
            agent: reader.agent.clone(),
            project: self.host.project(reader),
        };
        let index =
            plan.iter().filter_map(|plan| cut::index_of(request, plan, self.user_turns, forgotten));
        let (mut entries, at) =
            (history::of_request(request, *start, self.user_turns).chain(index).peekable(), now());
        while entries.peek().is_some() {
            let mut bytes = 0;
            let batch = std::iter::from_fn(|| {
                entries.next_if(|_| bytes < BATCH).inspect(|entry| bytes += entry.text.len())
            });
            let deposits = batch
                .map(|entry| piton_store::NewEntry { entry, at, line: None, packed: None })
                .collect();
            self.archive.with(|archive| archive.add(&[(window.clone(), deposits)], &[]))?;
        }
        if let Some(fleet) = self.host.fleet().filter(|fleet| fleet.serves(&window.project)) {
            fleet.archived(&window.session);
        }
        Ok(())
    }

    fn store(&self, deposit @ ArchiveJob { request, has_failed, .. }: &ArchiveJob) {
        let stored = catch_unwind(AssertUnwindSafe(|| {
            self.write(deposit).map_err(|fault| fault.to_string())
        }));
        if let Err(fault) = stored.unwrap_or_else(|_| Err("an internal error".into())) {
            has_failed.store(true, Ordering::Relaxed);
            self.host.log(
                LogLevel::Warning,
                &format!("originals were not archived, so references may lead nowhere: {fault}"),
            );
        }
        *self.queued.0.lock() -= request.body.len();
        self.queued.1.notify_all();
    }
}
