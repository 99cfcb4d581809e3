//! `piton resume`.

use anyhow::Result;
use piton_session::resume::{Resumed, Resumer};

use crate::commands::Context;
use crate::terminal;

pub(super) fn run(context: &Context, session: Option<&str>) -> Result<()> {
    let resumed = find(context, session)?;
    Ok(if context.json {
        terminal::print_json([resumed])
    } else {
        terminal::print_verbatim(&resumed.text)
    }?)
}

pub(in crate::commands) fn find(context: &Context, session: Option<&str>) -> Result<Resumed> {
    let Context { env, project, is_confined, .. } = context;
    let archive = &context.fresh_archive()?;
    context.query(|ledger| {
        let resumer = Resumer { ledger, archive, env, project, is_confined: *is_confined };
        // A fault of the ledger goes to `query`, which then tries a copy.
        match resumer.resume(session).map_err(anyhow::Error::downcast) {
            Ok(resumed) => Ok(Ok(resumed)),
            Err(Ok(fault)) => Err(fault),
            Err(Err(other)) => Ok(Err(other)),
        }
    })?
}
