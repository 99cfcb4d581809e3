//! `piton show`: the original behind a reference.

use std::io::IsTerminal;

use anyhow::{Context as _, Result, bail};
use piton_core::Id;
use serde_json::json;

use super::Context;
use crate::terminal;

pub(super) fn run(context: &Context, reference: &str) -> Result<()> {
    let unknown =
        || format!("nothing has the reference {reference}; for a rule, use `piton rules show`");
    let ids = Id::starting_with(reference).with_context(unknown)?;
    let prompts = context.query(|ledger| ledger.prompts(&ids))?;
    let prompt = match prompts.as_slice() {
        [prompt] => prompt,
        [] => bail!(unknown()),
        _ => bail!("several references start with {reference}; give all ten characters"),
    };
    if context.json {
        let said_at = terminal::timestamp(prompt.said_at);
        terminal::print_json([
            json!({"ref": prompt.id.to_string(), "said_at": said_at, "text": prompt.text}),
        ])?;
    } else if std::io::stdout().is_terminal() {
        terminal::print_verbatim(&terminal::inert(&prompt.text))?;
    } else {
        terminal::print_verbatim(&prompt.text)?;
    }
    Ok(())
}
