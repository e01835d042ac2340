//! Gathers what a maintenance call reads, which is also all that its answer may quote.

use std::cmp::Reverse;

use itertools::Itertools;
use memagents::claude_code::account::Account;
use memcore::files::TextFile;
use memcore::journals::{self, Block};
use memcore::memory::Scope;
use memcore::memory::{Document, Entry, topic};
use memcore::transcript::Kind;
use memcore::{Forgotten, Passage, Project, SessionId, Time, redact, text};
use memmodel::Caller;
use memstore::Context;
use memstore::db::{MaintenanceTask, Session};

use crate::conversation::{Quotation, escape_tags};
use crate::evidence::literals;
use crate::{Result, refresh};

const LINE_CHARS: usize = 600;
/// Memory may take this much of the input, and leaves the rest to the journal.
const MEMORY_SHARE: usize = 3;

#[derive(PartialEq)]
pub(super) struct Line {
    /// `None` for a memory entry.
    pub time: Option<Time>,
    pub session: Option<SessionId>,
    /// As the model sees it.
    pub text: String,
    is_command: bool,
}

pub(super) struct Input {
    /// Memory, and then the rest with the oldest first.
    pub lines: Vec<Line>,
    /// Says which caps have left something out.
    pub limits: Vec<String>,
    pub forgotten: Forgotten,
}

impl Input {
    pub fn gather(caller: &Caller, task: MaintenanceTask) -> Result<Self> {
        let Caller { context, project, settings, .. } = *caller;
        refresh::record_outside_edits(context, project, &Scope::ALL)?;
        // Not global memory's tombstones: a rule may have moved from there to this project's review.
        let forgotten = context.store.forgotten(Some(&project.memory_file()))?;
        let mut input = Self { lines: Vec::new(), limits: Vec::new(), forgotten };
        let most = settings.maintenance.max_input_chars;
        let mut past = input.journal(caller)?;
        if task == MaintenanceTask::Skills {
            past.retain(|line| line.session.is_some());
            past.extend(input.commands(caller)?);
        } else {
            let document = Document::parse(TextFile::read_text(&project.memory_file())?);
            let records = context.store.records(&project.memory_file())?;
            let session = |key: &str| Some(records.get(key)?.origin.as_ref()?.session.clone());
            let line = |entry: &Entry| Line::new(None, session(&entry.key), &topic::unlinked(&entry.text));
            input.take(document.entries().iter().map(line), most / MEMORY_SHARE);
        }
        past.retain(|line| !input.was_removed(&line.text, line.time));
        past.sort_by_key(|line| line.time);
        let entries = input.lines.len();
        input.take(past.into_iter().rev(), most);
        input.lines[entries..].reverse();
        input.limits.dedup();
        Ok(input)
    }

    /// Tells whether the text says what an entry said that the user has taken out since.
    pub fn was_removed(&self, text: &str, time: Option<Time>) -> bool {
        self.forgotten.suppresses(Passage { text, time: time.unwrap_or_default(), ..Passage::default() })
    }

    pub fn fingerprint(&self) -> String {
        text::fingerprint(self.lines.iter().map(|line| &line.text).join("\n"))[..15].to_owned()
    }

    /// Lists the sessions in the order of their first lines.
    pub fn sessions(&self) -> Vec<&SessionId> {
        self.lines.iter().filter_map(|line| line.session.as_ref()).unique().collect()
    }

    /// Finds the latest line that has the quotation, in this session if one is given.
    pub fn find(&self, quotation: &str, session: Option<&SessionId>) -> Option<&Line> {
        let quotation = Quotation::new(quotation);
        let is_in_session = |line: &&Line| session.is_none() || line.session.as_ref() == session;
        self.lines.iter().filter(is_in_session).rfind(|line| quotation.is_in(&line.text))
    }

    pub fn has_literals(&self, wanted: &[String]) -> bool {
        wanted.iter().all(|literal| self.lines.iter().any(|line| literals::holds(&line.text, literal)))
    }

    pub fn was_run(&self, command: &str) -> bool {
        self.lines.iter().any(|line| line.is_command && literals::holds(&line.text, command))
    }

