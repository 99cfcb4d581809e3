//! `piton init` and `piton uninstall`. Each host says what its files are to become, and only then
//! is any of them written.

mod claude;
mod codex;
mod git;
mod opencode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Context;
use crate::cli::{Agent, Init, Wiring};
use crate::host_file::Rewrite;
use crate::{project, terminal};

/// What to do for one host.
struct Plan {
    /// The first has the hooks, if the host has any.
    files: Vec<Rewrite>,
    /// What the user has to know or do next.
    advice: String,
}

impl Plan {
    fn changed(&self) -> impl Iterator<Item = &Rewrite> {
        self.files.iter().filter(|file| file.is_changed)
    }

    fn is_idle(&self) -> bool {
        self.changed().next().is_none()
    }

    /// The files that change, or else the first.
    fn names(&self, context: &Context) -> String {
        let name = |file: &Rewrite| context.env.display(&file.path, &context.project.worktree);
        let names = Vec::from_iter(self.changed().map(name));
        if names.is_empty() { name(&self.files[0]) } else { names.join(" and ") }
    }

    fn carry_out(&self, context: &Context, wiring: &Wiring, summary: &str) -> Result<()> {
        for file in self.changed().filter(|_| !wiring.dry_run) {
            file.save()?;
            if file.is_new || !file.path.exists() {
                git::exclude(&context.project, &file.path, file.is_new);
            }
        }
        let first = self.changed().next().unwrap_or(&self.files[0]);
        let file = project::text_of(&first.path);
        if context.json {
            let changed = first.is_changed;
            terminal::print_json([
                json!({"file": file, "changed": changed, "dry_run": wiring.dry_run}),
            ])?;
        } else if wiring.dry_run && first.is_changed {
            for other in self.changed().skip(1) {
                terminal::note(&format!("{} would change too", other.path.display()));
            }
            terminal::note(&format!("nothing was written; {file} would become:"));
            terminal::print_verbatim(first.text.trim_end())?;
        } else {
            terminal::print(&terminal::inert(&format!("{summary}\n{}", self.advice)))?;
        }
        Ok(())
    }
}

pub(super) fn init(context: &Context, init @ Init { wiring, .. }: &Init) -> Result<()> {
    let agent = wiring.agent.unwrap_or(Agent::Claude);
    ensure!(
        agent == Agent::Codex || !(init.trust || init.proxy),
        "--trust and --proxy go with --agent codex"
    );
    let plan = match agent {
        Agent::Claude => claude::init(context, wiring.user),
        Agent::Codex => codex::init(context, init),
        Agent::Opencode => opencode::init(context, wiring.user),
    }?;
    let reach = if wiring.user || agent == Agent::Codex { "every project" } else { "this project" };
    let summary = match plan.is_idle() {
        true => format!("Piton is already wired in {}.", plan.names(context)),
        false => format!("Wired {} for {reach} in {}.", agent.name(), plan.names(context)),
    };
    plan.carry_out(context, wiring, &summary)
}

pub(super) fn uninstall(context: &Context, wiring: &Wiring) -> Result<()> {
    let (mut plans, mut faults) = (Vec::new(), Vec::new());
    let agents = [Agent::Claude, Agent::Codex, Agent::Opencode];
    for agent in agents.into_iter().filter(|&agent| wiring.agent.is_none_or(|it| it == agent)) {
        let plan = match agent {
            Agent::Claude => claude::uninstall(context, wiring.user),
            Agent::Codex => codex::uninstall(context),
            Agent::Opencode => opencode::uninstall(context, wiring.user),
        };
        match plan {
            Ok(plan) => plans.push(plan),
            Err(error) => faults.push(error.to_string()),
        }
    }
    let data = context.env.display(&context.env.data_dir, &context.project.worktree);
    for plan in plans.iter().filter(|plan| !plan.is_idle()) {
        let summary =
            format!("Removed Piton from {}. Your rules are still in {data}.", plan.names(context));
        plan.carry_out(context, wiring, &summary)?;
    }
    ensure!(faults.is_empty(), faults.join("\n  and "));
    if plans.iter().all(Plan::is_idle) {
        let other = match wiring.user {
            true => "a project, run `piton uninstall` in it",
            false => "every project, add --user",
        };
        let summary = format!("Piton is not wired here. If it was wired for {other}.");
        plans[0].carry_out(context, wiring, &summary)?;
    }
    Ok(())
}
