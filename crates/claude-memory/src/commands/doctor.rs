//! Runs `doctor`.

use anyhow::{Result, ensure};
use memcore::text::count;
use meminstall::doctor::{self, Finding, Level};
use serde_json::json;

use crate::app::App;
use crate::output::{ADDED, REMOVED, STRONG, WARNING, hint, paint, printable, runnable};

pub fn run(app: &App, share: bool) -> Result<()> {
    let mut findings = doctor::run(&app.memory()?);
    for words in findings.iter_mut().flat_map(|one| one.fix.iter_mut().chain([&mut one.detail])) {
        *words = runnable(&words);
        if share {
            *words = doctor::without_home(words, &app.environment);
        }
    }
    let mut lines = Vec::new();
    for Finding { check, level, detail, fix } in &findings {
        let level = match level {
            Level::Ok => paint(ADDED, "ok     "),
            Level::Warning => paint(WARNING, "warning"),
            Level::Problem => paint(REMOVED, "problem"),
        };
        lines.push(format!("{level} {} {}", paint(STRONG, format!("{check:<13}")), printable(detail)));
        lines.extend(fix.iter().map(|fix| format!("{:>21} {}", "fix:", printable(fix))));
    }
    let problems = findings.iter().filter(|finding| finding.level == Level::Problem).count();
    if problems > 0 && !share {
        lines.push(hint("\nFor a bug report, `claude-memory doctor --share` hides your home folder's name."));
    }
    app.print(json!({"healthy": problems == 0, "findings": findings}), lines)?;
    ensure!(problems == 0, "found {}.", count(problems, "problem"));
    Ok(())
}
