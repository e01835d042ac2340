//! Defines the options that spell a trigger, which several commands take.

use anyhow::{Context, Result};
use clap::{ArgGroup, Args};
use memapi::{Before, Trigger};

#[derive(Args)]
#[command(next_help_heading = "Trigger", group = ArgGroup::new("moment"))]
pub struct TriggerOptions {
    /// Hold a command that starts with these words
    #[arg(long, group = "moment", value_name = "COMMAND")]
    before: Option<String>,
    /// Hold an edit of a file that matches this glob, from the repository's root
    #[arg(long, group = "moment", value_name = "GLOB")]
    before_edit: Option<String>,
    /// Hold a call of this tool, such as mcp__db__query, mcp__db__* or Skill(deploy)
    #[arg(long, group = "moment", value_name = "NAME")]
    before_tool: Option<String>,
    /// Remind Claude before it ends a turn in which it edited a file that matches this glob
    #[arg(long, group = "moment", value_name = "GLOB")]
    before_finish: Option<String>,
    /// Do not hold it if the command or the tool's input contains this text; may be repeated
    #[arg(long, requires = "moment", value_name = "TEXT", allow_hyphen_values = true)]
    unless_has: Vec<String>,
    /// Do not hold it if this command has run since the last edit, or comes earlier in the line; may be repeated
    #[arg(long, requires = "moment", value_name = "COMMAND")]
    unless_ran: Vec<String>,
    /// Do not hold it if a file that matches this glob was edited since the session's last commit; may be repeated
    #[arg(long, requires = "moment", value_name = "GLOB")]
    unless_edited: Vec<String>,
    /// Hold the call every time. Without this, a call passes when Claude repeats it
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
