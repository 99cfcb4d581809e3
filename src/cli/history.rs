//! The commands of the archive.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};

use super::hosts::with_transcripts;

#[derive(Subcommand)]
pub enum HistoryCommand {
    #[command(about = format!("Archive transcripts of {}, or lists of messages", with_transcripts("or")))]
    #[command(after_help = format!("\
Examples:
  piton import --all
  piton import session.jsonl runs/
  {} ID > session.json && piton import session.json", piton_hosts::export::COMMAND))]
    Import(ImportArgs),
    /// Find what was said or seen in this project's sessions
    #[command(after_help = "\
Examples:
  piton search why the migration failed
  piton search --exact 'ECONNRESET' --role result --since 2d
  piton search --all --regex 'port \\d+'")]
    Search(SearchArgs),
    /// Print the whole original behind a reference
    #[command(after_help = "\
Examples:
  piton show 7g2kq0m4xd
  piton show 7g2k --lines 120-160
  piton show 7g2k --around 2")]
    Show(ShowArgs),
    /// Print a past session's rules, task and last steps, to go on with it
    #[command(after_help = "\
Examples:
  piton resume
  piton resume 1f3c --json")]
    Resume {
        /// Its name, or the start of that; by default this project's latest that holds more than
        /// the question "where were we?"
        session: Option<String>,
    },
    /// List the archived sessions, the latest first
    #[command(after_help = "\
Example:
  piton sessions --all")]
    Sessions {
        /// Of every project
        #[arg(long)]
        all: bool,
    },
    /// Show a session as stretches between compactions, turns and calls
    #[command(after_help = "\
Examples:
  piton outline
  piton outline 1f3c --turn 12")]
    Outline(OutlineArgs),
    /// Print a whole session
    #[command(after_help = "\
Examples:
  piton export > session.md
  piton export 1f3c --json")]
    Export {
        /// Its name, or the start of that; by default this project's latest
        session: Option<String>,
    },
    /// Erase a session, a text or whatever matches a pattern, for good
    #[command(after_help = "\
Examples:
  piton forget 7g2kq0m4xd
  piton forget --session 1f3c
  piton forget --exact hunter2 --dry-run")]
    Forget(ForgetArgs),
    /// Remove the oldest sessions from the archive
    #[command(after_help = "\
Examples:
  piton gc --older-than 90d
  piton gc --max-size 500MB")]
    Gc(GcArgs),
}

#[derive(Args)]
pub struct ImportArgs {
    /// Files, or folders to look through
    #[arg(value_name = "FILE", required_unless_present = "all")]
    pub paths: Vec<PathBuf>,
    #[arg(help = format!("Every transcript that {} have on this machine", with_transcripts("and")))]
    #[arg(long)]
    pub all: bool,
    /// As a hook starts it: silent, and once more after the host has caught up
    #[arg(long, hide = true)]
    pub background: bool,
}

#[derive(Args)]
pub struct SyncArgs {
    /// Also share the archived history
    #[arg(long)]
    pub archive: bool,
    /// For every project on this machine
    #[arg(long)]
    pub all: bool,
    /// As a hook starts it: once at a time, with faults in the log
    #[arg(long, hide = true)]
    pub background: bool,
}

#[derive(Args, Default)]
pub struct SearchArgs {
    /// Words, unless --exact or --regex is given
    #[arg(required = true)]
    pub query: Vec<String>,
    /// Find the text as it is
    #[arg(long, conflicts_with = "regex")]
    pub exact: bool,
    /// Find a regular expression
    #[arg(long)]
    pub regex: bool,
    /// In every project
    #[arg(long)]
    pub all: bool,
    /// Also in the agent's bookkeeping, and in Piton's own briefs and searches
    #[arg(long)]
    pub hidden: bool,
    /// In the history that the team has shared
    #[arg(long)]
    pub team: bool,
    /// Only in this session; the start of its name is enough
    #[arg(long)]
    pub session: Option<String>,
    /// Only user, assistant, thinking, call, result, system, summary, title or record; can be repeated
    #[arg(long, value_delimiter = ',')]
    pub role: Vec<String>,
    /// Only this tool's calls and results
    #[arg(long)]
    pub tool: Option<String>,
    /// Only the calls that name a path with this in it, and their results
    #[arg(long)]
    pub path: Option<String>,
    /// Only from a date, a time or an age such as 3h or 2d
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only before one
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
    /// How many to list [default: 20 for words, else 1000]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Args)]
pub struct ShowArgs {
    /// The reference in a brief, a digest or a hit
    #[arg(value_name = "REF")]
    pub reference: String,
    /// Only these lines: 120, 120-160 or 120-
    #[arg(long, value_name = "RANGE")]
    pub lines: Option<String>,
    /// Also this many entries before and after it
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub around: u32,
}

#[derive(Args, Default)]
pub struct OutlineArgs {
    /// Its name, or the start of that; by default this project's latest
    pub session: Option<String>,
    /// Only this turn, with its calls
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// Every turn with its calls
    #[arg(long)]
    pub calls: bool,
    /// Have the model at PITON_LLM_URL sum up each stretch, or the one turn
    #[arg(long)]
    pub summarise: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true))]
pub struct ForgetArgs {
    /// The text behind a reference, wherever it occurs
    #[arg(value_name = "REF", group = "what")]
    pub reference: Option<String>,
    /// A session with its subagents
    #[arg(long, group = "what")]
    pub session: Option<String>,
    /// This text, wherever it occurs; the words around it stay
    #[arg(long, value_name = "TEXT", group = "what", allow_hyphen_values = true)]
    pub exact: Option<String>,
    /// The same for each text that a regular expression matches
    #[arg(long, value_name = "PATTERN", group = "what", allow_hyphen_values = true)]
    pub regex: Option<String>,
    /// Let this text be stored again from now on; nothing erased comes back
    #[arg(long, value_name = "TEXT", group = "what", allow_hyphen_values = true)]
    pub undo: Option<String>,
    /// Erase a pattern from all of the team's projects, and not only from this one
    #[arg(long, conflicts_with_all = ["reference", "session", "undo"])]
    pub all: bool,
    /// Only say what a pattern would erase
    #[arg(long, conflicts_with_all = ["reference", "session", "undo"])]
    pub dry_run: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("limit").required(true).multiple(true))]
pub struct GcArgs {
    /// Those last active before a date, or longer ago than an age such as 90d
    #[arg(long, value_name = "WHEN", group = "limit")]
    pub older_than: Option<String>,
    /// As many as it takes to reach a size such as 500MB
    #[arg(long, value_name = "SIZE", group = "limit")]
    pub max_size: Option<bytesize::ByteSize>,
}
