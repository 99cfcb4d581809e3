//! `piton search`.

use std::fmt::Write;

use anyhow::{Context as _, Result, anyhow, ensure};
use piton_core::history::Role;
use piton_core::search::{Grouping, Pattern, Query};
use piton_session::archive::meaning;
use piton_store::{Filter, Hit, WordQuery};

use super::{json_of, label_of};
use crate::cli::history::SearchArgs;
use crate::commands::Context;
use crate::team;
use crate::terminal::{self, DIM, ID};

const DEFAULT_WORD_HITS: usize = 20;
const DEFAULT_PATTERN_HITS: usize = 1000;

pub(super) fn run(context: &Context, search: &SearchArgs) -> Result<()> {
    let is_pattern = search.exact || search.regex;
    let limit =
        search.limit.unwrap_or(if is_pattern { DEFAULT_PATTERN_HITS } else { DEFAULT_WORD_HITS });
    let hits = find(context, search, limit)?;
    if context.json {
        let folders = context.project_folders();
        terminal::print_json(hits.iter().map(|Hit { entry, place }| {
            let mut json = json_of(entry, &folders);
            (json["line"], json["excerpt"]) = (place.line.into(), place.excerpt.as_str().into());
            json
        }))?;
    } else if hits.is_empty() {
        terminal::note(if search.all {
            "nothing was found"
        } else {
            "nothing was found in this project; --all looks in every one"
        });
    } else {
        let mut text = String::new();
        for Hit { entry, place } in &hits {
            let excerpt = terminal::inert(&place.excerpt);
            writeln!(
                text,
                "{ID}{}{ID:#} {DIM}{}{DIM:#}\n  {}: {excerpt}",
                entry.reference,
                label_of(entry),
                place.line
            )?;
        }
        terminal::print(&text)?;
    }
    if is_pattern && hits.len() == limit && search.limit.is_none() {
        terminal::note(&format!("these are the newest {limit}; --limit gives more"));
    }
    Ok(())
}

pub(in crate::commands) fn find(
    context: &Context,
    search: &SearchArgs,
    limit: usize,
) -> Result<Vec<Hit>> {
    let query = search.query.join(" ");
    ensure!(!query.is_empty(), "the query is empty");
    let roles: Vec<Role> = search.role.iter().map(|name| role(name)).collect::<Result<_>>()?;
    let filter = Filter {
        omits_hidden: !(search.hidden || roles.contains(&Role::Record)),
        roles,
        tool: search.tool.clone(),
        path: search.path.as_ref().map(|path| path.trim_start_matches("./").to_owned()),
        since: search.since.as_deref().map(|time| context.time(time)).transpose()?,
        until: search.until.as_deref().map(|time| context.time(time)).transpose()?,
        ..Filter::default()
    };
    // Marks alone, such as `=>`, make no words.
    let is_pattern = search.exact || search.regex || Query::new(&query).terms.is_empty();
    let pattern = if is_pattern { Some(pattern(&query, search.regex)?) } else { None };
    if search.team {
        let is_own = context.is_confined || !(search.all || search.session.is_some());
        let project = if is_own { Some(context.team_name()?) } else { None };
        let (team, filter) =
            (team::connect()?, Filter { project, session: search.session.clone(), ..filter });
        if let Some(project) = &filter.project {
            ensure!(team.admits(project)?, piton_team::Error::NoMember(project.clone()));
        }
        return Ok(match pattern {
            Some(pattern) => team.grep(&pattern, &filter, limit),
            None => team.search(&query, &filter, limit),
        }?);
    }
    let archive = context.fresh_archive()?;
    let Filter { project, session, .. } =
        context.scope(&archive, search.session.as_deref(), search.all)?;
    let filter = Filter { project, session, ..filter };
    if let Some(pattern) = pattern {
        return Ok(archive.grep(&pattern, &filter, limit)?);
    }
    let grouping =
        if search.limit.is_some() { Grouping::FullSessions } else { Grouping::FewPerSession };
    let query = WordQuery { words: &query, grouping };
    meaning::search(&archive, &context.env.embeddings, &query, &filter, limit)
}

pub(super) fn pattern(text: &str, is_regex: bool) -> Result<Pattern> {
    let pattern = if is_regex { Pattern::regex(text) } else { Pattern::exact(text) };
    pattern.map_err(|fault| anyhow!("cannot search for this: {fault}"))
}

fn role(name: &str) -> Result<Role> {
    let name = name.trim().to_lowercase();
    let role = Role::from_name(if name == "tool" { "result" } else { &name })
        .filter(|role| role.is_history());
    role.with_context(|| format!("unknown role `{name}`; use user, assistant, thinking, call, result, system, summary, title or record"))
}
