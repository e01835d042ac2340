//! Runs `completions`.

use anyhow::Result;
use clap_complete::Shell;
use serde_json::json;

use crate::app::App;

pub fn run(app: &App, shell: Shell) -> Result<()> {
    // The generators would offer hidden commands too, and they panic on a closed pipe.
    let all = crate::help::command();
    let mut script = Vec::new();
    let mut visible = clap::Command::new("claude-memory")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()));
    clap_complete::generate(shell, &mut visible, all.get_name(), &mut script);
    // For Bash, clap_complete 4.6 spells a name with a dash in two ways, and so matches no subcommand.
    let script = String::from_utf8(script)?.replace("claude__subcmd__memory", "claude__memory");
    app.print(json!({"shell": shell.to_string(), "script": script}), [script.trim_end()])
}
