//! The proxy as a user service of systemd or launchd.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use piton_hosts::UserEnvironment;
use piton_session::text_file;

use super::launchd::LaunchAgent;

enum Manager {
    Systemd,
    Launchd { log: PathBuf },
}

pub struct Service {
    manager: Manager,
    label: String,
    pub file: PathBuf,
}

/// What a service runs.
pub struct Launch {
    pub command: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl Service {
    pub fn named(name: &str, env: &UserEnvironment) -> Result<Self> {
        ensure!(cfg!(unix), "there is no service on Windows; use `piton run` or `piton serve`");
        let (home, config_dir) = crate::folders(env)?;
        let label = if name.is_empty() { "piton".to_owned() } else { format!("piton-{name}") };
        Ok(if cfg!(target_os = "macos") {
            let file = home.join(format!("Library/LaunchAgents/{label}.plist"));
            let log = home.join(format!("Library/Logs/{label}.log"));
            Self { manager: Manager::Launchd { log }, label, file }
        } else {
            let label = label + ".service";
            Self {
                manager: Manager::Systemd,
                file: config_dir.join("systemd/user").join(&label),
                label,
            }
        })
    }

    pub fn is_installed(&self) -> bool {
        self.file.exists()
    }

    /// Where to look if it does not run.
    pub fn log_hint(&self) -> String {
        match &self.manager {
            Manager::Systemd => format!("`journalctl --user -u {}`", self.label),
            Manager::Launchd { log } => log.display().to_string(),
        }
    }

    /// The text of its file, if it is installed.
    pub fn definition(&self) -> Option<Vec<u8>> {
        fs::read(&self.file).ok()
    }

    /// Installs and starts it, or else leaves things as they were.
    pub fn install(&self, launch: &Launch) -> Result<()> {
        let text = match &self.manager {
            Manager::Systemd => unit(launch),
            Manager::Launchd { log } => property_list(&self.label, launch, log),
        };
        self.define(text.as_bytes())
    }

    /// Installs and starts it from the text of a file.
    pub fn define(&self, text: &[u8]) -> Result<()> {
        let old = self.definition();
        text_file::replace(&self.file, text)
            .with_context(|| format!("cannot write {}", self.file.display()))?;
        let started = match self.manager {
            Manager::Systemd => {
                systemctl(&["daemon-reload"]).and_then(|()| systemctl(&["enable", &self.label]))
            }
            Manager::Launchd { .. } => Ok(()),
        };
        started.and_then(|()| self.restart()).inspect_err(|_| {
            _ = old.map_or_else(
                || fs::remove_file(&self.file),
                |old| text_file::replace(&self.file, &old),
            );
        })
    }

    pub fn restart(&self) -> Result<()> {
        match self.manager {
            Manager::Systemd => systemctl(&["restart", &self.label]),
            Manager::Launchd { .. } => self.agent()?.restart(&self.file),
        }
    }

    pub fn stop(&self) -> Result<()> {
        match self.manager {
            Manager::Systemd => systemctl(&["disable", "--now", &self.label]),
            Manager::Launchd { .. } => self.agent()?.stop(),
        }
    }

    /// Removes the file even if the service cannot be stopped.
    pub fn uninstall(&self) -> Result<()> {
        let stopped = self.stop();
        fs::remove_file(&self.file)
            .with_context(|| format!("cannot remove {}", self.file.display()))?;
        match self.manager {
            Manager::Systemd => stopped.and_then(|()| systemctl(&["daemon-reload"])),
            Manager::Launchd { .. } => stopped,
        }
    }

    fn agent(&self) -> Result<LaunchAgent<'_>> {
        let user = run("id", &["-u"])?;
        Ok(LaunchAgent::new(user.trim(), &self.label, &|words| run("launchctl", words).map(drop)))
    }
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    run("systemctl", &[&["--user"], arguments].concat()).map(drop)
}

/// Returns what the program printed.
fn run(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).output();
    let output = output.with_context(|| {
        format!("cannot run {program}; `piton run` and `piton serve` need no service")
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{program} {}` failed: {}",
        arguments.join(" "),
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn unit(Launch { command, variables }: &Launch) -> String {
    let quoted = |word: &str| {
        let word = word.replace('%', "%%");
        if !word.is_empty()
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "%-./:=_".contains(c))
        {
            return word;
        }
        format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    };
    let words = Vec::from_iter(command.iter().map(|word| quoted(&word.replace('$', "$$"))));
    let variables = variables
        .iter()
        .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))));
    format!(
        "[Unit]\nDescription=Piton proxy\n\n[Service]\nExecStart={}\n{}Restart=always\nRestartSec=1\n\n\
         [Install]\nWantedBy=default.target\n",
        words.join(" "),
        String::from_iter(variables)
    )
}

fn property_list(label: &str, Launch { command, variables }: &Launch, log: &Path) -> String {
    let string = |text: &str| {
        format!(
            "<string>{}</string>",
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )
    };
    let log = string(&log.to_string_lossy());
    let words = String::from_iter(command.iter().map(|word| string(word)));
    let variables = String::from_iter(
        variables.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))),
    );
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key>{}
<key>ProgramArguments</key><array>{words}</array>
<key>EnvironmentVariables</key><dict>{variables}</dict>
<key>StandardOutPath</key>{log}
<key>StandardErrorPath</key>{log}
<key>KeepAlive</key><true/>
<key>ExitTimeOut</key><integer>90</integer>
</dict></plist>
"#,
        string(label)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_text_in_both_formats() {
        let launch = Launch {
            command: vec![
                "/my apps/piton".into(),
                "serve".into(),
                "/a%b/$HOME/\"<&\"\nUser=root".into(),
            ],
            variables: vec![("PITON_HOME", "/my data".into())],
        };
        let log = Path::new("/Users/a&b/Library/Logs/piton.log");
        insta::assert_snapshot!(unit(&launch) + &property_list("piton", &launch, log));
    }
}
