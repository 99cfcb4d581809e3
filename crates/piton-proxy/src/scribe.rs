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
use piton_core::cut::{self, Bill, Plan};
use piton_core::wire::{Request, UserTurns};
use piton_core::{Address, Forgotten, history};
use piton_store::{Archive, Journal, Micros, Window};

use crate::{Config, Host, Level, Reader, Shared, now};

/// Requests wait once the bodies in the queue take this much memory.
const MOST_QUEUED: usize = 16 << 20;
/// The archive is locked for about this much text at a time.
const BATCH: usize = 2 << 20;

/// What a history adds to the archive.
pub(crate) struct Deposit {
    pub request: Arc<Request<Bytes>>,
    pub reader: Reader,
    pub thread: Address,
    /// The first message that may be missing.
    pub start: usize,
    /// A plan whose index may be missing.
    pub plan: Option<Arc<Plan>>,
    pub forgotten: Arc<Forgotten>,
    /// Set if the deposit fails, so that it is made again.
    pub has_failed: Arc<AtomicBool>,
}

enum Job {
    Deposit(Deposit),
    Bill(Micros, Address, Bill),
    Flush(Sender<()>),
}

#[derive(Clone)]
pub(crate) struct Scribe {
    jobs: Sender<Job>,
    queued: Arc<(Mutex<usize>, Condvar)>,
}

impl Scribe {
    pub fn start(config: &Config, journal: Arc<Shared<Journal>>, host: Arc<dyn Host>) -> Self {
        let (jobs, queue) = mpsc::channel();
        let queued = Arc::default();
        let desk = Desk {
            archive: Shared::new(&config.data_dir, Archive::open),
            user_turns: config.cut.user_turns,
            queued: Arc::clone(&queued),
            journal,
            host,
        };
        std::thread::spawn(move || desk.work(&queue));
        Self { jobs, queued }
    }

    /// Blocks while the queue is full.
    pub fn deposit(&self, deposit: Deposit) {
        let (queued, has_room) = &*self.queued;
        let mut queued = queued.lock();
        has_room.wait_while(&mut queued, |queued| *queued > MOST_QUEUED);
        let bytes = deposit.request.body.len();
        if self.jobs.send(Job::Deposit(deposit)).is_ok() {
            *queued += bytes;
        }
    }

    pub fn bill(&self, thread: Address, bill: Bill) {
        _ = self.jobs.send(Job::Bill(now(), thread, bill));
    }

    /// Blocks until all is written.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        _ = self.jobs.send(Job::Flush(done));
        _ = wait.recv();
    }
}

struct Desk {
    archive: Shared<Archive>,
    journal: Arc<Shared<Journal>>,
    host: Arc<dyn Host>,
    user_turns: UserTurns,
    queued: Arc<(Mutex<usize>, Condvar)>,
}

impl Desk {
    fn work(&self, queue: &Receiver<Job>) {
        // Requests come first. Only on Linux does each thread have a priority of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        while let Ok(first) = queue.recv() {
            let (mut bills, mut flushes) = (Vec::new(), Vec::new());
            for job in [first].into_iter().chain(queue.try_iter().take(256)) {
                match job {
                    Job::Deposit(deposit) => self.store(&deposit),
                    Job::Bill(at, thread, bill) => bills.push((at, thread, bill)),
                    Job::Flush(done) => flushes.push(done),
                }
            }
            if !bills.is_empty()
                && let Err(fault) = self.journal.with(|journal| journal.add_bills(&bills))
            {
                self.host.log(Level::Warning, &format!("usage was not recorded: {fault}"));
            }
        }
    }

    fn write(
        &self,
        Deposit { request, start, plan, reader, thread, forgotten, .. }: &Deposit,
    ) -> piton_store::Result<()> {
        let session = reader.name_for(request);
        if plan.is_some() {
            self.journal.with(|journal| journal.name_thread(*thread, &session))?;
        }
        let window =
            Window { session, agent: reader.agent.clone(), project: self.host.project(reader) };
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
                .map(|entry| piton_store::Deposit { entry, at, line: None, packed: None })
                .collect();
            self.archive.with(|archive| archive.add(&[(window.clone(), deposits)], &[]))?;
        }
        if let Some(fleet) = self.host.fleet().filter(|fleet| fleet.serves(&window.project)) {
            fleet.archived(&window.session);
        }
        Ok(())
    }

    fn store(&self, deposit @ Deposit { request, has_failed, .. }: &Deposit) {
        let stored = catch_unwind(AssertUnwindSafe(|| {
            self.write(deposit).map_err(|fault| fault.to_string())
        }));
        if let Err(fault) = stored.unwrap_or_else(|_| Err("an internal error".into())) {
            has_failed.store(true, Ordering::Relaxed);
            self.host.log(
                Level::Warning,
                &format!("originals were not archived, so references may lead nowhere: {fault}"),
            );
        }
        *self.queued.0.lock() -= request.body.len();
        self.queued.1.notify_all();
    }
}
