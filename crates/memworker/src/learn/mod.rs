//! Learns from one span of a session: shows it to the model, checks the answer, and changes memory.

mod answer;
mod apply;
pub mod condense;
mod earlier;
mod proposal;
mod triggers;

use itertools::Itertools;
use memcore::files::TextFile;
use memcore::memory::{Document, Entry, Scope, entry_line, journal};
use memcore::transcript::{Kind, Turn};
use memcore::{Project, SessionId, Settings, files, redact, text};
use memmodel::{Caller, Request, Task};
use memstore::db::{Actor, Job, Session, Span};
use memstore::edit::{Change, Triggers};
use memstore::{Context, ingest};

use crate::conversation::{Conversation, escape_tags};
use crate::shown_entries::ShownEntries;
use crate::{Result, cleanup, evidence, maintenance, operation, plan, refresh};
use answer::Answer;
use apply::Learner;
use earlier::add_earlier_words;

pub use proposal::carry_out;

const MAX_JOURNAL_LINES: usize = 10;
const MAX_WAITING_SHOWN: usize = 40;
const WAITING_CHARS: usize = 300;
const JOURNAL_LINE_CHARS: usize = 400;

/// Runs a learning job, and returns a line for the log.
pub(crate) fn learn(caller: &Caller, job: &Job, span: Span) -> Result<String> {
    let Caller { context, project, settings, .. } = *caller;
    let turns = turns_to_show(context, &job.session, span)?;
    let mut conversation = Conversation::new(turns.clone(), span.slice, settings);
    let has_text = conversation.prose_bytes() > 0 && !ingest::has_only_machine_prompts(&turns);
    if !has_text || !plan::learns_from(job.attended, settings) {
        return Ok("dropped: it was rewound, forgotten or switched off".into());
    }
    // Memory that cannot be read or written shows here, before anything is paid for.
    files::ensure_writable(&project.memory_file())?;
    refresh::record_outside_edits(context, project, &Scope::ALL)?;
    if condense::is_needed(&conversation, settings) {
        conversation.shorten_replies(&condense::replies(caller, job, &conversation)?);
    }
    let forgettings = context.store.forgetting_count()?;
    if let Some(session) = context.store.session(&job.session)? {
        let limits = add_earlier_words(context, &session, &mut conversation, settings)?;
        limits.iter().for_each(|limit| context.log(format_args!("{job}: {limit}")));
    }
    let (input, shown) = input(caller, &conversation)?;
    let answer: Answer = caller.ask(Task::Learn, input)?;
    let history = answer.has_trigger().then(|| memstore::past_calls(context, project)).transpose()?;

    let mut change = Change::begin(context, project, Actor::Learning)?;
    if context.store.job(job.id)?.is_none() {
        return Ok("dropped: the session opted out meanwhile".into());
    }
    change.summary.session = Some(job.session.clone());
    change.writes.finished_job = Some(job.id);
    // The user may have rewound, forgotten or purged some of it during the call.
    let still_said = turns_to_show(context, &job.session, span)?;
    if context.store.forgetting_count()? != forgettings {
        conversation.set_repeats(&[]);
    }
    if still_said == turns {
        write_journal(&mut change, job, &conversation, &answer)?;
    }
    // Review may have been switched on during the call.
    let mut settings = settings.clone();
    settings.learning.review |= context.readable_settings(project).learning.review;
    let settings = &settings;
    let mut learner =
        Learner { job, settings, conversation, still_said, shown, history, additions: 0, removals: 0 };
    let refusals =
        operation::apply_each(answer.operations, |operation| learner.apply(&mut change, operation))?;
    let summary = refresh::commit(change)?;
    let refused = operation::count_refusals(context, project, &refusals)?;
    cleanup::queue_after_extraction(context, job, settings)?;
    if let Some(session) = context.store.session(&job.session)?.filter(|_| !job.backfill) {
        maintenance::queue_due(context, &session, settings)?;
    }
    Ok(summary.tally() + &refused)
}

/// Returns the turns that the model reads.
/// A span that opens with "yes, do that" comes with the reply that this answers, from the span before.
pub fn turns_to_show(context: &Context, session: &SessionId, span: Span) -> Result<Vec<Turn>> {
    let mut turns = context.store.own_turns(session, span)?;
    if turns.first().is_some_and(|first| first.kind == Kind::Prompt && evidence::is_assent(&first.text)) {
        let seq = turns[0].seq.saturating_sub(1);
        let before = context.store.own_turns(session, Span { first: seq, last: seq, slice: None })?;
        let is_set_aside = context.store.session(session)?.and_then(|one| one.set_aside_until()) == Some(seq);
        turns.splice(..0, before.into_iter().filter(|turn| turn.kind == Kind::Reply && !is_set_aside));
    }
    Ok(turns)
}

