//! Keeps the names that other crates still use, until they call `Caller`.

use memagents::claude_code::account::Account;
use memcore::settings::Provider;
use memcore::{Project, Settings};
use memstore::Context;

use crate::{ActivePause, Caller, Result, Task};

pub struct Payer {
    pub project: Project,
    pub account: Account,
}

impl Payer {
    pub fn of_command(context: &Context, project: &Project) -> Self {
        let account = Account::assumed(project, &context.layout, &context.environment);
        Self { project: project.clone(), account }
    }
}

pub fn active_pause(
    context: &Context,
    payer: &Payer,
    task: Task,
    settings: &Settings,
) -> Result<Option<ActivePause>> {
    Caller::for_command(context, &payer.project, settings).active_pause(task)
}

pub fn check_account(context: &Context, payer: &Payer, _: Provider, settings: &Settings) -> Result<()> {
    Caller::for_command(context, &payer.project, settings).check_account(Task::Learn)
}
