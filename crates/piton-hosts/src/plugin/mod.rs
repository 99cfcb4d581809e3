//! A plugin that passes a host's events to `piton hook`, in the format of Claude Code's hooks.
//!
//! Its source is a TypeScript module in the host's folder that imports `client.ts`. `piton init`
//! joins the two into one file. The file goes among the user's own settings, where hosts load it
//! without asking for trust.

mod events;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use events::{input_of, parse};
use serde_json::json;

use crate::diagnostics::Severity;
use crate::host_file::{CREATION_MARK, HostFile, Rewrite};
use crate::inspection::Inspection;
use crate::settings::{BriefWiring, PendingCall, SetupContext};
use crate::{BriefRoom, Capabilities, Host, UserEnvironment};

const FILE: &str = "piton.ts";
const CLIENT: &str = include_str!("client.ts");
const CLIENT_IMPORT: &str = "/plugin/client.ts\";";
const PROGRAM: &str = "const PROGRAM: string = ";
const AGENT: &str = "const AGENT: string = ";

/// What any plugin can do. It keeps the brief with the session, and takes one of any length.
pub const CAPABILITIES: Capabilities = Capabilities {
    counts_bytes: false,
    can_lift_budget: true,
    keeps_brief_on_resume: true,
    ..Capabilities::LEAST
};

pub struct Plugin {
    pub host: &'static dyn Host,
    /// The subfolder of the host's user folder from which it loads plugins.
    pub folder: &'static str,
    pub source: Cow<'static, str>,
    pub init_command: &'static str,
}

impl Plugin {
    pub fn path(&self, env: &UserEnvironment) -> Result<PathBuf> {
        let folder = self.host.user_dir(env).context("there is no home folder; set HOME")?;
        Ok(folder.join(self.folder).join(FILE))
    }

    /// The text of the installed plugin. `None` if there is no file, or it is not Piton's.
    pub fn installed(&self, env: &UserEnvironment) -> Result<Option<String>> {
        let Ok(path) = self.path(env) else { return Ok(None) };
        let file = HostFile::load(&path, "")?;
        Ok(file.text().contains(CREATION_MARK).then(|| file.text().to_owned()))
    }

    pub fn install(&self, setup: &SetupContext<'_>) -> Result<Rewrite> {
        Rewrite::own_file(&self.path(setup.env)?, &self.text(setup.program()?))
    }

    pub fn uninstall(&self, env: &UserEnvironment) -> Result<Rewrite> {
        Rewrite::without_own_file(&self.path(env)?)
    }

    pub fn inspect(&self, inspection: &mut Inspection<'_>) {
        let env = inspection.setup.env;
        let (path, text) = match (self.path(env), self.installed(env)) {
            (Ok(path), Ok(Some(text))) => (path, text),
            (_, Err(error)) => {
                return inspection.diagnostics.error("settings", Severity::Warning, &error);
            }
            _ => return,
        };
        let (file, fix) = (inspection.display(&path), format!("run `{}` again", self.init_command));
        let Some(program) = program_in(&text) else {
            inspection.add_file(&file);
            return inspection.diagnostics.problem("hooks", format!("{file} is damaged"), fix);
        };
        inspection.add_hook(&file, &program, self.init_command);
        if !text.trim_start_matches('\u{feff}').lines().eq(self.text(&program).lines()) {
            let text = format!("{file} was edited, or is from another version");
            inspection.diagnostics.warning("hooks", text, fix);
        }
    }

    pub fn brief_wiring(&self, env: &UserEnvironment) -> Option<BriefWiring> {
        self.installed(env).ok()??;
        let (file, init_command) = (self.path(env).ok()?, self.init_command);
        Some(BriefWiring { file, room: BriefRoom::Unlimited, init_command })
    }

    pub fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        let mut names = self.host.settings().folder_name().split('/').chain([FILE]);
        if names.any(call.may_write)
            && let Ok(path) = self.path(call.env)
            && call.mentions_piton(&path)
        {
            return vec![path];
        }
        Vec::new()
    }

    fn text(&self, program: &Path) -> String {
        // opencode would call each export as a plugin.
        let client = CLIENT.lines().map(|line| line.trim_start_matches("export "));
        let own = self.source.lines().filter(|line| !line.ends_with(CLIENT_IMPORT));
        // A JSON string is a TypeScript string.
        let filled = client.chain([""]).chain(own).map(|line| match line {
            _ if line.starts_with(PROGRAM) => {
                format!("{PROGRAM}{};\n", json!(program.to_string_lossy()))
            }
            _ if line.starts_with(AGENT) => format!("{AGENT}{};\n", json!(self.host.id())),
            _ => format!("{line}\n"),
        });
        filled.collect()
    }
}

pub fn program_in(text: &str) -> Option<PathBuf> {
    let literal = text.lines().find_map(|line| line.strip_prefix(PROGRAM)?.strip_suffix(';'))?;
    serde_json::from_str(literal).ok()
}
