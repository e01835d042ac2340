//! Whether this project's memory is written, and loaded.

use memcore::files::{self, TextFile};
use memcore::memory::{Document, LOAD_LIMIT};
use memcore::text::count;
use memcore::{Project, Settings};

use super::Finding;
use crate::app::App;

pub fn check(app: &App, project: &Project) -> Vec<Finding> {
    let mut findings = vec![settings(app, project)];
    findings.extend(super::memory_folder::check(app, project));
    findings.extend([auto_memory(app, project), load_limit(project), other_tools(app, project)]);
    for path in [project.index(), app.layout.global_memory()] {
        let fix = "Make it writable, or memcore cannot add to it.";
        let finding = |_| Finding::warning("memory file", format!("{} is read-only", path.display()), fix);
        findings.extend(files::ensure_writable(&path).err().filter(|_| path.exists()).map(finding));
    }
    for folder in memcore::journals::folders(&app.layout, project, &app.environment) {
        let fix = "If the link is your own, name its target in MEMSEARCH_DIR instead.";
        findings.extend(folder.ensure_confined().err().map(|error| Finding::warning("journal", error, fix)));
    }
    findings
}

fn settings(app: &App, project: &Project) -> Finding {
    let files = "memcore/config.toml or the project's .claude/memcore.toml";
    match Settings::load(&app.layout, Some(project), &app.environment) {
        Err(error) => {
            Finding::error("config", format!("{error} Run `claude-memory config list` to see every fault."))
        }
        Ok(settings) if settings.excludes(project, &app.environment) => Finding::warning(
            "config",
            "this project is excluded, so nothing from it is stored",
            format!("If you did not mean that, see [privacy] in {files}."),
        ),
        Ok(settings) if !settings.learning.enabled => Finding::warning(
            "config",
            "learning is off",
            format!("If you did not mean that, see [learning] in {files}."),
        ),
        Ok(settings) => match settings.problems.first() {
            Some(problem) => Finding::warning(
                "config",
                problem.to_string(),
                "Correct that line. `claude-memory config list` names any others.",
            ),
            None => Finding::ok("config", "valid"),
        },
    }
}

fn auto_memory(app: &App, project: &Project) -> Finding {
    if project.has_auto_memory(&app.layout, &app.environment) {
        return Finding::ok("auto memory", "on");
    }
    let fix = if app.environment.is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY") {
        "Unset CLAUDE_CODE_DISABLE_AUTO_MEMORY."
    } else {
        "Remove `autoMemoryEnabled: false` from your or the project's Claude Code settings."
    };
    Finding::warning("auto memory", "off, so Claude Code does not load MEMORY.md", fix)
}

fn load_limit(project: &Project) -> Finding {
    let document = match TextFile::read_text(&project.index()) {
        Ok(text) => Document::parse(text),
        Err(error) => return Finding::error("load limit", error),
    };
    let (size, limit) = (document.size(), LOAD_LIMIT);
    let used =
        format!("{} of {} lines, {} of {} characters", size.lines, limit.lines, size.chars, limit.chars);
    match document.text()[document.loaded_length()..].lines().count() {
        lost if size.exceeds(limit) => Finding::problem(
            "load limit",
            format!("Claude never sees the last {} of MEMORY.md ({used})", count(lost, "line")),
            "Run `claude-memory gc`.",
        ),
        _ => Finding::ok("load limit", used),
    }
}

fn other_tools(app: &App, project: &Project) -> Finding {
    let active = memagents::claude_code::legacy::detect(&app.layout, project, &app.environment);
    match &active.iter().map(|tool| tool.name()).collect::<Vec<_>>()[..] {
        [] => Finding::ok("other tools", "no other memory tool is active"),
        names => Finding::warning(
            "other tools",
            format!("also active, so sessions are handled twice: {}", names.join(", ")),
            "Run `claude-memory migrate`.",
        ),
    }
}
