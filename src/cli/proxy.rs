//! The proxy's commands and flags.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

#[derive(Subcommand)]
pub enum Proxy {
    /// Run the proxy, which compacts any agent's history word for word
    #[command(after_help = "\
Examples:
  piton serve
  piton serve --threshold 64000 --openai-upstream http://localhost:8080")]
    Serve {
        #[command(flatten)]
        instance: Instance,
        #[command(flatten)]
        sharing: Sharing,
        #[command(flatten)]
        tuning: Tuning,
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
        tuning: Tuning,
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
        tuning: Tuning,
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
    /// Show what the proxy has saved, from the usage that providers reported
    #[command(after_help = "\
Examples:
  piton stats
  piton stats --days 7 --price 5 --cache-read 0.05")]
    Stats(Pricing),
}

/// Without either flag, a proxy only takes the team's rules and erasures.
#[derive(Args)]
pub struct Sharing {
    /// Send the team's database this project's cut plans, prompts and archive
    #[arg(long, conflicts_with_all = ["private", "shadow"])]
    pub share_history: bool,
    /// Never contact the team's database, even for its rules
    #[arg(long)]
    pub private: bool,
}

#[derive(Args, Default)]
pub struct Instance {
    /// The proxy's port [default: 8257]
    #[arg(long)]
    pub port: Option<u16>,
    /// A named instance, which has a port of its own
    #[arg(long, value_parser = name)]
    pub name: Option<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Settings")]
pub struct Tuning {
    /// Cut a history that passes this many tokens [default: 200000]
    #[arg(long, value_name = "TOKENS")]
    pub threshold: Option<usize>,
    /// How many of the model's latest turns stay whole [default: 3]
    #[arg(long, value_name = "N")]
    pub keep_recent: Option<usize>,
    /// What a cut does [default: digest]
    #[arg(long, value_enum, ignore_case = true)]
    pub strategy: Option<Strategy>,
    /// Other defaults
    #[arg(long, value_enum, ignore_case = true)]
    pub preset: Option<Preset>,
    /// Whose words the user role holds after the first prompt [default: auto]
    #[arg(long, value_enum, ignore_case = true)]
    pub user_turns: Option<UserTurns>,
    /// A longer result leaves only a reference [default: 500]
    #[arg(long, value_name = "N")]
    pub result_max_chars: Option<usize>,
    /// Clip the model's text in a digest; 0 is no limit [default: 0]
    #[arg(long, value_name = "N")]
    pub thought_max_chars: Option<usize>,
    /// Clip its thinking [default: 0]
    #[arg(long, value_name = "N")]
    pub thinking_max_chars: Option<usize>,
    /// Leave thinking out of digests
    #[arg(long)]
    pub drop_thinking: bool,
    /// Clip a call's arguments [default: 150]
    #[arg(long, value_name = "N")]
    pub cmd_max_chars: Option<usize>,
    /// The room for your words in a digest; pinned rules may take more [default: 20000]
    #[arg(long, value_name = "N")]
    pub human_max_chars: Option<usize>,
    /// Where Anthropic's routes go [default: https://api.anthropic.com]
    #[arg(long, value_name = "URL")]
    pub anthropic_upstream: Option<String>,
    /// Where OpenAI's routes go [default: https://api.openai.com]
    #[arg(long, value_name = "URL")]
    pub openai_upstream: Option<String>,
    /// The address to listen on [default: 127.0.0.1]
    #[arg(long)]
    pub host: Option<String>,
    /// Plan and report, but forward every request as it came
    #[arg(long)]
    pub shadow: bool,
    /// Answer 400 if a request cannot be cut to the threshold
    #[arg(long)]
    pub strict: bool,
    /// How many histories to remember in memory [default: 4096]
    #[arg(long, value_name = "N")]
    pub store_max_entries: Option<usize>,
    /// And in how many bytes [default: 67108864]
    #[arg(long, value_name = "N")]
    pub store_max_bytes: Option<usize>,
    /// Write each request, before and after, to a file in this folder
    #[arg(long, value_name = "FOLDER")]
    pub debug_dir: Option<PathBuf>,
    /// Log every request
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Strategy {
    /// Put one digest in place of the old turns
    Digest,
    /// Only put references in place of old tool results
    Clear,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Preset {
    /// CliffCompaction's paper: a threshold of 16000, and thinking clipped to 300 characters
    Paper,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum UserTurns {
    /// Tell from the history
    Auto,
    /// A person's
    Person,
    /// Tool output, which makes no rules
    Tool,
}

#[derive(Args)]
pub struct Pricing {
    /// Only the last N days
    #[arg(long, value_name = "N")]
    pub days: Option<u16>,
    /// What a million input tokens cost, to see the saving in that currency
    #[arg(long, value_parser = amount)]
    pub price: Option<f64>,
    /// What a cached token costs to read, as a multiple of that
    #[arg(long, default_value_t = 0.1, value_name = "R", value_parser = amount)]
    pub cache_read: f64,
    /// And to write
    #[arg(long, default_value_t = 1.25, value_name = "R", value_parser = amount)]
    pub cache_write: f64,
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_valid = is_plain && (1..=32).contains(&text.len());
    is_valid.then(|| text.to_owned()).ok_or("use up to 32 letters, digits, - and _")
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("give a number, 0 or more")
}
