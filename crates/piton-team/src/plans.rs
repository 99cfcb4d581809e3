//! The plans and session states that proxy replicas share. Keys are hashes that include the
//! caller's credential.

use piton_core::Address;
use piton_core::wire::Chain;
use piton_store::{Handover, SharedPlan};

use crate::connection::{address_in, text_in};
use crate::{Result, Team, label};

impl Team {
    /// Fetches all that a request needs in one round trip. `known` is the hash of the session's
    /// state as last seen.
    pub fn handover(
        &self,
        project: &str,
        thread: Address,
        session: Address,
        known: Option<Address>,
    ) -> Result<Handover> {
        let sql = "SELECT length, chain, digest FROM piton.plans WHERE thread = $2 AND project = $1 UNION ALL
                   SELECT NULL, NULL, state FROM piton.prompts WHERE key = $3 AND project = $1 AND digest IS DISTINCT FROM $4";
        let mut handover = Handover::default();
        for row in self.query(sql, &[&project, &thread.0, &session.0, &known.map(|it| it.0)])? {
            match row.try_get::<_, Option<i64>>(0)? {
                Some(length) => {
                    let chain = Chain::from_be_bytes(address_in(&row, 1)?.0);
                    handover.plans.push((length as usize, chain, address_in(&row, 2)?));
                }
                None => handover.state = Some(text_in(&row, 2)?),
            }
        }
        Ok(handover)
    }

    /// A plan's JSON.
    pub fn plan(&self, project: &str, thread: Address, chain: Chain) -> Result<Option<String>> {
        let sql = "SELECT plan FROM piton.plans WHERE thread = $2 AND chain = $3 AND project = $1";
        let rows = self.query(sql, &[&project, &thread.0, &chain.to_be_bytes()])?;
        rows.first().map(|row| text_in(row, 0)).transpose()
    }

    /// Publishes a plan. If another replica was first, returns that replica's plan.
    pub fn offer_plan(&self, project: &str, plan: &SharedPlan<'_>) -> Result<Option<String>> {
        let SharedPlan { thread, session, length, chain, json, replaces } = *plan;
        let stored = self.query(
            "INSERT INTO piton.plans AS old VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (thread, chain, project)
             DO UPDATE SET (digest, plan, written_at) = ($6, $7, now()) WHERE old.digest IN ($6, $8) RETURNING 1",
            &[
                &project,
                &thread.0,
                &chain.to_be_bytes(),
                &(length as i64),
                &label(session),
                &Address::of(json).0,
                &json.as_bytes(),
                &replaces.map(|it| it.0),
            ],
        )?;
        if stored.is_empty() { self.plan(project, thread, chain) } else { Ok(None) }
    }

    /// Replaces a session's state. `name` is the session's name in the archive.
    pub fn offer_state(
        &self,
        project: &str,
        session: Address,
        name: &str,
        state: &str,
    ) -> Result<()> {
        let sql = "INSERT INTO piton.prompts VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (key, project) DO UPDATE SET (digest, state, written_at) = ($4, $5, now())";
        self.query(
            sql,
            &[&project, &session.0, &label(name), &Address::of(state).0, &state.as_bytes()],
        )
        .map(drop)
    }
}
