//! Piton keeps what a user tells a coding agent, word for word, across context compactions.
//!
//! This package reads the arguments, variables and settings, calls the library crates, and prints.
//! `docs/architecture.md` has the map.

mod cli;
mod commands;
mod environment;
mod hook;
mod logging;
mod proxy;
mod settings;
mod team;
mod terminal;

use std::io;
use std::process::ExitCode;

use piton_hosts::hook_options::HookOptions;

fn main() -> ExitCode {
    environment::survive_file_size_limits();

    // A hook skips the argument parser, whose usage errors exit with 2: to a host, that means
    // "block".
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let arguments = Vec::from_iter(arguments);
    if arguments.first().is_some_and(|command| command == "hook")
        && !arguments.iter().any(|argument| argument == "--help" || argument == "-h")
    {
        hook::run(&HookOptions::parse(&arguments[1..]));
        return ExitCode::SUCCESS;
    }

    match commands::run(cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(&commands::Exit(code)) = error.downcast_ref() {
                return ExitCode::from(code);
            }
            terminal::error(&format!("{error:#}"));
            if error.is::<commands::RulesDoNotFit>() {
                ExitCode::from(3)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
