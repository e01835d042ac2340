//! Checks that this project's memory is written and loaded.

use memagents::claude_code::legacy::{self, Tool};
use memapi::Memory;
use memcore::files::{self, TextFile};
use memcore::memory::{Document, LOAD_LIMIT};
use memcore::settings::{Key, Source};
use memcore::text::count;
use memcore::{Settings, journals};

use super::memory_folder;
use super::report::Report;

pub fn check(report: &mut Report, memory @ Memory { layout, environment, project, .. }: &Memory) {
    settings(report, memory);
    memory_folder::check(report, memory);
    auto_memory(report, memory);
    if let Some(text) = report.or_problem("load limit", TextFile::read_text(&project.memory_file())) {
        load_limit(report, &Document::parse(text));
    }
    other_tools(report, legacy::detect(layout, project, environment));
    for path in [project.memory_file(), layout.global_memory()] {
        if path.exists() && files::ensure_writable(&path).is_err() {
            let fix = "Make it writable, or memcore cannot add to it.";
            report.warning("memory file", format!("{} is read-only", path.display()), fix);
        }
    }
    let journals = journals::folders(layout, project, environment);
    for error in journals.iter().filter_map(|folder| folder.ensure_confined().err()) {
        report.warning(
            "journal",
            error,
            "If the link is your own, name its target in MEMSEARCH_DIR instead.",
        );
    }
}

fn settings(report: &mut Report, Memory { layout, environment, project, .. }: &Memory) {
    let settings = Settings::load(layout, Some(project), environment);
    let Some(settings) = report.or_problem("config", settings) else { return };
    let files = "memcore/config.toml or the project's .claude/memcore.toml";
    let see = |table| format!("If you did not mean that, see [{table}] in {files}.");
    if let Ok(Source::Remembered(record)) = Key::named("privacy.capture").map(|key| settings.source_of(key)) {
        let detail =
            "this project is excluded, as it was in a folder that is gone, so nothing from it is stored";
        report.warning("config", detail, format!("To include it again, delete {}.", record.display()));
    } else if settings.excludes(project, environment) {
        report.warning("config", "this project is excluded, so nothing from it is stored", see("privacy"));
    } else if !settings.learning.enabled {
        report.warning("config", "learning is off", see("learning"));
    } else if let Some(problem) = settings.problems.first() {
        report.warning("config", problem, "Correct that line. `claude-memory config list` names any others.");
    } else {
        report.ok("config", "valid");
    }
}

fn auto_memory(report: &mut Report, memory: &Memory) {
    if memory.has_auto_memory() {
        return report.ok("auto memory", "on");
    }
    let fix = if memory.environment.is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY") {
        "Unset CLAUDE_CODE_DISABLE_AUTO_MEMORY."
    } else {
        "Remove `autoMemoryEnabled: false` from your or the project's Claude Code settings."
    };
    report.warning("auto memory", "off, so Claude Code does not load MEMORY.md", fix);
}

fn load_limit(report: &mut Report, document: &Document) {
    let (size, max) = (document.size(), LOAD_LIMIT);
    let used = format!("{} of {} lines, {} of {} characters", size.lines, max.lines, size.chars, max.chars);
    if !size.exceeds(max) {
        return report.ok("load limit", used);
    }
    let lost = count(document.text()[document.loaded_length()..].lines().count(), "line");
    let detail = format!("Claude never sees the last {lost} of MEMORY.md ({used})");
    report.problem("load limit", detail, "Run `claude-memory gc`.");
}

fn other_tools(report: &mut Report, active: Vec<Tool>) {
    if active.is_empty() {
        return report.ok("other tools", "no other memory tool is active");
    }
    let names: Vec<&str> = active.into_iter().map(Tool::name).collect();
    let detail = format!("also active, so sessions are handled twice: {}", names.join(", "));
    report.warning("other tools", detail, "Run `claude-memory migrate`.");
}