/// How exactly `requests` puts the calls together.
#[derive(Clone, Copy, PartialEq)]
pub enum Accuracy {
    Exact,
    /// Leaves out the user's earlier words, which add little and are slow to find for every session.
    Estimate,
}

/// Returns the calls that learning from this conversation would make, in order.
pub fn requests(
    context: &Context,
    session: &Session,
    mut conversation: Conversation,
    settings: &Settings,
    accuracy: Accuracy,
) -> Result<Vec<Request>> {
    let Session { project, attended, .. } = session;
    // Nothing is sent, so the account does not matter.
    let caller = Caller { context, project, settings, account: Default::default(), attended: *attended };
    let mut requests = Vec::new();
    if condense::is_needed(&conversation, settings) {
        requests.push(caller.request::<condense::Answer>(Task::Condense, conversation.render())?);
    }
    if accuracy == Accuracy::Exact {
        add_earlier_words(context, session, &mut conversation, settings)?;
    }
    requests.push(caller.request::<Answer>(Task::Learn, input(&caller, &conversation)?.0)?);
    Ok(requests)
}

/// Returns what the model reads: memory, and then the conversation.
fn input(caller: &Caller, conversation: &Conversation) -> Result<(String, ShownEntries)> {
    let Caller { context, project, settings, attended, .. } = *caller;
    let mut shown = ShownEntries::default();
    let mut input = format!("Project: {}\n", escape_tags(&text::one_line(&redact(&project.name()))));
    if let Some(time) = conversation.ended_at() {
        input += &format!("Date of the conversation: {}\n", memcore::local_date(time));
    }
    if !attended {
        input += "A program ran this session, and its prompts are not a person's rules. Global memory cannot be changed.\n";
    }
    for scope in Scope::ALL {
        let document = Document::parse(TextFile::read_text(&scope.memory_file(&context.layout, project))?);
        let triggers = Triggers::read(&context.layout, project, scope);
        let note = |entry: &Entry| triggers::note(&triggers.of(&entry.key));
        input += &shown.list(scope, document.entries(), settings.learning.max_memory_chars, note);
    }
    Ok((input + &waiting_entries(context, project)? + &conversation.render_in(&project.root), shown))
}

/// Lists the newest entries that wait for review, so that the model does not propose each again in other words.
fn waiting_entries(context: &Context, project: &Project) -> Result<String> {
    let proposals =
        context.store.proposals(project)?.into_values().filter(|proposal| !proposal.text.is_empty());
    let newest = proposals.sorted_by_key(|proposal| proposal.at).rev().take(MAX_WAITING_SHOWN);
    let lines =
        newest.map(|proposal| escape_tags(&text::short_line(&proposal.text, WAITING_CHARS))).join("\n- ");
    let heading = "These entries already wait for the user's review. Do not propose them again:";
    Ok(if lines.is_empty() { lines } else { format!("{heading}\n- {lines}\n") })
}

fn write_journal(change: &mut Change, job: &Job, conversation: &Conversation, answer: &Answer) -> Result<()> {
    let line = |text: &String| text::shorten(&entry_line(text, Scope::Project), JOURNAL_LINE_CHARS);
    let lines = |texts: &Option<Vec<String>>| -> Vec<String> {
        texts.iter().flatten().map(line).filter(|line| !line.is_empty()).take(MAX_JOURNAL_LINES).collect()
    };
    if answer.left_off.is_some() || answer.blockers.is_some() {
        let left_off = answer.left_off.as_ref().map(line).unwrap_or_default();
        change.writes.left_off = Some((job.session.clone(), left_off, lines(&answer.blockers)));
    }
    let context = change.context;
    let entries = lines(&answer.journal);
    let Some(session) = context.store.session(&job.session)?.filter(|_| !entries.is_empty()) else {
        return Ok(());
    };
    let at = conversation.ended_at().unwrap_or(change.summary.at);
    let turn = conversation.first_turn().map_or("", |turn| &turn.uuid);
    let anchor = journal::Anchor { at, session: &job.session, turn, transcript: &session.transcript };
    let file = journal::file_for(&context.layout.journal(&job.project), at);
    journal::append(change.draft(&file)?, &anchor, &entries);
    Ok(())
}
