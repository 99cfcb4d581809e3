//! Piton in Codex's settings: the hooks, the MCP server and, on request, a provider that goes
//! through the proxy.
//!
//! Only the user's settings are used. A project's hooks would run only once the project is trusted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::config::CodexConfig;
use super::trust::TrustRecord;
use super::{Codex, FOLDER};
use crate::diagnostics::Severity;
use crate::hooks_file::{HooksFile, HooksFormat, NeededEvent, Shell};
use crate::host_file::HostFile;
use crate::inspection::Inspection;
use crate::settings::{
    BriefWiring, HostSettings, InstallOptions, PendingCall, READY, SettingsPlan, SettingsScope,
    SetupContext,
};
use crate::{BriefRoom, Host, UserEnvironment};

const HOOKS: &str = "hooks.json";
pub(super) const CONFIG: &str = "config.toml";
const FORMAT: HooksFormat = HooksFormat {
    events: &EVENTS,
    has_context_limit: true,
    unix_shell: Shell::Users,
    ..HooksFormat::USUAL
};
const EVENTS: [NeededEvent; 6] = [
    NeededEvent::vital("SessionStart"),
    NeededEvent::vital("UserPromptSubmit"),
    NeededEvent::vital("PreToolUse"),
    NeededEvent::vital("SubagentStart"),
    NeededEvent::vital("Stop"),
    NeededEvent::useful("PostToolUse", Some("update_plan|request_user_input")),
];
const BLANK: &str = "{\n  \"description\": \"Made by piton init\"\n}\n";
const INIT: &str = "piton init --agent codex";
const UNTRUSTED: &str = "One step is left: Codex skips hooks in silence until you trust them.\n\
    Start `codex` and review them with /hooks, or run `piton init --agent codex --trust`.";
const PROVIDER: &str = "\nTo go through the proxy, keep it running (`piton enable`) and start \
    `codex -c model_provider=piton`.";

