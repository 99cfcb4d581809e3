//! What each host's settings say about Piton. Nothing is run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use piton_hosts::claude::servers::{self, Servers};
use piton_hosts::claude::settings::{self, Entry, Settings};
use piton_hosts::codex::{self, Seal};
use piton_hosts::opencode;
use serde_json::Value;

use super::{Context, Findings, Level};
use crate::environment;

pub const NOT_WIRED: &str = "Claude Code does not run Piton here";

#[derive(Default)]
pub struct Wiring {
    /// The settings files that name Piton.
    pub files: Vec<String>,
    /// Whether any host is set to run the hooks.
    pub has_hooks: bool,
    /// Those whose program exists.
    pub hooks: Vec<Hook>,
    /// The base URLs by which hosts expect to reach the proxy.
    pub proxies: Vec<String>,
}

pub struct Hook {
    pub file: String,
    pub program: PathBuf,
    /// The command that wires it again.
    pub remedy: String,
}

struct Inspector<'a> {
    context: &'a Context,
    findings: &'a mut Findings,
    wiring: Wiring,
}

pub fn inspect(context: &Context, findings: &mut Findings) -> Wiring {
    let mut inspector = Inspector { context, findings, wiring: Wiring::default() };
    if let Some(fault) = &environment::SETTINGS.fault {
        inspector.findings.problem("settings", fault.clone(), "correct the file");
    }
    inspector.claude();
    for result in [inspector.codex(), inspector.opencode(false), inspector.opencode(true)] {
        if let Err(error) = result {
            inspector.findings.fault("settings", Level::Warning, &error);
        }
    }
    inspector.wiring
}

