//! The imports that hooks start. However many are asked for, one process does them all: the others
//! leave their transcript in a queue file and end.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use piton_store::{Archive, private_options};
use serde::{Deserialize, Serialize};

use crate::Environment;
use crate::project::Project;

/// A host writes its transcript a little after it runs its hooks, so each is read a second time.
const HOST_LAG: Duration = Duration::from_millis(1500);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// After each import, at most this many of the project's newest texts are embedded.
const MAX_EMBEDDED: usize = 128;

/// One line of the queue.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Job {
    transcript: PathBuf,
    /// Where the agent was, which gives the project of a transcript that names none.
    folder: PathBuf,
}

/// Queues transcripts, and works through the queue unless another process is doing so.
pub fn run(env: &Environment, folder: &Path, transcripts: &[PathBuf]) -> Result<()> {
    // The hook made the data folder. If it is gone the user has erased it, and this fails.
    let open = |name: &str| {
        let path = env.data_dir.join(name);
        private_options().read(true).write(true).create(true).truncate(false).open(path)
    };
    let (mut queue, worker) = (open("import.queue")?, open("import.lock")?);
    queue.lock()?;
    queue.seek(SeekFrom::End(0))?;
    for transcript in transcripts {
        let job = Job { transcript: std::path::absolute(transcript)?, folder: folder.to_owned() };
        queue.write_all(format!("{}\n", serde_json::to_string(&job)?).as_bytes())?;
    }
    if worker.try_lock().is_err() {
        return Ok(());
    }

    // The queue is locked at the top of each round.
    let mut repeats: Vec<(Instant, Job)> = Vec::new();
    loop {
        let jobs = take_jobs(&mut queue)?;
        if jobs.is_empty() && repeats.is_empty() {
            // Before the queue is released, so that whoever adds the next job becomes the worker.
            return Ok(worker.unlock()?);
        }
        queue.unlock()?;
        for job in jobs {
            import(env, &job);
            repeats.retain(|(_, waiting)| *waiting != job);
            repeats.push((Instant::now() + HOST_LAG, job));
        }
        for (_, job) in repeats.extract_if(.., |(due, _)| *due <= Instant::now()) {
            import(env, &job);
        }
        thread::sleep(POLL_INTERVAL);
        queue.lock()?;
    }
}

fn take_jobs(queue: &mut File) -> io::Result<BTreeSet<Job>> {
    let mut lines = String::new();
    queue.rewind()?;
    if queue.read_to_string(&mut lines)? > 0 {
        queue.set_len(0)?;
    }
    Ok(lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

/// Nobody is there to hear of a fault, and it must not keep the other jobs from being done.
fn import(env: &Environment, Job { transcript, folder }: &Job) {
    if env.data_dir.is_dir()
        && transcript.exists()
        && let Ok(archive) = Archive::open(&env.data_dir, LOCK_TIMEOUT)
    {
        let (project, sources) = (Project::around(folder, env), super::sources_at(transcript));
        _ = super::import(&archive, env, &project, &sources, |_| {});
        if env.embeddings.is_expected()
            && let Ok(mut texts) = archive.unembedded(&env.embeddings.name, Some(&project.id))
        {
            texts.truncate(MAX_EMBEDDED);
            _ = super::meaning::embed(&archive, &env.embeddings, &texts, |_| {});
        }
    }
}
