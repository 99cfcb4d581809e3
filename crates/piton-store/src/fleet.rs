//! How a proxy reaches the store that it shares with its replicas.

use piton_core::Address;
use piton_core::wire::Chain;

use crate::{Handover, SharedPlan};

/// The replicas' common store. Each method waits only briefly, and gives `None` if it cannot be reached.
pub trait Fleet: Send + Sync {
    /// Whether a project's sessions are shared. Hooks may show that a session is another project's.
    fn serves(&self, project: &str) -> bool;

    /// Whether it can be reached.
    fn is_connected(&self) -> bool;

    /// What it has for a thread. `known` is the address of the session's state as last seen.
    fn handover(
        &self,
        thread: Address,
        session: Address,
        known: Option<Address>,
    ) -> Option<Handover>;

    /// A plan's JSON.
    fn plan(&self, thread: Address, chain: Chain) -> Option<String>;

    /// Gives the JSON of the plan that stands, which is another replica's if that was first.
    fn offer_plan(&self, plan: &SharedPlan<'_>) -> Option<String>;

    /// Replaces a session's state.
    fn offer_state(&self, session: Address, name: &str, state: &str) -> Option<()>;

    /// Notes that the archive has more of a session, and does not wait.
    fn archived(&self, session: &str);
}
