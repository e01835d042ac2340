//! Defines the options that spell a trigger, which several commands take.

use anyhow::{Context, Result};
use clap::{ArgGroup, Args};
use memapi::{Before, Trigger};

#[derive(Args)]
#[command(next_help_heading = "Trigger", group = ArgGroup::new("moment"))]
pub struct TriggerOptions {
    /// Act when a command that starts with these words is about to run
    #[arg(long, group = "moment", value_name = "COMMAND")]
    before: Option<String>,
    /// Act when a file under this glob, from the checkout's root, is about to be written
    #[arg(long, group = "moment", value_name = "GLOB")]
    before_edit: Option<String>,
    /// Act when a tool of this name is about to run, such as mcp__db__query, mcp__db__* or Skill(deploy)
    #[arg(long, group = "moment", value_name = "NAME")]
    before_tool: Option<String>,
    /// Act when Claude is about to end a turn in which it edited such a file
    #[arg(long, group = "moment", value_name = "GLOB")]
    before_finish: Option<String>,
    /// Not if that command, or the tool's input, has this text; may be repeated
    #[arg(long, requires = "moment", value_name = "TEXT", allow_hyphen_values = true)]
    unless_has: Vec<String>,
    /// Not if this command has run since the last edit, or comes earlier in the line; may be repeated
    #[arg(long, requires = "moment", value_name = "COMMAND")]
    unless_ran: Vec<String>,
    /// Not if such a file was edited since the session's last commit; may be repeated
    #[arg(long, requires = "moment", value_name = "GLOB")]
    unless_edited: Vec<String>,
    /// Hold the call every time, even when Claude repeats it
    #[arg(long, requires = "moment")]
    block: bool,
}

impl TriggerOptions {
    pub fn optional(self) -> Option<Trigger> {
        let Self { unless_has, unless_ran, unless_edited, block, .. } = self;
        let before = (self.before.map(Before::Command).or(self.before_edit.map(Before::Edit)))
            .or(self.before_tool.map(Before::Tool))
            .or(self.before_finish.map(Before::Finish))?;
        Some(Trigger { before, unless_has, unless_ran, unless_edited, block })
    }

    pub fn required(self) -> Result<Trigger> {
        self.optional().context("give a trigger: --before, --before-edit, --before-tool or --before-finish.")
    }
}
