//! Everything that Piton takes from its process: variables, settings, folders and the time.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use piton_hosts::UserEnvironment;
use piton_session::models::{Embeddings, Endpoint};
use piton_session::{BackgroundJob, Environment, time};

use crate::settings::Settings;

/// Only the user's own file counts, so that no repository can name an upstream or a database.
pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    etcetera::choose_base_strategy().map_or_else(
        |_| Settings::default(),
        |folders| {
            Settings::read(folders.config_dir().join("piton/config.toml"), folders.home_dir())
        },
    )
});

pub fn read() -> Result<Environment> {
    let data_dir = folder_from("PITON_HOME")
        .or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("piton")))
        .context("there is no home folder to keep data in; set PITON_HOME")?;
    Ok(Environment {
        embeddings: embeddings(&data_dir),
        judge: text_from("PITON_LLM_URL").map(|url| Endpoint {
            url,
            model: text_from("PITON_LLM_MODEL").unwrap_or_default(),
            key: text_from("PITON_LLM_KEY"),
        }),
        data_dir,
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
    let (models, name) = (folder_from("PITON_MODEL_DIR"), text_from("PITON_MODEL"));
    let is_chosen = models.is_some() || name.is_some();
    let name = name.unwrap_or_else(|| piton_model::DEFAULT_MODEL.into());
    Embeddings {
        folder: models.unwrap_or_else(|| data_dir.join("models")).join(&name),
        name,
        is_chosen,
        hub: text_from("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
    }
}

/// What holds one of the proxy's settings, and its value. CliffCompaction's variables are read too.
pub fn proxy_variable(setting: &str) -> Option<(String, String)> {
    let names = ["PITON", "CLIFF"].map(|prefix| format!("{prefix}_{setting}"));
    let in_file = SETTINGS.get(&names[0]);
    let in_file =
        in_file.map(|(name, value)| (format!("{}: {name}", SETTINGS.path.display()), value));
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value))).or(in_file)
}

/// A variable's value, or else that of the setting that stands in for it.
pub fn text_from(name: &str) -> Option<String> {
    variable(name).or_else(|| Some(SETTINGS.get(name)?.1))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|text| !text.is_empty())
}

fn folder_from(name: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(name).or_else(|| Some(SETTINGS.get(name)?.1.into()))?).ok()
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
        .map(|folder| folder.join("piton"));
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
        BackgroundJob::Embed => &["model".as_ref(), "embed".as_ref()],
        BackgroundJob::Sync if text_from("PITON_TEAM_URL").is_none() => return,
        BackgroundJob::Sync => &["sync".as_ref(), "--background".as_ref()],
    };
    let Ok(program) = env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    // The host may end its hook's whole group.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}

pub fn is_on_path(program: &Path) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join("piton") == program)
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