impl Inspector<'_> {
    fn name(&self, path: &Path) -> String {
        self.context.env.display(path, &self.context.project.worktree)
    }

    fn claude(&mut self) {
        let Context { env, project, .. } = self.context;
        let own =
            settings::project_files(&project.worktree).into_iter().map(|path| (path, "piton init"));
        let (mut loaded, mut events) = (Vec::new(), HashSet::new());
        for (path, remedy) in
            own.chain(settings::user_file(&env.user).map(|it| (it, "piton init --user")))
        {
            match Settings::load(&path, &self.context.setup())
                .and_then(|it| Ok((self.hooks(&it, remedy)?, it)))
            {
                Ok((own, settings)) => {
                    events.extend(own);
                    loaded.push(settings);
                }
                Err(error) => self.findings.fault("settings", Level::Problem, &error),
            }
        }
        for settings in loaded.iter().filter(|settings| settings.disables_hooks()) {
            let text = format!("{} sets \"disableAllHooks\"", self.name(&settings.file.path));
            self.findings.problem("hooks", text, "remove that");
        }
        if let Some(settings) = loaded.iter().find(|settings| settings.enables_plugin()) {
            let (file, remedy) = (self.name(&settings.file.path), "piton init");
            self.add_hook(&file, Path::new("piton"), remedy);
            if !events.is_empty() {
                let text =
                    "both the plugin and the settings run Piton, so briefs come twice".into();
                self.findings.warning(
                    "hooks",
                    text,
                    "run `piton uninstall`, or turn the plugin off",
                );
            }
        }
        if let Some(first) = loaded.first().filter(|_| !events.is_empty()) {
            self.missing(first, &events, "piton init");
            self.claudes_server(&loaded);
        }
    }

    /// Returns the events that a file has Piton's hook for.
    fn hooks(&mut self, settings: &Settings, remedy: &str) -> Result<Vec<String>> {
        let (file, entries) = (self.name(&settings.file.path), settings.entries()?);
        let mut programs = HashSet::new();
        for entry in entries.iter().filter(|entry| programs.insert(&entry.program)) {
            self.add_hook(&file, &entry.program, remedy);
        }
        for Entry { event, matcher, .. } in &entries {
            let Some(matcher) = matcher else { continue };
            let is_vital = event == "SessionStart" && !matcher.contains("compact");
            let text =
                format!("{file} runs the {event} hook only for {matcher}; remove its \"matcher\"");
            self.findings.fault(
                "hooks",
                if is_vital { Level::Problem } else { Level::Warning },
                &text,
            );
        }
        Ok(entries.into_iter().map(|entry| entry.event).collect())
    }

    fn add_hook(&mut self, file: &str, program: &Path, remedy: &str) {
        self.wiring.has_hooks = true;
        let found = self.program(file, program, remedy);
        let hook = |program| Hook { file: file.into(), program, remedy: remedy.into() };
        self.wiring.hooks.extend(found.map(hook));
        self.add_file(file);
    }

    fn add_file(&mut self, file: &str) {
        if !self.wiring.files.iter().any(|known| known == file) {
            self.wiring.files.push(file.into());
        }
    }

    /// Finds a program as a shell would.
    fn program(&mut self, file: &str, written: &Path, remedy: &str) -> Option<PathBuf> {
        let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|it| written.strip_prefix(it).ok());
        let path = in_home.zip(self.context.env.home()).map(|(rest, home)| home.join(rest));
        let found = which::which(path.as_deref().unwrap_or(written)).ok();
        if found.is_none() {
            let text = format!("{file} runs {}, which is gone", written.display());
            self.findings.problem("binary", text, format!("run `{remedy}` again"));
        }
        found
    }

    fn missing(&mut self, settings: &Settings, events: &HashSet<String>, remedy: &str) {
        if let Some(event) = settings.events.iter().find(|&&event| !events.contains(event)) {
            let text = format!("the {event} hook is missing");
            self.findings.problem("hooks", text, format!("run `{remedy}` again"));
        }
    }

    fn claudes_server(&mut self, loaded: &[Settings]) {
        let project = &self.context.project;
        let [own, users] = [false, true].map(|is_users| {
            let servers = Servers::load(&self.context.setup(), is_users);
            servers.inspect_err(|error| self.findings.fault("mcp", Level::Problem, error)).ok()
        });
        let registered = [(&own, "piton init"), (&users, "piton init --user")]
            .into_iter()
            .find_map(|(it, remedy)| {
                Some((it.as_ref()?.program()?, self.name(&it.as_ref()?.file.path), remedy))
            });
        let Some((program, file, remedy)) = registered else {
            let text =
                "Claude Code has no MCP server of Piton's, so the agent searches by shell only";
            return self.findings.warning("mcp", text.into(), "run `piton init` again");
        };
        self.program(&file, Path::new(&program), remedy);
        if own.is_none_or(|own| own.program().is_none()) {
            return;
        }
        // Claude Code has kept the user's answer in each of these places.
        let state = users.map(|it| it.value()["projects"][project.worktree_name()].clone());
        let places: Vec<Value> = loaded.iter().map(Settings::value).chain(state).collect();
        let lists = |key: &str| {
            let mut names = places.iter().filter_map(|place| place[key].as_array()).flatten();
            names.any(|name| name == servers::NAME)
        };
        if lists("disabledMcpjsonServers") {
            let fix = "take \"piton\" out of \"disabledMcpjsonServers\", or run `claude mcp reset-project-choices`";
            self.findings.problem("mcp", format!("the MCP server in {file} was refused"), fix);
        } else if !lists(settings::APPROVED)
            && !places.iter().any(|it| it["enableAllProjectMcpServers"] == true)
        {
            let text = format!("the MCP server in {file} is not approved");
            self.findings.problem("mcp", text, "run `piton init` again");
        }
    }

    fn codex(&mut self) -> Result<()> {
        const REMEDY: &str = "piton init --agent codex";
        let Some(hooks) =
            codex::user_dir(&self.context.env.user).map(|_| codex::hooks(&self.context.setup()))
        else {
            return Ok(());
        };
        let hooks = hooks?;
        let events = HashSet::from_iter(self.hooks(&hooks, REMEDY)?);
        if events.is_empty() {
            return Ok(());
        }
        self.missing(&hooks, &events, REMEDY);
        let config = codex::Config::load(&self.context.env.user);
        let Ok(config) =
            config.inspect_err(|it| self.findings.fault("settings", Level::Problem, it))
        else {
            return Ok(());
        };
        let file = self.name(&config.file.path);
        if config.disables_hooks() {
            self.findings.problem(
                "hooks",
                format!("{file} turns hooks off in [features]"),
                "remove that",
            );
        }
        if !Seal::of_each(&hooks)?.iter().all(|seal| config.trusts(seal)) {
            let text = "Codex does not trust Piton's hooks, and skips them in silence".into();
            let fix = format!("review them with /hooks in Codex, or run `{REMEDY} --trust`");
            self.findings.problem("trust", text, fix);
        }
        if let Some(program) = config.server() {
            self.program(&file, Path::new(program), REMEDY);
        }
        self.wiring.proxies.extend(config.chosen_proxy().map(str::to_owned));
        Ok(())
    }

    fn opencode(&mut self, is_users: bool) -> Result<()> {
        if is_users && self.context.env.user.config_dir.is_none() {
            return Ok(());
        }
        let remedy =
            format!("piton init --agent opencode{}", if is_users { " --user" } else { "" });
        for config in opencode::Config::both(&self.context.setup(), is_users)? {
            let (file, routed) = (self.name(&config.file.path), config.routed());
            if let Some(program) = config.server() {
                self.program(&file, Path::new(&program), &remedy);
                self.add_file(&file);
                if routed.is_empty() {
                    let text = format!(
                        "{file} sends no provider through the proxy, so opencode keeps no rule"
                    );
                    self.findings.problem(
                        "proxy",
                        text,
                        format!("follow the advice of `{remedy}`"),
                    );
                }
            }
            self.wiring.proxies.extend(routed.into_iter().map(|(_, url)| url));
        }
        Ok(())
    }
}
