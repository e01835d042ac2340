//! Learns from old sessions, but only when the user asks and has seen the cost.

use memcore::Settings;
use memmodel::{Caller, Price, Task};
use memstore::db::{JobKind, Session, Span};
use memstore::{Context, LockKind, ingest};
use memworker::conversation::{self, Conversation};
use memworker::queue::{self, Report};
use memworker::{Depth, learn, plan};
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

const USUAL_ANSWER_TOKENS: f64 = 600.0;
const BYTES_PER_TOKEN: f64 = 3.5;

#[derive(Debug, Default, Serialize)]
pub struct Estimate {
    pub sessions: usize,
    pub calls: usize,
    pub bytes: usize,
    pub usd: f64,
    /// How long the daily caps make it take; `None` if they allow no call.
    pub days: Option<u32>,
}

impl Memory {
    /// Works out what `backfill` would cost. Unless it is a `dry_run`, it fails where `backfill` could not write.
    pub fn estimate_backfill(&self, dry_run: bool) -> Result<Estimate> {
        if !dry_run {
            self.open_to_write()?;
        }
        let Opened { context, project, .. } = self.read(Depth::Transcripts)?;
        let settings = context.settings(project)?;
        if settings.excludes(project, &context.environment) || !settings.learning.enabled {
            let cause = "learning is off for this project. `claude-memory config list` shows your settings.";
            return Err(Error::Refused(cause.into()));
        }

        let mut estimate = Estimate::default();
        for session in context.store.sessions_to_backfill(project)? {
            let spans = old_spans(context, &session, &settings)?;
            estimate.sessions += usize::from(!spans.is_empty());
            for span in spans {
                let conversation =
                    Conversation::new(context.store.own_turns(&session.id, span)?, span.slice, &settings);
                let requests =
                    learn::requests(context, &session, conversation, &settings, learn::Accuracy::Estimate)?;
                for request in requests {
                    let bytes = request.system_prompt.len() + request.input.len();
                    estimate.calls += 1;
                    estimate.bytes += bytes;
                    // Condensing costs about what it saves.
                    if request.task == Task::Learn {
                        estimate.usd +=
                            Price::listed(&request).of(bytes as f64 / BYTES_PER_TOKEN, USUAL_ANSWER_TOKENS);
                    }
                }
            }
        }
        let days = (estimate.usd / settings.spend.usd_per_day)
            .max(estimate.calls as f64 / f64::from(settings.spend.calls_per_day));
        estimate.days = days.is_finite().then(|| (days / memmodel::SHARE_BESIDES_NOTES).ceil() as u32);
        Ok(estimate)
    }

    /// Queues the old sessions, oldest first so that later words supersede, and runs what today's caps allow.
    pub fn backfill(&self) -> Result<Report> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, _| {
            let store = &context.store;
            let settings = context.settings(project)?;
            let caller = Caller::for_command(context, project, &settings);
            caller.check_account(Task::Learn)?;
            let account = caller.account.into_stored();
            let intake = context.lock(LockKind::Intake)?;
            store.transaction_with(|| {
                for session in store.sessions_to_backfill(project)? {
                    // An old session that was resumed has told us its account.
                    let provider =
                        if session.provider.is_empty() { &account } else { &session.provider }.clone();
                    let payer = Session { provider, ..session.clone() };
                    for span in old_spans(context, &session, &settings)? {
                        store.queue(&payer, JobKind::Learn(span))?;
                    }
                    // Its agent may be turned on again.
                    if session.agent.is_on(&settings) {
                        store.update_session(&Session { old_seq: 0, ..session })?;
                    }
                }
                Ok::<_, Error>(())
            })?;
            drop(intake);
            Ok(queue::run_now(context, |_| false, |job| job.backfill && job.project.key() == project.key())?)
        })
    }
}

fn old_spans(context: &Context, session: &Session, settings: &Settings) -> Result<Vec<Span>> {
    let turns =
        context.store.own_turns(&session.id, Span { first: 0, last: session.old_seq, slice: None })?;
    // A program's one question, answered without any tool, is that program's use of a model.
    let is_work = session.attended
        || turns.iter().any(|turn| !turn.kind.is_prose())
        || turns.iter().filter(|turn| turn.kind.is_user()).count() > 1;
    let is_wanted = is_work
        && session.agent.is_on(settings)
        && plan::learns_from(session.attended, settings)
        && ingest::is_worth_a_call(&turns, settings);
    Ok(if is_wanted { conversation::chunks(&turns, settings) } else { Vec::new() })
}
