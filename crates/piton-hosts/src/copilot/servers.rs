//! Piton's entry in a file that lists only a host's MCP servers.

use std::path::Path;

use anyhow::Result;

use crate::diagnostics::Severity;
use crate::host_file::HostFile;
use crate::inspection::Inspection;
use crate::json_edit::JsonDocument;
use crate::mcp_entry;
use crate::settings::SettingsPlan;

const BLANK: &str = "{\n  \"mcpServers\": {}\n}\n";

pub fn register(path: &Path, program: &Path, plan: &mut SettingsPlan) {
    edit(path, plan, |file, document| {
        mcp_entry::register(file, document, &program.to_string_lossy())
    });
}

pub fn unregister(path: &Path, plan: &mut SettingsPlan) {
    edit(path, plan, |_, document| mcp_entry::unregister(document));
}

pub fn inspect(path: &Path, inspection: &mut Inspection<'_>, init_command: &str) {
    let file = inspection.display(path);
    match load(path).map(|(_, document)| mcp_entry::program(&document)) {
        Ok(Some(program)) => _ = inspection.check_program(&file, Path::new(&program), init_command),
        Ok(None) => {
            let text =
                format!("{file} has no MCP server of Piton's, so the agent searches by shell only");
            inspection.diagnostics.warning("mcp", text, format!("run `{init_command}` again"));
        }
        Err(error) => inspection.diagnostics.error("mcp", Severity::Problem, &error),
    }
}

fn load(path: &Path) -> Result<(HostFile, JsonDocument)> {
    let file = HostFile::load(path, BLANK)?;
    let document = file.jsonc()?;
    Ok((file, document))
}

/// The hooks work without the MCP server, so a failure here is only a warning.
fn edit(
    path: &Path,
    plan: &mut SettingsPlan,
    change: impl FnOnce(&HostFile, &mut JsonDocument) -> Result<()>,
) {
    let changed = load(path).and_then(|(file, mut document)| {
        change(&file, &mut document)?;
        Ok(file.rewrite(document.text()))
    });
    match changed {
        Ok(file) => plan.files.push(file.optional()),
        Err(error) => plan.warnings.push(format!("the MCP server was not changed: {error:#}")),
    }
}
