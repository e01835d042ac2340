//! UserPromptSubmit and PostToolUseFailure: adds the few memories that bear on a prompt or an error.
//! Its usual answer is silence.

mod answer;
mod choose;
mod context;
mod cues;
mod failure;
mod frame;
mod function_words;
mod intent;
mod judge;
mod meaning;
mod prompt;
mod related;
mod sentences;
mod source;
mod statement;
mod words;

use memagents::{HookEvent, Response};
use memcore::injected::{self, Occasion};
use memcore::session::{Digest, Notes, Recharge, Shown};
use memcore::{Settings, text};
use memhooks::Hook;
use memindex::Reader;

use context::Context;

fn main() {
    memhooks::run("prompt-recall", respond);
}

fn respond(hook: &Hook) -> Response {
    let settings = hook.settings();
    if hook.is_excluded(&settings) || hook.environment.session_opted_out() {
        return Response::Nothing;
    }
    let is_failure = matches!(hook.event, HookEvent::ToolFailed(..));
    let mut context = Context::load(hook);
    let late_notes =
        if hook.subagent.is_some() { String::new() } else { late_notes(hook, &settings, &mut context.shown) };
    let mut notes = recall(hook, &settings, &context).unwrap_or_else(|error| {
        hook.log(error);
        hook.wake_worker();
        Vec::new()
    });
    let recalled =
        frame::render(&mut notes, is_failure, settings.recall.max_tokens, text::utf16_len(&late_notes));

    injected::count(&hook.layout, context.now, Occasion::Compaction, &late_notes);
    injected::count(&hook.layout, context.now, Occasion::Recall, &recalled);
    let text = late_notes + &recalled;
    // A subagent has a context of its own.
    if !text.is_empty() && hook.subagent.is_none() {
        context.shown.ids.extend(notes.iter().map(|note| note.key.clone()));
        context.shown.add(&recalled);
        hook.save_shown(&context.shown);
    }
    let is_watched = settings.recall.notify && hook.environment.session_attended();
    let (context, notice) = (text, if is_watched { frame::notice(&notes) } else { String::new() });
    if is_failure {
        Response::FailureNotes { context, notice }
    } else {
        Response::PromptNotes { context, notice }
    }
}

fn recall(hook: &Hook, settings: &Settings, context: &Context) -> memindex::Result<Vec<frame::Note>> {
    let open = || {
        let reader = Reader::open(&hook.layout.search_index())?;
        if reader.is_none() && hook.layout.data().exists() {
            hook.wake_worker();
        }
        Ok(reader)
    };
    match &hook.event {
        _ if !settings.recall.enabled => Ok(Vec::new()),
        HookEvent::PromptSubmitted(prompt) => prompt::recall(prompt, open, context, settings),
        HookEvent::ToolFailed(call, Some(output)) if settings.recall.on_failure => {
            failure::recall(call, output, open, context).map(Vec::from_iter)
        }
        _ => Ok(Vec::new()),
    }
}

/// The session's notes, if the model finished them after `recharge-inject` had run.
fn late_notes(hook: &Hook, settings: &Settings, shown: &mut Shown) -> String {
    let load = |_| {
        Notes::load(&hook.layout.session_notes(&hook.session)).inspect_err(|error| hook.log(error)).ok()?
    };
    let Some(notes) = shown.compacted_at.and_then(load).filter(|notes| notes.last_line > shown.notes_line)
    else {
        return String::new();
    };
    shown.notes_line = notes.last_line;
    let text = Recharge::new(Some(notes), Digest::default()).render_late(settings.session_memory.max_tokens);
    shown.add(&text);
    text
}
