//! SessionStart: registers the session, gives Claude the brief, and passes on notices to the user.
//! SubagentStart: gives the pins and the feedback to a subagent that gets no memory.
//! After a compaction in Codex: gives the entries again, which Claude Code would load by itself.

use memagents::claude_code::legacy;
use memagents::spool::{self, Event};
use memagents::{Agent, HookEvent, Response, StartCause};
use membrief::{Brief, BriefRequest, Continuing};
use memcore::injected::{self, Occasion};
use memcore::memory::Scope;
use memcore::session::{MAX_INJECTED_UNITS, Shown};
use memcore::{SessionId, Settings, files, notice, text, welcome};
use memhooks::{Hook, MAX_FILE_MB};

const MAX_PROBLEMS: usize = 3;
const PROBLEM_CHARS: usize = 400;

fn main() {
    memhooks::run_reporting("session-start", respond);
}

fn respond(hook: &Hook) -> Response {
    let layout = &hook.layout;
    let cause = hook.start_cause();
    let settings = hook.settings();
    let is_compacted = cause == Some(StartCause::Compacted);
    if is_compacted && hook.agent.loads_memory() || hook.is_excluded(&settings) {
        return Response::Nothing;
    }
    let opted_out = hook.environment.session_opted_out();
    if is_compacted {
        return if opted_out { Response::Nothing } else { entries_again(hook, &settings) };
    }
    if let HookEvent::SubagentStarted { has_memory } = hook.event {
        let is_due = !has_memory && !opted_out && settings.session_start.enabled;
        return if is_due { subagent_notes(hook) } else { Response::Nothing };
    }
    let is_work_waiting = opted_out
        || settings.sync.git_url.is_some()
        || layout.work_waiting().exists()
        || !layout.search_index().exists()
        || !spool::is_empty(layout);
    // Before the worker wakes, since a notice that it leaves now is for the next session.
    let notice = memcore::runnable(&notices(hook, &settings).join("\n"), &hook.environment);
    hook.mark(if cause == Some(StartCause::Resumed) { Event::Resumed } else { Event::Started });

    let room = MAX_INJECTED_UNITS.saturating_sub(text::json_len(&notice));
    let brief = (!opted_out).then(|| brief(hook, &settings, room));
    if is_work_waiting || brief.as_ref().is_some_and(|brief| brief.needs_worker) {
        hook.wake_worker();
    }
    Response::Brief { context: brief.map(|brief| brief.text).unwrap_or_default(), notice }
}

fn entries_again(hook: &Hook, settings: &Settings) -> Response {
    let context = membrief::entries_to_repeat(&hook.brief_request(settings));
    injected::count(&hook.layout, hook.environment.now(), Occasion::Compaction, &context);
    Response::Brief { context, notice: String::new() }
}

fn subagent_notes(hook: &Hook) -> Response {
    let notes = membrief::for_subagent(&hook.layout, &hook.project).map_err(|error| hook.log(error));
    let notes = notes.unwrap_or_default();
    injected::count(&hook.layout, hook.environment.now(), Occasion::Brief, &notes);
    Response::SubagentNotes(notes)
}

fn notices(hook: &Hook, settings: &Settings) -> Vec<String> {
    let mut problems = Vec::from_iter(settings.problems.iter().take(MAX_PROBLEMS).map(ToString::to_string));
    problems.extend(membrief::budget_notice(settings));
    problems.extend(Scope::ALL.into_iter().filter_map(|scope| size_notice(hook, scope)));
    let mut notices = Vec::new();
    for problem in problems {
        hook.log(&problem);
        notices.push(format!("memcore: {}", text::shorten_middle(&problem, PROBLEM_CHARS)));
    }
    if hook.environment.session_attended() {
        // The welcome and the word on other memory tools are shown once, and are about Claude Code.
        let is_claude_code = hook.agent == Agent::ClaudeCode;
        if is_claude_code && !hook.environment.session_opted_out() {
            notices.extend(welcome::take(&hook.layout, settings));
        }
        // Once the store has seen this folder, it posts the notice itself.
        let is_new = !hook.project.is_recorded(&hook.layout);
        notices.extend(
            is_new.then(|| hook.project.moved_from(&hook.layout)).flatten().map(|old| old.move_notice()),
        );
        notices.extend(notice::take(&hook.layout, &hook.project));
        if is_claude_code {
            notices.extend(legacy::mention_once(&hook.layout, &hook.project, &hook.environment));
        }
    }
    notices
}

fn size_notice(hook: &Hook, scope: Scope) -> Option<String> {
    let path = scope.memory_file(&hook.layout, &hook.project);
    (path.metadata().ok()?.len() > MAX_FILE_MB << 20).then(|| {
        format!(
            "{} is over the limit of {MAX_FILE_MB} MB for hooks, so recall leaves it out. It is unchanged. Split it into topic files.",
            path.display()
        )
    })
}

fn brief(hook: &Hook, settings: &Settings, max_units: usize) -> Brief {
    let Hook { layout, project, environment, session, .. } = hook;
    // Nothing names the session that a fork copies. It is most likely the one that started last.
    let last_started = layout.project_cache(project).join("last-started.json");
    let earlier = match hook.start_cause() {
        Some(StartCause::Resumed) => Some(Shown::load(layout, session)),
        // As a new session it would be told where it had left off itself.
        Some(StartCause::Emptied) => Some(Shown::default()),
        Some(StartCause::Forked) => {
            let parent: Option<SessionId> = files::read_cache(&last_started);
            Some(parent.map(|parent| Shown::load(layout, &parent)).unwrap_or_default().for_fork())
        }
        _ => None,
    };
    let now = environment.now();
    let idle = if let HookEvent::SessionStarted { idle, .. } = hook.event { idle } else { None };
    let since = |shown: &Shown| idle.filter(|_| !shown.had_brief).map(|idle| now - idle);
    let continuing = earlier.as_ref().map(|shown| Continuing { session, shown, since: since(shown) });
    let request = BriefRequest { now, continuing, max_units, ..hook.brief_request(settings) };
    let brief = Brief::compose(&request);
    brief.warnings.iter().for_each(|warning| hook.log(warning));

    let mut shown = earlier.unwrap_or_default();
    shown.loaded_at = Some(now);
    brief.add_to(&mut shown);
    hook.save_shown(&shown);
    injected::count(layout, now, Occasion::Brief, &brief.text);
    // Without it a fork is only told some things twice.
    let _ = files::update_cache(&last_started, format!("\"{session}\"").as_bytes());
    brief
}
