//! Stops the tool call that breaks a rule.
//!
//! [`compile`] turns a rule's words into [`Check`]s, once. A tool call is read into a [`ToolCall`],
//! and [`find_violation`] tests it against a check. A wrong stop costs more trust than a missed
//! one, so each step gives nothing where it is in doubt.
//!
//! This crate does no I/O. It is internal to the `piton` binary and has no public API.
#![doc(hidden)]

mod call;
mod check;
pub mod compile;
mod conditions;
mod erased;
mod explicit;
mod file_system;
mod invocation;
mod judge;
mod path;
mod shell;
mod step;
mod tables;
mod text;

pub use call::{
    CallArguments, FileEffect, TextChange, ToolCall, ToolInput, is_path_argument, paths_in_patch,
};
pub use check::{Access, Check, Paths, Policy, Suite, Target};
pub use conditions::Conditions;
pub use erased::has_marker;
pub use explicit::ExplicitCheck;
pub use file_system::FileSystem;
pub use judge::{
    AnchoredCheck, CheckKeys, History, SkippedStep, Verdict, Violation, covers, find_skipped_step,
    find_violation, is_about, is_done_by_git_hook, waives,
};
pub use step::{PastStep, Step};
pub use tables::{Action, FileKind};
pub use text::{TextCondition, TextScope, TextTest};

/// Raised whenever the same words would compile differently, so that stored checks are made again.
pub const REVISION: u32 = 7;

/// True if a word is the name of a well-known program.
pub fn is_program(word: &str) -> bool {
    tables::PROGRAMS.get(word).is_some()
}
