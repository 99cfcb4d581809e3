//! Writes archive entries and usage records on a thread of its own, so that no request waits for
//! that.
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
const MAX_QUEUED_BYTES: usize = 128 << 20;
/// The archive is locked for about this much text at a time.
const BATCH_BYTES: usize = 2 << 20;

/// The new messages of one request, to be added to the archive.
pub(crate) struct ArchiveJob {
    pub request: Arc<Request<Bytes>>,
    pub agent_id: AgentId,
    pub thread: Address,
    /// The index of the first message that may not be archived yet.
    pub start: usize,
    /// A plan whose index of removed messages may not be archived yet.
    pub plan: Option<Arc<Plan>>,
    pub forgotten: Arc<Forgotten>,
    /// Set if the job fails, so that the next request archives the history again.
    pub has_failed: Arc<AtomicBool>,
}

enum WorkerMessage {
    Archive(ArchiveJob),
    Usage(Micros, Address, UsageRecord),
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
        backend: Arc<dyn Backend>,
    ) -> Self {
        let (jobs, queue) = mpsc::channel();
        let queued = Arc::default();
        let worker = Worker {
            archive: SharedStore::new(&config.data_dir, Archive::open),
            user_turns: config.cut.user_turns,
            queued: Arc::clone(&queued),
            journal,
            backend,
        };
        std::thread::spawn(move || worker.work(&queue));
        Self { jobs, queued }
    }

    /// Queues a job. Blocks while the queue is full.
    pub fn enqueue(&self, job: ArchiveJob) {
        let (queued, has_room) = &*self.queued;
        let mut queued = queued.lock();
        has_room.wait_while(&mut queued, |queued| *queued > MAX_QUEUED_BYTES);
        let bytes = job.request.body.len();
        if self.jobs.send(WorkerMessage::Archive(job)).is_ok() {
            *queued += bytes;
        }
    }

    pub fn record_usage(&self, thread: Address, record: UsageRecord) {
        _ = self.jobs.send(WorkerMessage::Usage(now(), thread, record));
    }

    /// Blocks until everything that is queued has been written.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        _ = self.jobs.send(WorkerMessage::Flush(done));
        _ = wait.recv();
    }
}

struct Worker {
    archive: SharedStore<Archive>,
    journal: Arc<SharedStore<Journal>>,
    backend: Arc<dyn Backend>,
    user_turns: UserTurns,
    queued: Arc<(Mutex<usize>, Condvar)>,
}

impl Worker {
    fn work(&self, queue: &Receiver<WorkerMessage>) {
        // Requests come first. Only on Linux does each thread have a priority of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        while let Ok(first) = queue.recv() {
            let mut records = Vec::new();
            let mut flushes = Vec::new();
            for message in [first].into_iter().chain(queue.try_iter().take(256)) {
                match message {
                    WorkerMessage::Archive(job) => self.store(&job),
                    WorkerMessage::Usage(at, thread, record) => records.push((at, thread, record)),
                    WorkerMessage::Flush(done) => flushes.push(done),
                }
            }
            if !records.is_empty()
                && let Err(fault) = self.journal.with(|journal| journal.add_usage_records(&records))
            {
                self.backend.log(LogLevel::Warning, &format!("usage was not recorded: {fault}"));
            }
        }
    }

    fn write(
        &self,
        ArchiveJob { request, start, plan, agent_id, thread, forgotten, .. }: &ArchiveJob,
    ) -> piton_store::Result<()> {
        let session = agent_id.name_for(request);
        if plan.is_some() {
            self.journal.with(|journal| journal.name_thread(*thread, &session))?;
        }
        let window = ArchiveWindow {
            session,
            agent: agent_id.agent.clone(),
            project: self.backend.project(agent_id),
        };
        // A side request, which names no folder, may have come first.
        if *start == 0 && agent_id.folder.is_some() {
            self.archive.with(|archive| archive.place(&window))?;
        }
        let index =
            plan.iter().filter_map(|plan| cut::index_of(request, plan, self.user_turns, forgotten));
        let mut entries =
            history::of_request(request, *start, self.user_turns).chain(index).peekable();
        let at = now();
        while entries.peek().is_some() {
            let mut bytes = 0;
            let mut batch = Vec::new();
            while bytes < BATCH_BYTES
                && let Some(entry) = entries.next()
            {
                bytes += entry.text.len();
                batch.push(piton_store::NewEntry { entry, at, line: None, packed: None });
            }
            self.archive.with(|archive| archive.add(&[(window.clone(), batch)], &[]))?;
        }
        if let Some(fleet) = self.backend.fleet()
            && fleet.serves(&window.project)
        {
            fleet.archived(&window.session);
        }
        Ok(())
    }

    fn store(&self, job @ ArchiveJob { request, has_failed, .. }: &ArchiveJob) {
        let stored =
            catch_unwind(AssertUnwindSafe(|| self.write(job).map_err(|fault| fault.to_string())));
        if let Err(fault) = stored.unwrap_or_else(|_| Err("an internal error".into())) {
            has_failed.store(true, Ordering::Relaxed);
            self.backend.log(
                LogLevel::Warning,
                &format!("originals were not archived, so references may lead nowhere: {fault}"),
            );
        }
        *self.queued.0.lock() -= request.body.len();
        self.queued.1.notify_all();
    }
}
