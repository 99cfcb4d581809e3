//! The command line. The doc comments here are the help text.

pub mod ask;
pub mod eval;
mod groups;
pub mod history;
pub mod hosts;
pub mod proxy;
mod proxy_flags;
mod rules;
pub mod stats;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use piton_hosts::settings::SettingsScope;
use piton_hosts::{Host, default_host};
use piton_store::GuardMode;
pub use rules::{CheckFlags, ConfirmArgs, ListArgs, PhrasesArgs, RulesCommand, TestArgs};

/// Keeps what you tell a coding agent across context compactions, and stops calls that break it.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  piton audit                         See which rules past sessions broke or lost
  piton init                          Wire Claude Code in this project
  piton rules add \"never force push\"  Save a rule for every session here
  piton brief                         See what the agent gets after a compaction
  piton run -- python agent.py        Compact any agent's history word for word"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON, one object a line
    #[arg(long, global = true)]
    pub json: bool,
}

/// Reads the process's arguments. It exits after printing help or a usage error.
pub fn parse() -> Cli {
    let matches = groups::with_groups(Cli::command()).get_matches();
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

#[derive(Subcommand)]
pub enum Command {
    /// Wire a coding agent to Piton
    #[command(after_help = "\
Examples:
  piton init                Claude Code in this project, in .claude/settings.local.json
  piton init --user         Every project, in ~/.claude/settings.json
  piton init --agent codex  Codex in every project, in ~/.codex
  piton init --agent all    Every agent that is installed
  piton init --dry-run      Print the settings that would be written")]
    Init(InitArgs),
    /// Take Piton out of the agents' settings; your rules are kept
    #[command(after_help = "\
With --user and no --agent, it also undoes `piton enable`.

Examples:
  piton uninstall
  piton uninstall --user --agent claude")]
    Uninstall(WiringArgs),
    /// Show which rules past sessions broke or lost to compaction; needs no set-up
    #[command(after_help = "\
Examples:
  piton audit
  piton audit session.jsonl --html audit.html")]
    Audit {
        #[arg(help = format!(
            "Files or folders; by default all that {} have on this machine",
            hosts::with_transcripts("and")
        ))]
        #[arg(value_name = "TRANSCRIPT")]
        paths: Vec<PathBuf>,
        /// Write one self-contained page with a timeline; without a file, print it
        #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
        html: Option<PathBuf>,
    },
    /// Try the installed hooks, find faults and review where your rules are kept
    ///
    /// Exits with 1 if something keeps Piton from working.
    #[command(after_help = "\
Examples:
  piton doctor
  piton doctor --all")]
    Doctor {
        /// List every warning, and not only a few of each kind
        #[arg(long)]
        all: bool,
    },
    /// Measure where a rule is best kept, across compactions and sizes of rulebook
    Eval(eval::EvalArgs),
    /// Show whether Piton is wired, its rule files, the proxy's settings, and what is wrong
    #[command(after_help = "\
Examples:
  piton status
  piton status --json")]
    Status(proxy::Instance),
    /// Show what Piton has sent and stopped in this project, and what the proxy has saved
    #[command(after_help = "\
Examples:
  piton stats
  piton stats --days 7 --price 5 --cache-read 0.05")]
    Stats(stats::StatsArgs),
    /// Print what the agent would be given after a compaction
    #[command(after_help = "\
Examples:
  piton brief                                        The latest session in this project
  piton brief ~/.claude/projects/-my-app/1f3c.jsonl  Any transcript; nothing is saved")]
    Brief {
        #[arg(help = format!("A transcript of {}", hosts::with_transcripts("or")))]
        transcript: Option<PathBuf>,
    },
    /// Add, list, drop and share rules
    #[command(
        subcommand,
        after_help = "\
Examples:
  piton rules list
  piton rules add \"use pnpm, not npm\"
  piton rules drop 3m6ms7mj7g"
    )]
    Rules(RulesCommand),
    /// Show the kind and score of each item of a file
    #[command(after_help = "\
Examples:
  piton triage CLAUDE.md
  echo '{\"text\": \"no console logs!\"}' | piton triage --jsonl --source chat")]
    Triage(TriageArgs),
    /// Set up the optional model that matches rules to prompts by meaning
    #[command(
        subcommand,
        after_help = "\
Example:
  piton model fetch"
    )]
    Model(ModelCommand),
    /// Say whether a call would be stopped in this project's latest session, and why
    #[command(after_help = "\
Examples:
  piton check -- git push --force
  piton check -- 'cd web && npm install'
  piton check --write db/migrations/0042.sql")]
    Check(CallArgs),
    /// List the calls that were stopped in this project, and why
    #[command(after_help = "\
Examples:
  piton log
  piton log --limit 500 --json")]
    Log {
        /// How many of the latest to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
    },
    /// Show or set what happens to a call that breaks a rule
    #[command(after_help = "\
Examples:
  piton guard
  piton guard warn        Let calls run, and say which broke a rule
  piton guard off --user  In every project that has no mode of its own")]
    Guard {
        /// The new mode
        #[arg(value_parser = modes())]
        mode: Option<GuardMode>,
        /// For every project
        #[arg(long)]
        user: bool,
    },
    /// Shrink a rule file, policy or notes without rephrasing them or losing a rule
    ///
    /// Exits with 3 if the rules alone do not fit.
    #[command(after_help = "\
