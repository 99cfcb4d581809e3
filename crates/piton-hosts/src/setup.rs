//! What a host needs to know to add Piton to its settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::UserEnvironment;

pub struct SetupContext<'a> {
    pub env: &'a UserEnvironment,
    /// The top of the project's checkout.
    pub worktree: &'a Path,
    /// The path of the running `piton` binary, if it can be found.
    pub program: Option<PathBuf>,
    /// True if a shell finds that binary by the name `piton`.
    pub is_program_on_path: bool,
}

impl SetupContext<'_> {
    pub fn program(&self) -> Result<&Path> {
        self.program.as_deref().context("cannot tell where this program is installed")
    }
}
