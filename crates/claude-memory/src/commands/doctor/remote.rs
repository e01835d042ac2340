//! Where text goes besides the client: other providers, and the team's service.

use memcore::Project;
use memmodel::Task;

use super::Finding;
use crate::app::App;

/// Nothing while neither is set up.
pub fn check(app: &App, project: &Project) -> Vec<Finding> {
    let settings = memcore::Settings::read(&app.layout, Some(project), &app.environment);
    let mut findings: Vec<Finding> = settings
        .plain_http_warnings()
        .iter()
        .filter_map(|warning| warning.rsplit_once(". "))
        .map(|(cause, fix)| Finding::warning("encryption", cause, fix))
        .collect();
    if Task::ALL.iter().any(|task| task.provider(&settings) != memcore::settings::Provider::Client) {
        let routes = Task::ALL.map(|task| format!("{} to {}", task.table(), task.provider(&settings).name()));
        findings.push(Finding::ok("providers", routes.join(", ")));
    }
    let prompts =
        Task::ALL.iter().filter_map(|task| memmodel::system_prompt(*task, &settings, &app.environment).err());
    findings.extend(prompts.map(|error| Finding::error("prompts", error)));
    if settings.service.enabled {
        findings.push(match app.memory().and_then(|memory| Ok(memory.check_service()?)) {
            Ok(transport) => Finding::ok(
                "service",
                format!(
                    "answers by {}; push is {}",
                    transport.name(),
                    if settings.service.push { "on" } else { "off" }
                ),
            ),
            Err(error) => Finding::error("service", error),
        });
    }
    findings
}
