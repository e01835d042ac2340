//! Checks that memcore and the client use the same memory folder, and says when that cannot be known.

use memagents::claude_code::transcript;
use memapi::Memory;
use memcore::{IgnoredFolder, WhyIgnored, client_process, client_settings};

use super::report::Report;
use crate::link::is_same_file;

const CHECK: &str = "memory folder";

pub fn check(report: &mut Report, Memory { layout, environment, project, .. }: &Memory) {
    report.ok(CHECK, project.memory.display());
    project.ignored_folders(layout, environment).into_iter().for_each(|folder| ignored(report, folder));

    let used = transcript::newest(project, layout).and_then(|(_, path)| transcript::memory_folder_in(&path));
    if let Some(used) = used.filter(|used| *used != project.memory && !is_same_file(used, &project.memory)) {
        let doubt = "memcore cannot know which folder the next one will use";
        let fix = "Unless you have changed it since, look for --settings or a settings error in `claude doctor`, \
                   and set autoMemoryDirectory in .claude/settings.local.json.";
        report.warning(CHECK, format!("the last session here used {}, and {doubt}", used.display()), fix);
    }
    if environment.text("CLAUDE_PID").is_some() && client_process::arguments(environment).is_none() {
        let detail = "memcore cannot see this session's flags from here, so it cannot know whether --settings moves the folder";
        let fix = "If you set autoMemoryDirectory that way, put it in a settings file instead.";
        report.warning(CHECK, detail, fix);
    }
    for key in ["autoMemoryDirectory", "cleanupPeriodDays"] {
        for policy in client_settings::unread_policies(key, layout) {
            let doubt = "memcore cannot know whether Claude Code applies it";
            let fix = "If /status lists it, put the same value in your own settings.json.";
            report.warning("policy", format!("{} sets {key}, and {doubt}", policy.display()), fix);
        }
    }
}

fn ignored(report: &mut Report, IgnoredFolder { file, reason }: IgnoredFolder) {
    let place = file.map_or("--settings".into(), |file| file.display().to_string());
    let (cause, fix) = match reason {
        WhyIgnored::Rejected(fault) => {
            (&*format!("Claude Code ignores the whole file: {fault}"), "Correct that.")
        }
        WhyIgnored::Untrusted => (
            "you have not trusted this folder, though `claude -p` would use it",
            "If you trust the repository, start `claude` here and accept its trust prompt.",
        ),
        WhyIgnored::Invalid => {
            ("Claude Code ignores such a value", "Give a full path, or a folder under ~/.")
        }
        WhyIgnored::TooWide => (
            "it holds your whole home folder, though Claude Code may use it",
            "Name a folder that is only for memory.",
        ),
    };
    report.warning(CHECK, format!("autoMemoryDirectory in {place} is not used, because {cause}"), fix);
}
