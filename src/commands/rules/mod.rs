//! `piton rules`.

mod agent;
mod confirm;
mod edit;
pub(super) mod files;
mod find;
mod list;
mod phrases;
mod test;
mod transfer;
mod view;

pub(super) use agent::{for_agent, record};
use anyhow::{Result, ensure};
use piton_core::Globs;
use piton_session::rulebook::{Rulebook, TOO_MANY_RULES};
use piton_store::{BookKey, Ledger, MAX_RULES};

use super::Context;
use crate::cli::RulesCommand;

pub(super) fn run(context: &Context, command: RulesCommand) -> Result<()> {
    let saves = matches!(
        command,
        RulesCommand::Add { .. } | RulesCommand::Keep { .. } | RulesCommand::Import { .. }
    );
    let may_share = matches!(
        command,
        RulesCommand::Add { team: true, .. }
            | RulesCommand::Keep { team: true, .. }
            | RulesCommand::Drop { .. }
    );
    match command {
        RulesCommand::Add { text, user, team, paths, checks } => edit::add(
            context,
            &text.join(" "),
            edit::Audience::new(context, user, team)?,
            &paths,
            &checks,
        ),
        RulesCommand::List(options) => list::run(context, &options),
        RulesCommand::Search { words, limit } => find::search(context, &words.join(" "), limit),
        RulesCommand::Suggest => find::suggest(context),
        RulesCommand::Show { id } => view::show(context, &id),
        RulesCommand::Drop { ids } => edit::drop(context, &ids),
        RulesCommand::Keep { ids, user, team } => {
            edit::keep(context, &ids, edit::Audience::new(context, user, team)?)
        }
        RulesCommand::Confirm(options) => confirm::run(context, &options),
        RulesCommand::Import { files, user } => transfer::import(context, &files, user),
        RulesCommand::Export { user } => transfer::export(context, user),
        RulesCommand::Test(options) => test::run(context, &options),
        RulesCommand::Phrases(options) => phrases::run(context, &options),
    }?;
    if saves {
        context.embed_if_able();
    }
    if may_share { super::sync::after_change(context) } else { Ok(()) }
}

impl Context {
    fn rulebook(&self, ledger: &Ledger) -> piton_store::Result<Rulebook> {
        Rulebook::whole(ledger, &self.env, &self.project)
    }

    /// The project that a saved rule belongs to; `None` for all of the user's.
    fn owner(&self, is_users: bool) -> Option<String> {
        if is_users { None } else { Some(self.project.id.clone()) }
    }

    fn saved(&self, is_users: bool, globs: Globs) -> BookKey {
        BookKey::Saved { project: self.owner(is_users), globs }
    }

    fn ensure_within_limit(&self, ledger: &Ledger, is_users: bool) -> Result<()> {
        let count = ledger.count_rules(
            &self.owner(is_users).unwrap_or_default(),
            &self.project.worktree_name(),
        )?;
        ensure!(count <= MAX_RULES, "nothing was saved: {TOO_MANY_RULES}");
        Ok(())
    }
}

fn reach(is_users: bool) -> &'static str {
    if is_users { "every project" } else { "this project" }
}
