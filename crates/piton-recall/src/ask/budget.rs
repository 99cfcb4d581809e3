//! The limits on answering one question, and the usage so far.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use piton_model::ChatUsage;
use serde::Serialize;

/// A call with room for fewer reply tokens than this is not worth making.
const MIN_REPLY_TOKENS: u64 = 256;
/// The share of the time after which only the last call is made.
const WORKING_SHARE: f64 = 0.8;

/// The limits on answering one question.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Calls of the root model in the loop, the last one included.
    pub turns: u32,
    /// The total time from start to answer.
    pub time: Duration,
    /// Input and output tokens, summed over all calls.
    pub tokens: u64,
    /// The total cost, in dollars.
    pub cost: f64,
    /// Dollars per million input tokens.
    pub input_price: f64,
    /// Dollars per million output tokens.
    pub output_price: f64,
    /// The time limit for each script.
    pub script_time: Duration,
    /// The sandbox's memory limit, in bytes.
    pub memory: usize,
    /// Sub-calls in flight at once.
    pub concurrency: usize,
}

/// The limit that ended the work early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// [`Limits::turns`].
    #[error("the limit on turns was reached")]
    Turns,
    /// [`Limits::time`].
    #[error("the limit on time was reached")]
    Time,
    /// [`Limits::tokens`].
    #[error("the limit on tokens was reached")]
    Tokens,
    /// [`Limits::cost`].
    #[error("the limit on cost was reached")]
    Cost,
    /// Too many replies in a row held no working script.
    #[error("the model gave no working script several times in a row")]
    Failures,
}

/// The resources used so far on one question.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Spent {
    /// Calls of the root model.
    pub turns: u32,
    /// Calls that scripts made.
    pub sub_calls: u32,
    /// Tokens sent to the model.
    pub input_tokens: u64,
    /// Tokens that the model generated.
    pub output_tokens: u64,
    /// In dollars, at the given prices.
    pub cost: f64,
}

pub(super) struct Budget {
    pub limits: Limits,
    started: Instant,
    account: Mutex<Account>,
    settled: Condvar,
}

#[derive(Default)]
struct Account {
    /// Calls in flight count at their largest, so that a batch cannot overshoot.
    spent: Spent,
    in_flight: usize,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, started: Instant::now(), account: Mutex::default(), settled: Condvar::new() }
    }

    pub fn deadline(&self) -> Instant {
        self.started + self.limits.time
    }

    /// When everything but the last call must be over.
    pub fn working_deadline(&self) -> Instant {
        self.started + self.limits.time.mul_f64(WORKING_SHARE)
    }

    pub fn spent(&self) -> Spent {
        let spent = self.lock().spent;
        Spent { cost: self.price(spent.input_tokens, spent.output_tokens), ..spent }
    }

    /// Reserves tokens for a call, with a shorter reply if need be, and leaves `spare` untouched.
    ///
    /// Calls in flight seldom use all that they reserved, so it waits for them before it shortens
    /// the reply or gives up.
    pub fn reserve(&self, wanted: ChatUsage, spare: ChatUsage) -> Result<ChatUsage, Limit> {
        let is_short = |account: &mut Account| {
            account.in_flight > 0 && self.affordable(account.spent, wanted, spare) != Ok(wanted)
        };
        let waited = self.settled.wait_while(self.lock(), is_short);
        let mut account = waited.unwrap_or_else(PoisonError::into_inner);
        let reserved = self.affordable(account.spent, wanted, spare)?;
        account.spent.input_tokens += reserved.input;
        account.spent.output_tokens += reserved.output;
        account.in_flight += 1;
        Ok(reserved)
    }

    fn affordable(
        &self,
        spent: Spent,
        wanted: ChatUsage,
        spare: ChatUsage,
    ) -> Result<ChatUsage, Limit> {
        let input = spent.input_tokens.saturating_add(wanted.input + spare.input);
        let output = spent.output_tokens.saturating_add(spare.output);
        let by_tokens = self.limits.tokens.saturating_sub(input.saturating_add(output));
        let dollars = self.limits.cost - self.price(input, output);
        let by_cost = match self.price(0, 1) {
            _ if dollars < 0.0 => 0,
            0.0 => u64::MAX,
            price => (dollars / price) as u64,
        };
        if by_tokens.min(by_cost) < MIN_REPLY_TOKENS {
            return Err(if by_tokens < MIN_REPLY_TOKENS { Limit::Tokens } else { Limit::Cost });
        }
        Ok(ChatUsage { output: wanted.output.min(by_tokens).min(by_cost), ..wanted })
    }

    /// Replaces a reservation with the actual usage.
    pub fn settle(&self, reserved: ChatUsage, used: ChatUsage) {
        let mut account = self.lock();
        account.in_flight -= 1;
        let spent = &mut account.spent;
        spent.input_tokens = (spent.input_tokens - reserved.input).saturating_add(used.input);
        spent.output_tokens = (spent.output_tokens - reserved.output).saturating_add(used.output);
        self.settled.notify_all();
    }

    pub fn count_turn(&self) {
        self.lock().spent.turns += 1;
    }

    pub fn count_sub_call(&self) {
        self.lock().spent.sub_calls += 1;
    }

    fn price(&self, input: u64, output: u64) -> f64 {
        (input as f64 * self.limits.input_price + output as f64 * self.limits.output_price) / 1e6
    }

    fn lock(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
