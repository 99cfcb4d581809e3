//! The tool `search`.

use anyhow::{Context as _, Result, bail};
use piton_store::Hit;

use super::page::{Page, quoted};
use super::{Arguments, Server};
use crate::cli::history::SearchArgs;
use crate::commands::history::{self, label_of};

const HITS_PER_PAGE: usize = 15;

impl Server {
    pub(super) fn search(&self, given: Arguments, page: Page) -> Result<String> {
        let Arguments {
            query, mode, role, tool, path, session, since, until, team, hidden, ..
        } = given;
        let (exact, regex) = match mode.as_deref().unwrap_or("words") {
            "words" => (false, false),
            "exact" => (true, false),
            "regex" => (false, true),
            other => bail!("unknown mode `{other}`; use words, exact or regex"),
        };
        let (query, role) = (vec![query.context("give a query")?], Vec::from_iter(role));
        let search = SearchArgs {
            query,
            exact,
            regex,
            session,
            role,
            tool,
            path,
            since,
            until,
            team: team == Some(true),
            hidden: hidden == Some(true),
            ..SearchArgs::default()
        };
        let end = page.number * HITS_PER_PAGE;
        let hits = history::search::find(&self.context, &search, end + 1)?;
        let shown = hits.iter().take(end).skip(end - HITS_PER_PAGE).map(|Hit { entry, place }| {
            format!(
                "{} {}, line {}\n{}\n",
                entry.reference,
                label_of(entry),
                place.line,
                quoted(&place.excerpt)
            )
        });
        let mut text = String::from_iter(shown);
        if text.is_empty() {
            return Ok(
                "Nothing was found in this project's history. Try other words, or mode \"exact\"."
                    .into(),
            );
        }
        if hits.len() > end {
            text += &format!("There is more: ask for page {}.", page.number + 1);
        }
        Page::new(None).of_history(&text)
    }
}
