//! The flags of `piton ask`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use piton_recall::ask::{Limit, Limits};

const WEEK: u64 = 7 * 24 * 60 * 60;

#[derive(Args)]
#[command(after_help = "\
Examples:
  piton ask which port did staging use
  piton ask \"how many tests failed, and which most often?\" --file ci.log

The model is named by PITON_LLM_URL, PITON_LLM_MODEL and PITON_LLM_KEY. Without one, the best
search hits are printed.")]
pub struct AskArgs {
    /// The question, in quotes or as bare words
    #[arg(required = true)]
    pub question: Vec<String>,
    /// Ask about a text file, not this project's history; - is standard input
    #[arg(long, conflicts_with_all = ["session", "all"])]
    pub file: Option<PathBuf>,
    /// Ask about one session
    #[arg(long, value_name = "NAME")]
    pub session: Option<String>,
    /// Ask about every project
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Turns of the model that writes the scripts
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(2..))]
    max_turns: u32,
    /// Time for the whole question
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..=WEEK))]
    max_time: u64,
    /// Tokens read and written by all calls
    #[arg(long, value_name = "N", default_value_t = 500_000)]
    max_tokens: u64,
    /// Cost of all calls, at the prices below
    #[arg(long, value_name = "DOLLARS", default_value_t = 2.0, value_parser = dollars)]
    max_cost: f64,
    /// Price of a million tokens read
    #[arg(long, value_name = "DOLLARS", default_value_t = 3.0, value_parser = dollars)]
    input_price: f64,
    /// Price of a million tokens written
    #[arg(long, value_name = "DOLLARS", default_value_t = 15.0, value_parser = dollars)]
    output_price: f64,
    /// Time for each script, without its waits for the model
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u64).range(1..=WEEK))]
    max_script_time: u64,
    /// Memory for the scripts
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = value_parser!(u32).range(8..))]
    max_memory: u32,
    /// Calls that a script may have in flight at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u8).range(1..=64))]
    concurrency: u8,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        Limits {
            turns: self.max_turns,
            time: Duration::from_secs(self.max_time),
            tokens: self.max_tokens,
            cost: self.max_cost,
            input_price: self.input_price,
            output_price: self.output_price,
            script_time: Duration::from_secs(self.max_script_time),
            memory: (self.max_memory as usize).saturating_mul(1 << 20),
            concurrency: self.concurrency.into(),
        }
    }
}

/// What to do about a limit.
pub fn remedy(limit: Limit) -> &'static str {
    match limit {
        Limit::Turns => "raise --max-turns",
        Limit::Time => "raise --max-time",
        Limit::Tokens => "raise --max-tokens",
        Limit::Cost => "raise --max-cost, or give your model's --input-price and --output-price",
        Limit::Failures => "try a stronger model",
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("give an amount such as 0.5")
}
