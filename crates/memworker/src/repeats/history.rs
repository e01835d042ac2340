//! Gathers the sentences that the user typed in a project's latest sessions.

use memcore::memory::Scope;
use memcore::transcript::paste;
use memcore::{Passage, Project, SessionId, Time};
use memstore::Context;

use super::sentence::{Sentence, typed_sentences};
use crate::Result;

const MAX_SESSIONS: usize = 500;
/// Keeps one endless session from taking the place of all the others.
const MAX_MESSAGES_IN_SESSION: usize = 200;
const MAX_SENTENCES: usize = 6_000;

#[derive(Default)]
pub struct History {
    /// Each sentence with a number for its session, newest first.
    pub(super) sentences: Vec<(usize, Sentence)>,
    pub(super) limits: Vec<String>,
}

impl History {
    /// Reads what had been typed by `until` in the sessions that `may_read` allows, given an id and its account.
    pub fn read(
        context: &Context,
        project: &Project,
        until: Time,
        may_read: impl Fn(&SessionId, &str) -> bool,
    ) -> Result<Self> {
        let store = &context.store;
        let mut forgotten = store.forgotten(Some(&project.memory_file()))?;
        let global = Scope::Global.memory_file(&context.layout, project);
        forgotten.entries.extend(store.forgotten(Some(&global))?.entries);

        let (mut history, mut has_cut_session) = (Self::default(), false);
        let sessions = store.sessions_started_by(project, until, MAX_SESSIONS + 1)?;
        for (number, (id, account)) in sessions.iter().enumerate() {
            if number == MAX_SESSIONS || history.sentences.len() >= MAX_SENTENCES {
                history.limits.push(format!("read the newest {number} sessions"));
                break;
            }
            if !may_read(id, account) {
                continue;
            }
            let messages = store.typed_messages(id, until, MAX_MESSAGES_IN_SESSION + 1)?;
            has_cut_session |= messages.len() > MAX_MESSAGES_IN_SESSION;
            for turn in messages.iter().take(MAX_MESSAGES_IN_SESSION) {
                let passage = Passage {
                    text: &paste::typed(&turn.text).join("\n"),
                    time: turn.timestamp.unwrap_or_default(),
                    session: Some(id),
                    message_id: Some(&turn.uuid),
                    ..Passage::default()
                };
                if !forgotten.suppresses(passage) {
                    history.sentences.extend(typed_sentences(turn).into_iter().map(|said| (number, said)));
                }
            }
        }
        if has_cut_session {
            history.limits.push(format!("read the last {MAX_MESSAGES_IN_SESSION} messages of a session"));
        }
        Ok(history)
    }

    /// Returns a line for each limit that has left something out.
    pub fn limits(&self) -> impl Iterator<Item = String> {
        self.limits.iter().map(|limit| format!("the search for repeats {limit}"))
    }
}
