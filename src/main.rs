//! Piton keeps what a user tells a coding agent, word for word, across context compactions.
//!
//! This package is the impure shell: the command line, the host's hook protocol, and the disk.
//! `docs/architecture.md` has the map.

mod archive;
mod audit;
mod claude;
mod cli;
mod codex;
mod commands;
mod conversation;
mod disk;
mod environment;
mod faults;
mod file_history;
mod host_file;
mod json_edit;
mod lab;
mod models;
mod opencode;
mod project;
mod proxy;
mod rulebook;
mod settings;
mod team;
mod terminal;
mod text_file;
mod transcript;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;

fn main() -> ExitCode {
    environment::survive_file_size_limits();

    // A hook skips the argument parser, whose usage errors exit with 2: to a host, that means
    // "block".
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|command| command == "hook")
        && !arguments.any(|argument| argument == "--help" || argument == "-h")
    {
        claude::hook::run();
        return ExitCode::SUCCESS;
    }

    match commands::run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(&commands::Exit(code)) = error.downcast_ref() {
                return ExitCode::from(code);
            }
            terminal::error(&format!("{error:#}"));
            if error.is::<commands::Unsafe>() { ExitCode::from(3) } else { ExitCode::FAILURE }
        }
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
