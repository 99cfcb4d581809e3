//! What `piton enable` sets up: a user service, and variables in the shell's profile.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

mod launchd;
pub mod profile;
mod service;

use std::path::Path;

use anyhow::{Context, Result};
use piton_hosts::UserEnvironment;
pub use service::{Launch, Service};

/// The user's home folder, and the folder for programs' settings.
fn folders(env: &UserEnvironment) -> Result<(&Path, &Path)> {
    env.home.as_deref().zip(env.config_dir.as_deref()).context("there is no home folder; set HOME")
}
