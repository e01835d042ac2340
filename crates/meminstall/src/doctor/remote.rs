//! Checks where text goes besides the client: other providers, the sync repository, and the team's service. By default it is silent.

use memapi::Memory;
use memcore::settings::{Provider, Settings};
use memcore::text;
use memmodel::Task;

use super::report::{Report, TRY_AGAIN};

pub fn check(report: &mut Report, memory: &Memory) {
    let settings = Settings::read(&memory.layout, Some(&memory.project), &memory.environment);
    for risk in settings.unencrypted_addresses() {
        report.warning("encryption", risk.cause, risk.fix);
    }
    if Task::ALL.iter().any(|task| task.provider(&settings) != Provider::Client) {
        let routes = Task::ALL.map(|task| format!("{} to {}", task.table(), task.provider(&settings).name()));
        report.ok("providers", routes.join(", "));
    }
    for task in Task::ALL {
        match memmodel::system_prompt(task, &settings, &memory.environment) {
            Err(memmodel::Error::Prompt(fault)) => report.problem("prompts", fault.cause, fault.fix),
            Err(error) => report.problem("prompts", error, TRY_AGAIN),
            Ok(_) => {}
        }
    }
    if settings.sync.git_url.is_some() {
        sync(report, memory);
    }
    if settings.service.enabled
        && let Some(transport) = report.or_problem("service", memory.check_service())
    {
        let push = if settings.service.push { "on" } else { "off" };
        report.ok("service", format!("answers by {}; push is {push}", transport.name()));
    }
}

fn sync(report: &mut Report, memory: &Memory) {
    let Some(Some(status)) = report.or_problem("sync", memory.sync_status()) else { return };
    if report.or_problem("sync", memory.check_sync()).is_none() {
        return;
    }
    let last =
        status.synced_at.map(|time| format!("last synced {}", text::age(time, memory.environment.now())));
    match status.error {
        Some(error) => report.problem(
            "sync",
            format!("the last sync failed: {error}"),
            "Fix that, then run `claude-memory sync`.",
        ),
        None => report
            .ok("sync", format!("{} answers; {}", status.url, last.as_deref().unwrap_or("not synced yet"))),
    }
    status.notes.iter().for_each(|note| report.warning("sync", note, TRY_AGAIN));
}
