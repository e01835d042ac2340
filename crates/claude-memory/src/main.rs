//! `claude-memory`: the command line, and the worker that the hooks start.

mod app;
mod cli;
mod commands;
mod output;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

fn main() -> ExitCode {
    let result = match cli::Cli::try_parse() {
        Ok(cli::Cli { command: Some(command), options }) => {
            app::App::new(options).and_then(|app| command.run(&app))
        }
        Ok(_) => cli::Cli::command().print_help().map_err(Into::into),
        Err(usage) => {
            let _ = usage.print();
            // cc-simple-memory exited with 1 for these, where clap would with 2.
            return if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    match result {
        Err(error)
            if error
                .downcast_ref()
                .is_none_or(|error: &io::Error| error.kind() != io::ErrorKind::BrokenPipe) =>
        {
            let _ = writeln!(io::stderr(), "claude-memory: {}", output::printable(&error.to_string()));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
