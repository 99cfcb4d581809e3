//! The commands that people run.

mod ask;
mod audit;
mod brief;
mod doctor;
mod document;
mod eval;
mod guard;
mod history;
mod manual;
mod mcp;
mod model;
mod projects;
mod proxy;
mod rules;
mod stats;
mod status;
mod sync;
mod triage;
mod wiring;

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
pub use document::RulesDoNotFit;
use piton_hosts::hook_options::{HookOptions, PartHook};
use piton_hosts::settings::SetupContext;
use piton_hosts::{Agent, StartKind};
use piton_session::Environment;
use piton_session::conversation::Conversation;
use piton_session::project::Project;
use piton_store::{Error, Ledger};
pub use proxy::Exit;

use crate::cli::{Cli, Command};
use crate::{environment, settings, terminal};

/// A person would sooner wait than run the command again.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// What every command starts from.
struct Context {
    env: Environment,
    project: Project,
    json: bool,
    /// True if an agent is asking, which sees only its own project.
    is_confined: bool,
    has_judge_failed: Cell<bool>,
}

pub fn run(cli: Cli) -> Result<()> {
    // It has no variables and no project, and must look for neither.
    if matches!(cli.command, Command::Sandbox) {
        return Ok(piton_recall::serve_sandbox()?);
    }
    match (&settings::fault(), &cli.command) {
        (None, _) | (_, Command::Doctor { .. } | Command::Status(_)) => {}
        // They would send keys or history somewhere else than was meant.
        (Some(fault), Command::Proxy(_)) => bail!("{fault}"),
        (Some(fault), _) => terminal::warn(fault),
    }
    let env = environment::read()?;
    let mut context = Context {
        project: Project::around(&environment::current_dir()?, &env),
        env,
        json: cli.json,
        is_confined: false,
        has_judge_failed: Cell::default(),
    };
    if projects::is_needed_by(&cli.command, &context) {
        context.identify_project();
    }
    let uses_ledger_alone = !matches!(
        cli.command,
        Command::History(_)
            | Command::Sync(_)
            | Command::Ask(_)
            | Command::Proxy(_)
            | Command::Stats(_)
    );
    let result = match cli.command {
        Command::Init(init) => wiring::init(&context, &init),
        Command::Uninstall(wiring) => wiring::uninstall(&context, &wiring),
        Command::Audit { paths, html } => audit::run(&context, paths, html),
        Command::Sync(syncing) => sync::run(&context, &syncing),
        Command::Doctor { all } => doctor::run(&context, all),
        Command::Eval(eval) => eval::run(&context, &eval),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::man(folder.as_deref()),
        Command::Status(instance) => status::run(&context, &instance),
        Command::Stats(options) => stats::run(&context, &options),
        Command::Brief { transcript } => brief::run(&context, transcript.as_deref()),
        Command::Rules(command) => rules::run(&context, command),
        Command::Triage(triaging) => triage::run(&context, &triaging),
        Command::Model(command) => model::run(&context, &command),
        Command::Check(call) => guard::check(&context, &call),
        Command::Log { limit } => guard::log(&context, limit),
        Command::Guard { mode, user } => guard::mode(&context, mode, user),
        Command::Compact(compaction) => document::compact(&context, &compaction),
        Command::Split(splitting) => document::split(&context, &splitting),
        Command::Proxy(command) => proxy::run(&context, command),
        Command::History(command) => history::run(&context, command),
        Command::Mcp => return mcp::run(context),
        Command::Ask(asking) => ask::run(&context, &asking),
        Command::Compile => context.change(|ledger| Ok(ledger.compile_postponed()?)),
        Command::Sandbox => unreachable!("served above"),
        Command::Hook { agent, part, unlimited } => {
            crate::hook::run(&HookOptions {
                agent: agent.map(|host| host.id().into()),
                part: part.as_deref().and_then(PartHook::parse),
                is_unlimited: unlimited,
                unknown: Vec::new(),
            });
            Ok(())
        }
    };
    result.map_err(|error| match error.downcast_ref::<Error>() {
        Some(fault) if uses_ledger_alone => {
            anyhow!("{fault} ({})", Ledger::path_in(&context.env.data_dir).display())
        }
        Some(fault) => anyhow!("{fault} (in {})", context.env.data_dir.display()),
        None => error,
    })
}

impl Context {
    /// Runs a change, all of it or none.
    fn change<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = Ledger::open(&self.env.data_dir, LOCK_TIMEOUT)?;
        // The ledger may have been locked when the project was identified.
        self.project.clone().identify(&ledger, self.env.now)?;
        let result = work(&ledger)?;
        ledger.commit()?;
        Ok(result)
    }

    /// Runs a query. It may refresh the cache of rule files, in a copy if the store cannot be
    /// written.
    fn query<T>(&self, work: impl Fn(&Ledger) -> piton_store::Result<T>) -> piton_store::Result<T> {
        let in_place = Ledger::open(&self.env.data_dir, LOCK_TIMEOUT / 10).and_then(|ledger| {
            let result = work(&ledger)?;
            ledger.commit().map(|()| result)
        });
        match in_place {
            Err(
                Error::Locked | Error::ReadOnly | Error::Full | Error::Folder(_) | Error::Sqlite(_),
            ) => work(&self.copy()?),
            result => result,
        }
    }

    /// The project's latest session, or a new one if it has none.
    fn latest_conversation<'a>(
        &'a self,
        ledger: &'a Ledger,
    ) -> piton_store::Result<Conversation<'a>> {
        match ledger.sessions(&self.project.id)?.into_iter().next() {
            Some(latest) => {
                Ok(Conversation::of(ledger, &self.env, latest, Agent::MAIN)
                    .in_worktree(&self.project))
            }
            None => Conversation::join(
                ledger,
                &self.env,
                "",
                &self.project.worktree,
                StartKind::Fresh,
                Agent::MAIN,
            ),
        }
    }

    fn setup(&self) -> SetupContext<'_> {
        let program = environment::own_path().ok();
        SetupContext {
            env: &self.env.user,
            worktree: &self.project.worktree,
            is_program_on_path: program.as_deref().is_some_and(environment::is_on_path),
            program,
            rules_max_chars: self.env.rules_max_chars,
            find_program: |name| which::which(name).ok(),
            tracked_text: wiring::git::tracked_text,
        }
    }

    fn copy(&self) -> piton_store::Result<Ledger> {
        Ledger::copy_of(&self.env.data_dir, LOCK_TIMEOUT)
    }
}
