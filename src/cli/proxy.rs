//! The proxy's commands and flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand};

pub use super::proxy_flags::ProxyFlags;
use crate::settings;

#[derive(Subcommand)]
pub enum ProxyCommand {
    /// Run the proxy, which compacts any agent's history word for word
    #[command(after_help = "\
Examples:
  piton serve
  piton serve --threshold 64000 --openai-upstream http://localhost:8080")]
    Serve {
        #[command(flatten)]
        instance: Instance,
        #[command(flatten)]
        sharing: SharingArgs,
        #[command(flatten)]
        flags: ProxyFlags,
    },
    /// Run a command behind a proxy of its own
    #[command(after_help = "\
Examples:
  piton run -- claude
  piton run --preset paper -- python agent.py")]
    Run {
        /// The command; Piton exits with its code
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
        #[command(flatten)]
        flags: ProxyFlags,
    },
    /// Install the proxy as a user service, and point new shells at it
    #[command(after_help = "\
Examples:
  piton enable
  piton enable --name local --port 8258 --openai-upstream http://localhost:8080")]
    Enable {
        #[command(flatten)]
        instance: Instance,
        /// The shell profile to edit; by default that of $SHELL
        #[arg(long, value_name = "FILE")]
        profile: Option<PathBuf>,
        /// Leave the profile alone
        #[arg(long)]
        no_env: bool,
        #[command(flatten)]
        flags: ProxyFlags,
    },
    /// Remove the service, and its lines in the shell profile
    #[command(after_help = "\
Example:
  piton disable")]
    Disable {
        /// A named instance
        #[arg(long, value_parser = name)]
        name: Option<String>,
        /// The shell profile to edit; by default the one that `enable` did
        #[arg(long, value_name = "FILE")]
        profile: Option<PathBuf>,
    },
    /// Restart the service with the same settings
    #[command(after_help = "\
Example:
  piton restart")]
    Restart(Instance),
    /// Watch the proxy's sessions; q quits and p pauses
    #[command(after_help = "\
Examples:
  piton watch
  piton watch --json | jq .est_out")]
    Watch(Instance),
}

/// Without either flag, a proxy only takes the team's rules and erasures.
#[derive(Args)]
pub struct SharingArgs {
    /// Send the team's database this project's cut plans, prompts and archive
    #[arg(long, conflicts_with_all = ["private", "shadow"])]
    pub share_history: bool,
    /// Never contact the team's database, even for its rules
    #[arg(long)]
    pub private: bool,
}

#[derive(Args, Default)]
pub struct Instance {
    #[arg(long, help = settings::PORT.help())]
    pub port: Option<u16>,
    /// A named instance, which has a port of its own
    #[arg(long, value_parser = name)]
    pub name: Option<String>,
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_valid = is_plain && (1..=32).contains(&text.len());
    if is_valid { Ok(text.to_owned()) } else { Err("use up to 32 letters, digits, - and _") }
}
