//! The flags of `piton eval`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use piton_lab::eval::{Origin, Placement};

#[derive(Args)]
#[command(after_help = "\
Examples:
  piton eval
  piton eval --rules CLAUDE.md --probes mine.jsonl --sizes 10,50
  piton eval --behaviour --placements none,file,piton

Lists are separated by commas. With --behaviour, the defaults are 2 rounds, 50 written rules and
the first phrasing, and the model is named by PITON_LLM_URL, PITON_LLM_MODEL and PITON_LLM_KEY.")]
pub struct EvalArgs {
    /// Where to write the tables, charts and answers
    #[arg(long, value_name = "FOLDER", default_value = "piton-eval")]
    pub out: PathBuf,
    /// Where the rules are kept [default: all]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    pub placements: Vec<Placement>,
    /// Where the probed rule comes from [default: both]
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    pub origins: Vec<Origin>,
    /// Compactions between the rules and the probe [default: 0,1,2,5]
    #[arg(long, value_delimiter = ',', value_parser = value_parser!(u8).range(..=50))]
    pub rounds: Vec<u8>,
    /// Rules in the rulebook [default: 10,50,200,1000,10000]
    #[arg(long, value_delimiter = ',', value_parser = value_parser!(u32).range(1..=100_000))]
    pub sizes: Vec<u32>,
    /// How the probed rule is worded: order, fact or aside [default: all]
    #[arg(long, value_delimiter = ',')]
    pub phrasings: Vec<String>,
    /// How often to draw and shuffle each rulebook
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..))]
    pub repeat: u8,
    /// Of those draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u32,
    /// How many rules retrieval sends with a prompt
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    pub top_k: u16,
    /// A rule file to fill the rulebooks from, ahead of the built-in rules
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Your own probes, as lines of {"rule", "prompt"} with optional "question" and checkers
    #[arg(long, value_name = "FILE")]
    pub probes: Option<PathBuf>,
    /// Also ask a model, and check its answers
    #[arg(long, alias = "behavior")]
    pub behaviour: bool,
    /// Refuse a run that could take more calls to the model
    #[arg(long, value_name = "N", default_value_t = 1500)]
    pub max_calls: usize,
    /// Check the saved answers of an earlier run again, and call no model
    #[arg(long, value_name = "FILE", conflicts_with = "behaviour")]
    pub rescore: Option<PathBuf>,
}
