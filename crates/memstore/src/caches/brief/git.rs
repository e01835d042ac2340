//! Finds the keywords of the latest work in the repository.

use std::process::Stdio;

use chrono::TimeDelta;
use membrief::Profile;
use membrief::state::GitContext;
use memcore::settings::Git;
use memcore::{Project, Time, redact_markdown};

const CHANGELOG_LINES: usize = 30;

/// Takes them from the subjects of the latest commits, and the newest part of the changelog.
pub(super) fn keywords(project: &Project, settings: &Git, now: Time) -> Vec<String> {
    let since = format!("--since={}", (now - TimeDelta::days(settings.days.into())).to_rfc3339());
    let count = settings.max_commits.to_string();
    let log = ["log", "--no-merges", "--no-show-signature", "--format=%s", &since, "-n", &count];
    let mut text = crate::git::output(project, log, Stdio::null()).unwrap_or_default();
    let read = |name: &&str| project.read_file(&project.checkout().join(name)).ok()?;
    let changelog = GitContext::CHANGELOGS.iter().find_map(read);
    if let Some(changelog) = changelog.filter(|_| settings.changelog) {
        text += &newest_entries(&changelog.text).join("\n");
    }
    membrief::keywords(&redact_markdown(&text), &Profile::detect(project).name)
}

/// Returns the list items of the first release that has any.
fn newest_entries(changelog: &str) -> Vec<&str> {
    let is_item = |line: &&str| line.trim_start().starts_with(['-', '*']);
    let from_first_item = changelog.lines().skip_while(|line| !is_item(line));
    let release = from_first_item.take_while(|line| !line.starts_with("## ") && !line.starts_with("# "));
    release.filter(is_item).take(CHANGELOG_LINES).collect()
}
