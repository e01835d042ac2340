//! Whether memcore and the client use the same memory folder, and when that cannot be known.

use memagents::claude_code::transcript;
use memcore::{IgnoredFolder, Project, WhyIgnored, client_process, client_settings};

use super::Finding;
use crate::app::App;

const CHECK: &str = "memory folder";

pub fn check(app: &App, project: &Project) -> Vec<Finding> {
    let mut findings = vec![Finding::ok(CHECK, project.memory.display())];
    findings.extend(project.ignored_folders(&app.layout, &app.environment).into_iter().map(ignored));
    findings.extend(last_session(app, project));
    if app.environment.text("CLAUDE_PID").is_some() && client_process::arguments(&app.environment).is_none() {
        findings.push(Finding::warning(
            CHECK,
            "memcore cannot see this session's flags from here, so it cannot know whether --settings moves the folder",
            "If you set autoMemoryDirectory that way, put it in a settings file instead.",
        ));
    }
    for key in ["autoMemoryDirectory", "cleanupPeriodDays"] {
        findings.extend(client_settings::unread_policies(key, &app.layout).iter().map(|policy| {
            Finding::warning(
                "policy",
                format!(
                    "{} sets {key}, and memcore cannot know whether Claude Code applies it",
                    policy.display()
                ),
                "If /status lists it, put the same value in your own settings.json.",
            )
        }));
    }
    findings
}

fn ignored(IgnoredFolder { file, reason }: IgnoredFolder) -> Finding {
    let place = file.map_or("--settings".into(), |file| file.display().to_string());
    let (cause, fix) = match reason {
        WhyIgnored::Rejected(fault) => {
            (format!("Claude Code ignores the whole file: {fault}"), "Correct that.")
        }
        WhyIgnored::Untrusted => (
            "you have not trusted this folder, though `claude -p` would use it".into(),
            "If you trust the repository, start `claude` here once and say so.",
        ),
        WhyIgnored::Invalid => {
            ("Claude Code ignores such a value".into(), "Give a full path, or a folder under ~/.")
        }
        WhyIgnored::TooWide => (
            "it holds your whole home folder, though Claude Code may use it".into(),
            "Name a folder that is only for memory.",
        ),
    };
    Finding::warning(CHECK, format!("autoMemoryDirectory in {place} is not used, because {cause}"), fix)
}

fn last_session(app: &App, project: &Project) -> Option<Finding> {
    let (_, transcript) = transcript::newest(project, &app.layout)?;
    let used = transcript::memory_folder_in(&transcript)?;
    let is_same = used == project.memory
        || used.canonicalize().is_ok_and(|real| project.memory.canonicalize().ok() == Some(real));
    (!is_same).then(|| {
        Finding::warning(
            CHECK,
            format!(
                "the last session here used {}, and memcore cannot know which folder the next one will use",
                used.display()
            ),
            "Unless you have changed it since, look for --settings or a settings error in `claude doctor`, \
             and set autoMemoryDirectory in .claude/settings.local.json.",
        )
    })
}
