//! How a proxy reaches the store that it shares with its replicas.

use piton_core::Address;
use piton_core::wire::Chain;

use crate::{Handover, SharedPlan};

/// The database that replicas share. Each method waits only briefly, and returns `None` if the
/// database cannot be reached.
pub trait Fleet: Send + Sync {
    /// Whether a project's sessions are shared. Hooks may show that a session is another project's.
    fn serves(&self, project: &str) -> bool;

    /// Whether the shared database can be reached.
    fn is_connected(&self) -> bool;

    /// Fetches a thread's shared data. `known` is the hash of the session's state as last seen.
    fn handover(
        &self,
        thread: Address,
        session: Address,
        known: Option<Address>,
    ) -> Option<Handover>;

    /// Fetches a plan as JSON.
    fn plan(&self, thread: Address, chain: Chain) -> Option<String>;

    /// Publishes a plan. Returns the JSON of the winning plan, which is another replica's if that
    /// was published first.
    fn offer_plan(&self, plan: &SharedPlan<'_>) -> Option<String>;

    /// Replaces a session's state.
    fn offer_state(&self, session: Address, name: &str, state: &str) -> Option<()>;

    /// Signals that the archive has new entries for a session. Does not block.
    fn archived(&self, session: &str);
}
