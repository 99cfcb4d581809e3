//! Everything that Piton takes from its process: variables, folders and the time.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use piton_hosts::UserEnvironment;
use piton_hosts::hook_options::DEFAULT_RULES_MAX_CHARS;
use piton_session::models::{Embeddings, Endpoint};
use piton_session::{BackgroundJob, Environment, time};

mod detached;

use crate::settings;

pub fn read() -> Result<Environment> {
    let data_dir = env::var_os("PITON_HOME")
        .and_then(|folder| std::path::absolute(folder).ok())
        .or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("piton")))
        .context("there is no home folder to keep data in; set PITON_HOME")?;
    Ok(Environment {
        embeddings: embeddings(&data_dir),
        judge: settings::LLM_URL.text().map(|url| {
            let model = settings::LLM_MODEL.text().unwrap_or_default();
            Endpoint::new(url, model, settings::LLM_KEY.text())
        }),
        data_dir,
        rules_max_chars: settings::rules_max_chars().unwrap_or(DEFAULT_RULES_MAX_CHARS),
        user: UserEnvironment {
            home: etcetera::home_dir().ok().map(resolved),
            config_dir: etcetera::base_strategy::Xdg::new().ok().map(|xdg| xdg.config_dir()),
            variable: |name| env::var_os(name),
        },
        start_job,
        now: time::now(),
    })
}

fn embeddings(data_dir: &Path) -> Embeddings {
    let (models, name) = (settings::MODEL_DIR.folder(), settings::MODEL_NAME.text());
    let is_chosen = models.is_some() || name.is_some();
    let name = name.unwrap_or_else(|| settings::MODEL_NAME.default_text());
    Embeddings {
        folder: models.unwrap_or_else(|| data_dir.join("models")).join(&name),
        name,
        is_chosen,
        hub: settings::MODEL_HUB.text_or_default(),
    }
}

/// A variable's value, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|text| !text.is_empty())
}

fn resolved(folder: PathBuf) -> PathBuf {
    dunce::canonicalize(&folder).unwrap_or(folder)
}

pub fn current_dir() -> Result<PathBuf> {
    env::current_dir().context("the current folder is gone; change to the project's folder")
}

/// This program's path. A link to it on `PATH` is preferred, as package managers keep that stable.
pub fn own_path() -> Result<PathBuf> {
    let program =
        resolved(env::current_exe().context("cannot tell where this program is installed")?);
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut links = env::split_paths(&search_path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| program_in(&folder));
    Ok(links
        .find(|link| dunce::canonicalize(link).is_ok_and(|target| target == program))
        .unwrap_or(program))
}

/// Starts this program in a folder and leaves it running. If it cannot start, a later job does the
/// same work.
fn start_job(job: BackgroundJob<'_>, folder: &Path) {
    let arguments: &[&OsStr] = match job {
        BackgroundJob::Import(transcript) => {
            &["import".as_ref(), "--background".as_ref(), "--".as_ref(), transcript.as_ref()]
        }
        BackgroundJob::Compile => &["compile".as_ref()],
        BackgroundJob::Embed => &["model".as_ref(), "embed".as_ref()],
        BackgroundJob::Sync if settings::TEAM_URL.text().is_none() => return,
        BackgroundJob::Sync => &["sync".as_ref(), "--background".as_ref()],
    };
    if let Ok(program) = env::current_exe() {
        detached::start(&program, arguments, folder);
    }
}

pub fn is_on_path(program: &Path) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| program_in(&folder) == program)
}

fn program_in(folder: &Path) -> PathBuf {
    folder.join("piton").with_extension(env::consts::EXE_EXTENSION)
}

/// Makes a write past `ulimit -f` fail like one to a full disk, instead of killing the process.
pub fn survive_file_size_limits() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

/// The value of `PITON_LOG`.
pub fn log_setting() -> Option<String> {
    env::var("PITON_LOG").ok().filter(|value| !value.is_empty())
}
