//! Everything that Piton takes from its process: variables, settings, folders and the time.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use piton_store::Micros;

use crate::models::{Embeddings, Endpoint};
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

#[derive(Clone)]
pub struct Environment {
    /// Where the ledger is.
    pub data_dir: PathBuf,
    pub home: Option<PathBuf>,
    /// Claude Code's folder of user settings and rules.
    pub claude_dir: Option<PathBuf>,
    /// The file in which it keeps the user's MCP servers.
    pub claude_state: Option<PathBuf>,
    pub codex_dir: Option<PathBuf>,
    pub opencode_dir: Option<PathBuf>,
    /// The folder that Claude Code was started in; it tells its hooks.
    pub claude_launch_dir: Option<PathBuf>,
    pub embeddings: Embeddings,
    pub judge: Option<Endpoint>,
    pub now: Micros,
}

impl Environment {
    pub fn read() -> Result<Self> {
        let data_dir = folder_from("PITON_HOME")
            .or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("piton")))
            .context("there is no home folder to keep data in; set PITON_HOME")?;
        let home = etcetera::home_dir().ok().map(resolved);
        Ok(Self {
            embeddings: embeddings(&data_dir),
            judge: text_from("PITON_LLM_URL").map(|url| Endpoint {
                url,
                model: text_from("PITON_LLM_MODEL").unwrap_or_default(),
                key: text_from("PITON_LLM_KEY"),
            }),
            data_dir,
            claude_dir: folder_from("CLAUDE_CONFIG_DIR")
                .or_else(|| Some(home.as_ref()?.join(".claude"))),
            claude_state: folder_from("CLAUDE_CONFIG_DIR")
                .or(home.clone())
                .map(|folder| folder.join(".claude.json")),
            codex_dir: folder_from("CODEX_HOME").or_else(|| Some(home.as_ref()?.join(".codex"))),
            opencode_dir: etcetera::base_strategy::Xdg::new()
                .ok()
                .map(|folders| folders.config_dir().join("opencode")),
            claude_launch_dir: folder_from("CLAUDE_PROJECT_DIR").map(resolved),
            home,
            now: jiff::Timestamp::now().as_microsecond(),
        })
    }

    /// For a process that lives longer than one event.
    pub fn as_of_now(&self) -> Self {
        Self { now: jiff::Timestamp::now().as_microsecond(), ..self.clone() }
    }

    /// For replaying a session at some time, with none of the user's own files and models.
    pub fn detached(now: Micros) -> Self {
        Self {
            data_dir: PathBuf::new(),
            home: None,
            claude_dir: None,
            claude_state: None,
            codex_dir: None,
            opencode_dir: None,
            claude_launch_dir: None,
            embeddings: Embeddings::default(),
            judge: None,
            now,
        }
    }

    /// A path as a person would write it: relative to `base` if it is inside, else to `~`.
    pub fn display(&self, path: &Path, base: &Path) -> String {
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home.as_ref()?).ok()?));
        let short = path.strip_prefix(base).ok().map(Path::to_owned).or_else(in_home);
        short.as_deref().unwrap_or(path).to_string_lossy().into_owned()
    }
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

/// Starts this program in a folder and leaves it running. If it cannot start, its work is done later.
pub fn start_in_background(arguments: &[&OsStr], folder: &Path) {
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
