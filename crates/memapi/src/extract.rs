//! Learns from one session because the user asked, or only shows what that would send.

use memcore::{Project, SessionId};
use memmodel::Request;
use memstore::db::{Job, JobKind, Span};
use memstore::{Context, LockKind, ingest};
use memworker::conversation::{self, Conversation};
use memworker::learn::{self, Accuracy, condense};
use memworker::queue::{self, Report};
use memworker::{Depth, plan};
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Learn,
    CondenseThenLearn,
    NothingNew,
    TooShort,
    OptedOut,
    Excluded,
    LearningOff,
}

#[derive(Debug, Serialize)]
pub struct Preview {
    pub session: SessionId,
    pub verdict: Verdict,
    pub user_messages: usize,
    pub prose_chars: usize,
    /// The calls in order. A learning call that follows a condensing one will have shorter replies than shown.
    pub calls: Vec<Request>,
}

impl Memory {
    /// Learns from the session's new text now.
    pub fn extract(&self, id: &SessionId) -> Result<(Verdict, Report)> {
        self.write(Depth::Due, |Opened { context, project, .. }, _| {
            let verdict = preview(context, project, id)?.verdict;
            if verdict != Verdict::Excluded {
                let _intake = context.lock(LockKind::Intake)?;
                ingest::adopt(context, id, project)?;
            }
            let is_own = |job: &Job| job.session == *id && matches!(job.work, JobKind::Learn(_));
            Ok((verdict, queue::run_now(context, |other| other == id, is_own)?))
        })
    }

    /// Says what `extract` would send. It stores nothing and calls nothing.
    pub fn preview_extraction(&self, id: &SessionId) -> Result<Preview> {
        let (context, project) = self.stored()?;
        if !context.is_read_only() {
            return preview(context, project, id);
        }
        preview(&Context::open_for_dry_run(self.layout.clone(), self.environment.clone())?, project, id)
    }
}

fn preview(context: &Context, project: &Project, id: &SessionId) -> Result<Preview> {
    let _intake = context.lock(LockKind::Intake)?;
    context.store.dry_run(|| {
        let mut session = ingest::adopt(context, id, project)?;
        let settings = context.settings(&session.project)?;
        let (verdict, calls) = (Verdict::Learn, Vec::new());
        let mut preview = Preview { session: id.clone(), verdict, user_messages: 0, prose_chars: 0, calls };
        if settings.excludes(&session.project, &context.environment) {
            return Ok(Preview { verdict: Verdict::Excluded, ..preview });
        }
        ingest::read_new_lines(context, &mut session)?;
        if session.opted_out {
            return Ok(Preview { verdict: Verdict::OptedOut, ..preview });
        }
        if !plan::learns_from(session.attended, &settings) {
            return Ok(Preview { verdict: Verdict::LearningOff, ..preview });
        }

        let queued = context.store.jobs()?.into_iter().filter(|job| job.session == *id);
        let mut spans: Vec<Span> = queued
            .filter_map(|job| if let JobKind::Learn(span) = job.work { Some(span) } else { None })
            .collect();
        let new = context.store.own_turns(id, Span::after(session.queued_seq))?;
        if ingest::is_worth_a_call(&new, &settings) {
            spans.extend(conversation::chunks(&new, &settings));
        } else if spans.is_empty() {
            preview.prose_chars = ingest::prose_chars(&new);
            preview.user_messages = new.iter().filter(|turn| turn.kind.is_user()).count();
            preview.verdict = if preview.prose_chars == 0 { Verdict::NothingNew } else { Verdict::TooShort };
        }
        for span in spans {
            let turns = learn::turns_to_show(context, id, span)?;
            preview.prose_chars += span.slice.map_or(ingest::prose_chars(&turns), |(start, end)| end - start);
            let conversation = Conversation::new(turns, span.slice, &settings);
            preview.user_messages += conversation.user_messages();
            if condense::is_needed(&conversation, &settings) {
                preview.verdict = Verdict::CondenseThenLearn;
            }
            preview.calls.extend(learn::requests(
                context,
                &session,
                conversation,
                &settings,
                Accuracy::Exact,
            )?);
        }
        Ok(preview)
    })
}
