//! The commands of the archive. What they find is separate from how they print it, since the MCP
//! server shows the same.

mod forget;
mod gc;
mod import;
pub(super) mod outline;
mod passages;
pub(super) mod resume;
pub(super) mod search;
mod sessions;
pub(super) mod show;

use anyhow::{Context as _, Result, bail};
use jiff::civil::Date;
use jiff::tz::TimeZone;
pub(super) use passages::Passages;
use piton_session::archive;
use piton_session::project::remote;
use piton_store::{Archive, ArchivedEntry, Filter, Micros};
use serde_json::{Value, json};

use super::projects::ProjectFolders;
use super::{Context, LOCK_TIMEOUT};
use crate::cli::history::HistoryCommand;
use crate::terminal;

pub(super) fn run(context: &Context, command: HistoryCommand) -> Result<()> {
    match command {
        HistoryCommand::Import(import) => import::run(context, &import),
        HistoryCommand::Search(search) => search::run(context, &search),
        HistoryCommand::Show(show) => show::run(context, &show),
        HistoryCommand::Resume { session } => resume::run(context, session.as_deref()),
        HistoryCommand::Sessions { all } => sessions::list(context, all),
        HistoryCommand::Outline(outline) => outline::run(context, &outline),
        HistoryCommand::Export { session } => sessions::export(context, session.as_deref()),
        HistoryCommand::Forget(forget) => forget::run(context, &forget),
        HistoryCommand::Gc(gc) => gc::run(context, &gc),
    }
}

impl Context {
    pub(super) fn archive(&self) -> Result<Archive> {
        let folder = &self.env.data_dir;
        Archive::open(folder, LOCK_TIMEOUT)
            .map_err(|fault| anyhow::anyhow!("{fault} ({})", Archive::path_in(folder).display()))
    }

    /// The archive with the latest turns in it, unless it cannot be written just now.
    pub(super) fn fresh_archive(&self) -> Result<Archive> {
        let opened = self.archive()?;
        if let Err(fault) = archive::catch_up(&opened, &self.env, &self.project) {
            terminal::warn(&format!("the latest turns may be missing: {fault}"));
        }
        Ok(opened)
    }

    /// The project that an agent's tools are confined to; `None` for the user's commands.
    pub(super) fn confinement(&self) -> Option<&str> {
        if self.is_confined { Some(&self.project.id) } else { None }
    }

    /// What the team calls this project's history.
    fn team_name(&self) -> Result<String> {
        Ok(remote::name_of(&self.project.folder)?.unwrap_or_else(|| self.project.id.clone()))
    }

    /// The session whose name starts with `name`, or else the project's latest.
    pub(super) fn session_named(&self, archive: &Archive, name: Option<&str>) -> Result<String> {
        let Some(name) = name else {
            let latest = archive.sessions(Some(&self.project.id))?.into_iter().next();
            return Ok(latest
                .context("this project has no archived session; try `piton import --all`")?
                .name);
        };
        let names = Vec::from_iter(
            archive.sessions(self.confinement())?.into_iter().map(|session| session.name),
        );
        let starting =
            Vec::from_iter(names.iter().filter(|own| own.starts_with(name) && !name.is_empty()));
        match starting.as_slice() {
            _ if names.iter().any(|own| own == name) => Ok(name.to_owned()),
            [only] => Ok((*only).clone()),
            [] => bail!("no session is named {name}; `piton sessions --all` lists them"),
            _ => bail!("several sessions start with {name}; give more of the name"),
        }
    }

    /// A session's entries, every project's, or else this project's.
    fn scope(&self, archive: &Archive, session: Option<&str>, all: bool) -> Result<Filter> {
        let session = session.map(|name| self.session_named(archive, Some(name))).transpose()?;
        let is_own = self.is_confined || !(all || session.is_some());
        let project = if is_own { Some(self.project.id.clone()) } else { None };
        Ok(Filter { project, session, ..Filter::default() })
    }

    /// A date, a time, or an age such as `2d`.
    pub(super) fn time(&self, text: &str) -> Result<Micros> {
        let in_utc = |date: Date| date.to_zoned_datetime(TimeZone::UTC).map(|day| day.timestamp());
        let before_now = |age: jiff::Span| {
            Ok(jiff::Timestamp::from_microsecond(self.env.now)?
                .to_zoned_datetime(TimeZone::UTC)
                .checked_sub(age.abs())?
                .timestamp())
        };
        let text = text.trim();
        let time = text
            .parse()
            .or_else(|_| text.parse().and_then(in_utc))
            .or_else(|_| text.parse().and_then(before_now));
        let time = time.ok().with_context(|| {
            format!("invalid time `{text}`; write 2026-12-24, 2026-12-24T18:00Z, 3h or 2d")
        })?;
        Ok(time.as_microsecond())
    }
}

/// The fields that every listing of entries has.
fn json_of(entry: &ArchivedEntry, folders: &ProjectFolders) -> Value {
    let optional = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    json!({
        "ref": entry.reference.to_string(), "session": entry.session, "agent": optional(&entry.agent), "project": folders.of(&entry.project),
        "role": entry.role.name(), "tool": optional(&entry.tool.name), "paths": Vec::from_iter(entry.tool.paths.lines()),
        "error": entry.is_error, "at": terminal::timestamp(entry.at),
    })
}

/// An entry in a few words, after its reference.
pub(super) fn label_of(entry: &ArchivedEntry) -> String {
    let session: String = entry
        .session
        .chars()
        .take(if entry.session.starts_with("chat-") { 15 } else { 8 })
        .collect();
    let words = [
        entry.role.name(),
        &entry.tool.name,
        entry.tool.paths.lines().next().unwrap_or_default(),
        if entry.is_error { "(failed)" } else { "" },
        &format!("at {} in {session}", terminal::timestamp(entry.at)),
        if entry.agent.is_empty() { "" } else { "(subagent)" },
    ];
    terminal::inert(&Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" "))
        .replace('\n', " ")
}
