use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;
use serde_json::json;

use crate::app::App;

const NAME: &str = "claude-memory";

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self, app: &App) -> Result<()> {
        // The generators would offer hidden commands too, and they panic on a closed pipe.
        let all = crate::help::command();
        let mut script = Vec::new();
        let mut visible = Command::new(NAME)
            .version(env!("CARGO_PKG_VERSION"))
            .args(all.get_arguments())
            .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()));
        clap_complete::generate(self.shell, &mut visible, NAME, &mut script);
        // For Bash, clap_complete 4.6 spells a name with a dash in two ways, and so matches no subcommand.
        let script = String::from_utf8(script)?.replace("claude__subcmd__memory", "claude__memory");
        app.print(&json!({"shell": self.shell.to_string(), "script": script}), |_| {
            vec![script.trim_end().to_owned()]
        })
    }
}
