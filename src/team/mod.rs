//! The way to the team's database, as the user has set it up. No hook connects to it.

mod remote;
mod replica;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use piton_team::{Team, Url};
pub use remote::{author, name_of, normalised};
pub use replica::Replica;

use crate::environment::{self, text_from};

/// For a command that is all about the team: to connect, and for each statement.
const TIMEOUT: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(30));
/// For one that has done its work here already.
const BRIEFLY: Duration = Duration::from_secs(2);

pub fn is_set() -> bool {
    text_from("PITON_TEAM_URL").is_some()
}

pub fn url() -> Option<piton_team::Result<Url>> {
    Some(Url::parse(&text_from("PITON_TEAM_URL")?, text_from("PGPASSWORD").as_deref()))
}

pub fn connect() -> Result<Team> {
    Ok(Team::connect(&required_url()?, TIMEOUT.0)?.with_timeout(TIMEOUT.1))
}

pub fn connect_briefly() -> Result<Team> {
    Ok(Team::connect(&required_url()?, BRIEFLY)?)
}

fn required_url() -> Result<Url> {
    Ok(url().context(
        "no team database is set; set PITON_TEAM_URL, or team.url in the settings file",
    )??)
}

/// Starts `piton sync` and does not wait for it.
pub fn sync_in_background(folder: &Path) {
    if is_set() {
        environment::start_in_background(&["sync".as_ref(), "--background".as_ref()], folder);
    }
}
