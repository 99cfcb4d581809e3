//! Replays sessions in memory: real ones for `piton audit` and `piton rules test`, and made-up ones
//! for `piton eval`.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

pub mod audit;
pub mod eval;
pub mod replay;
pub mod trial;