Examples:
  piton compact notes.md --ratio 0.5
  piton compact notes.md --budget 4000 > short.md")]
    Compact(CompactArgs),
    /// Cut a file into parts by topic, each with every rule that concerns it
    ///
    /// Exits with 3 if a part's rules alone do not fit.
    #[command(after_help = "\
Examples:
  piton split policy.md --budget 4000
  piton split policy.md --budget 4000 --out parts")]
    Split(SplitArgs),
    #[command(flatten)]
    Proxy(proxy::ProxyCommand),
    #[command(flatten)]
    History(history::HistoryCommand),
    /// Exchange rules, and on request history, with the team's database at PITON_TEAM_URL
    #[command(after_help = "\
Examples:
  piton sync
  piton sync --archive  Also share this project's history")]
    Sync(history::SyncArgs),
    /// Answer a question about a history or a file of any length, with references
    Ask(ask::AskArgs),
    /// Serve the archive and the rules to an agent, over MCP on standard input and output
    #[command(after_help = "\
Example:
  codex mcp add piton -- piton mcp")]
    Mcp,
    /// Print a shell's completions
    #[command(after_help = "\
Examples:
  piton completions bash > ~/.local/share/bash-completion/completions/piton
  piton completions fish > ~/.config/fish/completions/piton.fish")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command
    #[command(after_help = "\
Examples:
  piton man | man -l -
  piton man ~/.local/share/man/man1")]
    Man {
        /// Where to write the pages
        folder: Option<PathBuf>,
    },
    /// Run scripts for the parent process
    #[command(hide = true)]
    Sandbox,
    /// Compile the checks that a hook postponed
    #[command(hide = true)]
    Compile,
    /// Answer one event of an agent on standard input; always exits with 0
    #[command(after_help = "\
Example:
  echo '{\"hook_event_name\": \"SessionStart\", \"session_id\": \"test\"}' | piton hook")]
    Hook {
        /// The host that sends the event; by default it is told from the event
        #[arg(long, value_parser = hosts::parser(<dyn Host>::has_hooks), ignore_case = true)]
        agent: Option<&'static dyn Host>,
        /// This is hook I of the N that each send a part of the brief
        #[arg(long, value_name = "I/N")]
        part: Option<String>,
        /// The host passes on a brief of any length
        #[arg(long, conflicts_with = "part")]
        unlimited: bool,
    },
}

#[derive(Subcommand)]
pub enum ModelCommand {
    /// Download the model (90 MB) from the Hugging Face hub, and embed this project's rules
    #[command(after_help = "\
Examples:
  piton model fetch
  PITON_MODEL_DIR=~/models piton model fetch")]
    Fetch,
    /// Embed this project's new rules now; Piton also does this by itself
    #[command(after_help = "\
Example:
  piton model embed")]
    Embed,
}

#[derive(Args)]
pub struct TriageArgs {
    /// The file; standard input if there is none
    pub file: Option<PathBuf>,
    /// Read lines of {"text": …}, and print one line of JSON for each
    #[arg(long)]
    pub jsonl: bool,
    /// Whether the text is from a rule file or was said in chat
    #[arg(long, value_enum, default_value_t = TextSource::File)]
    pub source: TextSource,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TextSource {
    Chat,
    File,
}

#[derive(Args)]
pub struct InitArgs {
    #[command(flatten)]
    pub wiring: WiringArgs,
    #[arg(long, help = hosts::compact_flag())]
    pub compact: bool,
    #[arg(long, help = hosts::init_flag("mark Piton's hooks as trusted, instead of reviewing them there"))]
    pub trust: bool,
    #[arg(long, help = hosts::init_flag("also add a provider that goes through the proxy"))]
    pub proxy: bool,
}

#[derive(Args)]
pub struct WiringArgs {
    #[arg(long, value_parser = hosts::choice_parser(), ignore_case = true)]
    #[arg(help = format!("By default, `init` wires {} and `uninstall` unwires all", default_host().name()))]
    pub agent: Option<hosts::AgentChoice>,
    /// Change your own settings, for every project
    #[arg(long)]
    pub user: bool,
    /// Print the result and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Change settings files even if git tracks them
    #[arg(long)]
    pub force: bool,
}

impl WiringArgs {
    pub fn scope(&self) -> SettingsScope {
        if self.user { SettingsScope::User } else { SettingsScope::Project }
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("size").required(true))]
pub struct CompactArgs {
    /// The file, which is not changed; - is standard input
    pub file: PathBuf,
    /// The most characters to keep
    #[arg(long, value_name = "N", group = "size")]
    pub budget: Option<usize>,
    /// The share of the file to keep, above 0 and up to 1
    #[arg(long, value_name = "R", group = "size")]
    pub ratio: Option<f64>,
}

#[derive(Args)]
pub struct SplitArgs {
    /// The file, which is not changed; - is standard input
    pub file: PathBuf,
    /// The most characters in a part
    #[arg(long, value_name = "N")]
    pub budget: usize,
    /// Write the parts to new files in this folder instead of printing them
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct CallArgs {
    /// Check writing this file
    #[arg(long, value_name = "PATH")]
    pub write: Option<PathBuf>,
    /// Check reading this file
    #[arg(long, value_name = "PATH")]
    pub read: Option<PathBuf>,
    /// Check this shell command; it is not run
    #[arg(trailing_var_arg = true)]
    pub command: Vec<String>,
}

fn modes() -> impl TypedValueParser<Value = GuardMode> {
    PossibleValuesParser::new(["enforce", "warn", "off"])
        .try_map(|name| GuardMode::from_name(&name).ok_or("unknown mode"))
}
