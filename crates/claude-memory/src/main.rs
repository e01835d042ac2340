//! `claude-memory`: the command line, and the worker that the hooks start.

mod app;
mod cli;
mod commands;
mod diff;
mod exit;
mod help;
mod output;
mod trigger_options;

use std::process::ExitCode;

use clap::FromArgMatches;

/// With musl's own allocator, indexing spends much of its time mapping and unmapping memory.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let parsed = help::command().try_get_matches().and_then(|matches| cli::Cli::from_arg_matches(&matches));
    exit::conclude(match parsed {
        Ok(cli::Cli { command: Some(command), options }) => {
            app::App::new(options).and_then(|app| commands::run(&app, command))
        }
        Ok(_) => help::command().print_help().map_err(Into::into),
        Err(usage) => {
            let usage = help::without_hidden_suggestions(usage);
            let _ = usage.print();
            // cc-simple-memory exited with 1 for these, where clap would with 2.
            return if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    })
}
