//! The arguments of `piton rules`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};

#[derive(Args)]
#[command(group = ArgGroup::new("check").multiple(true))]
#[command(next_help_heading = "Explicit checks, in place of those from the rule's words")]
pub struct CheckFlags {
    /// Stop writing to these paths; each of the four can be repeated
    #[arg(long, value_name = "GLOB", group = "check")]
    pub no_write: Vec<String>,
    /// Stop reading these paths
    #[arg(long, value_name = "GLOB", group = "check")]
    pub no_read: Vec<String>,
    /// Stop commands that have these words and flags
    #[arg(long, value_name = "COMMAND", group = "check", allow_hyphen_values = true)]
    pub no_run: Vec<String>,
    /// Stop this tool or MCP server
    #[arg(long, value_name = "NAME", group = "check")]
    pub no_tool: Vec<String>,
    /// Ask you about such calls instead of denying them
    #[arg(long, requires = "check")]
    pub ask: bool,
    /// Only deliver the rule, and stop no call for it
    #[arg(long, conflicts_with = "check")]
    pub unenforced: bool,
}

#[derive(Args)]
pub struct ListArgs {
    /// List only the items of this rule file
    pub file: Option<PathBuf>,
    /// Also list the items of every rule file, as --json always does
    #[arg(long)]
    pub files: bool,
    /// List everything: rule files, dropped rules, and all else that you said
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("which"))]
pub struct ConfirmArgs {
    /// Ids of rules or of written checks; with none, you are asked about each check that waits
    #[arg(value_name = "ID", group = "which")]
    pub ids: Vec<String>,
    /// Every check in .piton/rules.toml that waits to be confirmed
    #[arg(long, group = "which")]
    pub all: bool,
    /// Make them only pause again
    #[arg(long, requires = "which")]
    pub undo: bool,
}

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Save a rule for every session in this project
    #[command(after_help = "\
Examples:
  piton rules add \"use pnpm, not npm\"
  piton rules add --user \"write British English\"
  piton rules add --path 'db/**' \"migrations are append-only\"
  piton rules add --no-run 'terraform apply' \"only CI changes the infrastructure\"")]
    Add {
        /// The rule, kept word for word
        #[arg(required = true)]
        text: Vec<String>,
        /// Save it for every project
        #[arg(long)]
        user: bool,
        /// Share it with everyone who works on this repository
        #[arg(long, conflicts_with = "user")]
        team: bool,
        /// Deliver it only for paths that match; can be repeated
        #[arg(long = "path", value_name = "GLOB")]
        paths: Vec<String>,
        #[command(flatten)]
        checks: CheckFlags,
    },
    /// List the rules that you saved or said in this project, and sum up its rule files
    #[command(after_help = "\
Examples:
  piton rules list
  piton rules list CLAUDE.md
  piton rules list --all --json")]
    List(ListArgs),
    /// Find the rules that concern a task or a topic, best first
    #[command(after_help = "\
Example:
  piton rules search add a discount field")]
    Search {
        /// What you are about to do, in any words
        #[arg(required = true)]
        words: Vec<String>,
        /// How many to list
        #[arg(long, default_value_t = 10, value_name = "N")]
        limit: usize,
    },
    /// List the rules that you said in several sessions and have not saved
    #[command(after_help = "\
Example:
  piton rules suggest")]
    Suggest,
    /// Show a rule in full, with where it came from
    #[command(after_help = "\
Example:
  piton rules show 3m6m")]
    Show {
        /// The rule's id, or its first four or more characters
        id: String,
    },
    /// Stop delivering and enforcing rules; they stay in the history
    #[command(after_help = "\
Examples:
  piton rules drop 3m6ms7mj7g
  piton rules drop docs/style.md  Undo an import, or exclude a rule file")]
    Drop {
        /// Ids of rules, or rule files
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Keep rules from a session for the whole project, or bring back dropped or quiet ones
    #[command(after_help = "\
Examples:
  piton rules keep 3m6ms7mj7g
  piton rules keep --user 3m6m")]
    Keep {
        /// Ids of rules, or rule files that were excluded
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Keep them for every project
        #[arg(long)]
        user: bool,
        /// Share them with everyone who works on this repository
        #[arg(long, conflicts_with = "user")]
        team: bool,
    },
    /// Make checks firm that would otherwise only pause a call
    ///
    /// Piton's guesses, and the checks in .piton/rules.toml, pause a call once and let it through
    /// when the agent repeats it. Once you confirm them on this machine, they stop it or ask you.
    #[command(after_help = "\
Examples:
  piton rules confirm
  piton rules confirm 3m6ms7mj7g
  piton rules confirm --undo 3m6m")]
    Confirm(ConfirmArgs),
    /// Take rules from Markdown, plain text or an export
    ///
    /// A file inside the project is followed as it changes. From any other, the rules are copied.
    #[command(after_help = "\
Examples:
  piton rules import docs/style.md
  piton rules import --user ~/rules.jsonl")]
    Import {
        /// Files to read; - is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Copy the rules for every project
        #[arg(long)]
        user: bool,
    },
    /// Print the saved and imported rules, as Markdown or, with their paths, as JSON
    #[command(after_help = "\
Examples:
  piton rules export >> CLAUDE.md
  piton rules export --json > rules.jsonl")]
    Export {
        /// Print the rules saved for every project
        #[arg(long)]
        user: bool,
    },
    /// Try the checks in .piton/rules.toml on their examples and on your archived calls
    ///
    /// It exits with 1 if an example fails or the file has an error.
    #[command(after_help = "\
Examples:
  piton rules test
  piton rules test 12 --since 30d")]
    Test(TestArgs),
    /// List the rules that lack search phrases, or add phrases to .piton/rules.toml
    ///
    /// Phrases say when a rule matters. If a brief cannot hold all rules, a prompt or a call finds
    /// the ones that it needs by them. They are never sent to an agent.
    #[command(after_help = "\
Examples:
  piton rules phrases
  piton rules phrases --write
  echo 'pn7677qw75: add a discount | show the order total' | piton rules phrases --add -")]
    Phrases(PhrasesArgs),
}

#[derive(Args)]
pub struct PhrasesArgs {
    /// Have the language model at PITON_LLM_URL write them
    #[arg(long)]
    pub write: bool,
    /// Take them from lines of `ID: phrase | phrase | phrase`; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["write", "limit"])]
    pub add: Option<PathBuf>,
    /// List or write for at most this many rules
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Args)]
pub struct TestArgs {
    /// List all hits of one check, named by its first line or its id
    #[arg(value_name = "LINE")]
    pub check: Option<String>,
    /// Only calls from a date, a time or an age such as 3h or 2d
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Only calls before one
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
}