impl HostSettings for Codex {
    fn folder_name(&self) -> &'static str {
        FOLDER
    }

    fn is_user_wide(&self) -> bool {
        true
    }

    fn takes_trust_and_proxy(&self) -> bool {
        true
    }

    fn files(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<Vec<PathBuf>> {
        Ok(vec![path_of(HOOKS, setup.env)?, path_of(CONFIG, setup.env)?])
    }

    /// Codex has deprecated the folder in `CODEX_HOME`.
    fn skills_folder(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Option<PathBuf> {
        Some(setup.env.home.as_ref()?.join(".agents").join("skills"))
    }

    fn install(
        &self,
        setup: &SetupContext<'_>,
        options: &InstallOptions<'_>,
    ) -> Result<SettingsPlan> {
        let (mut hooks, mut config) = (load_hooks(setup)?, load_config(setup)?);
        let program = setup.program()?;
        // A hook that the user trusted stays trusted if only its options change.
        let mut trusted = TrustRecord::with_older(&hooks, setup.env);
        trusted.retain(|old| old.program == program && config.trusts(old));
        hooks.wire(program, BriefRoom::for_rules(setup.rules_max_chars, &Self))?;
        config.register(program)?;
        if options.add_proxy {
            config.add_provider(&(options.find_proxy)()?)?;
        }
        let records = TrustRecord::of_each(&hooks, setup.env);
        for record in &records {
            if options.trust || trusted.iter().any(|old| old.place == record.place) {
                config.trust(record)?;
            }
        }
        let is_trusted = records.iter().all(|record| config.trusts(record));
        let mut advice = String::from(if is_trusted { READY } else { UNTRUSTED });
        if options.add_proxy {
            advice += PROVIDER;
        }
        let files = vec![hooks.rewrite(), config.rewrite()];
        Ok(SettingsPlan { files, advice, ..SettingsPlan::default() })
    }

    fn uninstall(&self, setup: &SetupContext<'_>, _: SettingsScope) -> Result<SettingsPlan> {
        let (mut hooks, mut config) = (load_hooks(setup)?, load_config(setup)?);
        config.unwire(&TrustRecord::with_older(&hooks, setup.env));
        hooks.unwire()?;
        let files = vec![hooks.rewrite(), config.rewrite()];
        let mut plan = SettingsPlan { files, ..SettingsPlan::default() };
        if config.chosen_proxy().is_some() {
            plan.advice = "Codex still goes through the proxy. Take out `model_provider = \"piton\"`, and uninstall again.".into();
        }
        Ok(plan)
    }

    fn inspect(&self, inspection: &mut Inspection<'_>) {
        if self.user_dir(inspection.setup.env).is_some()
            && let Err(error) = inspect(inspection)
        {
            inspection.diagnostics.error("settings", Severity::Warning, &error);
        }
    }

    fn brief_wiring(&self, env: &UserEnvironment, _: &Path) -> Option<BriefWiring> {
        let file = HostFile::load(&path_of(HOOKS, env).ok()?, BLANK).ok()?;
        HooksFile::parse(file, &Codex, &FORMAT, None).ok()?.brief_wiring(INIT)
    }

    fn protected_files(&self, call: &PendingCall<'_>) -> Vec<PathBuf> {
        if [HOOKS, CONFIG, FOLDER].into_iter().any(call.may_write)
            && let Some(folder) = self.user_dir(call.env)
            && call.mentions_piton(&folder.join(HOOKS))
        {
            return vec![folder.join(HOOKS), folder.join(CONFIG)];
        }
        Vec::new()
    }
}

fn path_of(name: &str, env: &UserEnvironment) -> Result<PathBuf> {
    Ok(Codex.user_dir(env).context("there is no home folder; set HOME or CODEX_HOME")?.join(name))
}

fn load_hooks(setup: &SetupContext<'_>) -> Result<HooksFile> {
    let file = HostFile::load(&path_of(HOOKS, setup.env)?, BLANK)?;
    HooksFile::parse(file, &Codex, &FORMAT, setup.program.as_deref())
}

fn load_config(setup: &SetupContext<'_>) -> Result<CodexConfig> {
    CodexConfig::load(&path_of(CONFIG, setup.env)?)
}

fn inspect(inspection: &mut Inspection<'_>) -> Result<()> {
    let hooks = load_hooks(inspection.setup)?;
    let events = hooks.inspect(inspection, INIT);
    if events.is_empty() {
        return Ok(());
    }
    hooks.check_events(&events, inspection, INIT);
    let config = match load_config(inspection.setup) {
        Ok(config) => config,
        Err(error) => {
            inspection.diagnostics.error("settings", Severity::Problem, &error);
            return Ok(());
        }
    };
    let file = inspection.display(&config.file.path);
    if config.disables_hooks() {
        let text = format!("{file} turns hooks off in [features]");
        inspection.diagnostics.problem("hooks", text, "remove that");
    }
    if !TrustRecord::of_each(&hooks, inspection.setup.env)
        .iter()
        .all(|record| config.trusts(record))
    {
        let text = "Codex does not trust Piton's hooks, and skips them in silence".into();
        let fix = format!("review them with /hooks in Codex, or run `{INIT} --trust`");
        inspection.diagnostics.problem("trust", text, fix);
    }
    if let Some(program) = config.server() {
        inspection.check_program(&file, Path::new(program), INIT);
    }
    inspection.installation.proxies.extend(config.chosen_proxy().map(str::to_owned));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// What `init` advises a user who has trusted hooks that run `command`.
    fn advice_after_trusting(command: &str) -> String {
        let home = tempfile::tempdir().unwrap();
        let env = UserEnvironment { home: Some(home.path().into()), ..UserEnvironment::EMPTY };
        let setup = SetupContext {
            env: &env,
            worktree: home.path(),
            program: Some("/bin/piton".into()),
            is_program_on_path: false,
            rules_max_chars: 1000,
            find_program: |_| None,
            tracked_text: |_| None,
        };
        let mut hooks = load_hooks(&setup).unwrap();
        hooks.wire(Path::new("/bin/piton"), BriefRoom::Unlimited).unwrap();
        let text = hooks.rewrite().text.replace("/bin/piton hook --agent codex", command);
        fs::create_dir(home.path().join(FOLDER)).unwrap();
        fs::write(&hooks.file.path, text).unwrap();
        let mut config = load_config(&setup).unwrap();
        for record in TrustRecord::of_each(&load_hooks(&setup).unwrap(), &env) {
            config.trust(&record).unwrap();
        }
        fs::write(&config.file.path, config.rewrite().text).unwrap();

        let options = InstallOptions {
            compact: false,
            scope: SettingsScope::User,
            trust: false,
            add_proxy: false,
            find_proxy: &|| unreachable!(),
        };
        let plan = Codex.install(&setup, &options).unwrap();
        assert_eq!(plan.files[0].text, hooks.rewrite().text);
        plan.advice
    }

    #[test]
    fn trust_carries_over_to_the_new_command_but_not_to_another_binary() {
        assert_eq!(advice_after_trusting("/bin/piton hook"), READY);
        assert_eq!(advice_after_trusting("/old/piton hook"), UNTRUSTED);
    }
}
