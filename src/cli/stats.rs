//! The arguments of `piton stats`.

use clap::Args;

#[derive(Args)]
pub struct StatsArgs {
    /// Only the last N days
    #[arg(long, value_name = "N")]
    pub days: Option<u16>,
    /// What a million input tokens cost, to see the proxy's saving in that currency
    #[arg(long, value_parser = amount)]
    pub price: Option<f64>,
    /// What a cached token costs to read, as a multiple of that
    #[arg(long, default_value_t = 0.1, value_name = "R", value_parser = amount)]
    pub cache_read: f64,
    /// What a cached token costs to write, as a multiple of the same
    #[arg(long, default_value_t = 1.25, value_name = "R", value_parser = amount)]
    pub cache_write: f64,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("give a number, 0 or more")
}