    pub fn render(&self) -> String {
        let (mut memory, mut journal) = (String::new(), String::new());
        for Line { time, text, .. } in &self.lines {
            match *time {
                Some(time) => journal += &format!("{} {text}\n", memcore::local_date(time)),
                None => memory += &format!("{text}\n"),
            }
        }
        format!("<memory>\n{memory}</memory>\n<journal>\n{journal}</journal>\n")
    }

    /// Adds lines in order, until all lines together would pass `max_chars`.
    fn take(&mut self, lines: impl Iterator<Item = Line>, max_chars: usize) {
        let mut chars: usize = self.lines.iter().map(|line| line.text.chars().count()).sum();
        for line in lines.unique_by(|line| (line.session.clone(), line.text.clone())) {
            chars += line.text.chars().count();
            if chars > max_chars {
                return self.limits.push("maintenance.max_input_chars left some of the input out".into());
            }
            self.lines.push(line);
        }
    }

    fn journal(&mut self, caller: &Caller) -> Result<Vec<Line>> {
        let Caller { context, project, settings, .. } = *caller;
        let most = settings.maintenance.max_journal_files;
        let folders = journals::folders(&context.layout, project, &context.environment);
        let days =
            folders.iter().flat_map(|folder| folder.days().into_iter().map(|day| (day, folder.is_shared)));
        // What came with the repository is no evidence about the user or their work.
        let days = days.filter(|(day, _)| !day.is_tracked()).sorted_by_key(|(day, _)| Reverse(day.date));
        if days.len() > most {
            self.limits.push(format!("read the newest {most} of {} journal files", days.len()));
        }
        let mut lines = Vec::new();
        for (day, is_shared) in days.take(most) {
            let blocks = match day.blocks() {
                Err(memcore::Error::UnsafeLink(_) | memcore::Error::NotAFile(_)) => continue,
                blocks => blocks?,
            };
            for block in blocks {
                if (!is_shared || is_own(context, project, &block)?)
                    && !self.forgotten.hides(Passage::of_journal(&block, Some(&project.key())))
                {
                    let line = |text: &String| Line::new(Some(block.time), block.session.clone(), text);
                    lines.extend(block.lines.iter().map(line));
                }
            }
        }
        Ok(lines)
    }

    fn commands(&mut self, caller: &Caller) -> Result<Vec<Line>> {
        let (store, most) = (&caller.context.store, caller.settings.skills.max_sessions);
        let sessions = store.latest_sessions(caller.project, most + 1)?;
        if sessions.len() > most {
            self.limits.push(format!("read the commands of the newest {most} sessions"));
        }
        let mut lines = Vec::new();
        // The journal is memory, which every session of the project gets. Commands are a session's own text.
        let may_send = |session: &&Session| {
            caller.settings.privacy.any_account
                || !Account::from_stored(&session.provider).is_other_than(&caller.account)
        };
        for session in sessions.iter().take(most).filter(may_send) {
            let turns = store.stored_turns(&session.id, 0)?.into_iter().map(|stored| stored.turn);
            for turn in turns.filter(|turn| turn.kind == Kind::Command && !turn.is_read_only_command()) {
                let time = turn.timestamp.or(Some(session.active_at));
                let line = Line::new(time, Some(session.id.clone()), &format!("$ {}", turn.text));
                lines.push(Line { is_command: true, ..line });
            }
        }
        Ok(lines)
    }
}

/// Tells whether a block of a journal that all projects share is this project's. The session's own record
/// decides, since the name of the client's folder may fit several projects.
fn is_own(context: &Context, project: &Project, block: &Block) -> Result<bool> {
    let root = block.session.as_ref().map(|session| context.store.project_root(session));
    Ok(match root.transpose()?.flatten() {
        Some(root) => root == project.root,
        None => block
            .client_folder(&context.layout)
            .is_some_and(|name| memcore::is_folder_for(name, &project.root)),
    })
}

impl Line {
    fn new(time: Option<Time>, session: Option<SessionId>, text: &str) -> Self {
        let text = escape_tags(&text::short_line(&redact(text), LINE_CHARS));
        Self { time, session, text, is_command: false }
    }
}
