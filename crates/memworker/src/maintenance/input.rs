//! What a chore's model reads, and therefore all that it may quote.

use std::collections::HashSet;

use memagents::claude_code::account::Account;
use memcore::files::TextFile;
use memcore::journals::{self, Block};
use memcore::memory::{Document, Scope, topic};
use memcore::transcript::Kind;
use memcore::{Forgotten, Passage, Project, SessionId, Settings, Time, redact, text};
use memmodel::Payer;
use memstore::db::{Chore, Session};
use memstore::{Context, edit};

use crate::Result;
use crate::conversation::{Quotation, escape_tags};
use crate::evidence::literals;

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
    /// The caps that bit.
    pub limits: Vec<String>,
    pub forgotten: Forgotten,
}

impl Input {
    pub fn gather(context: &Context, payer: &Payer, chore: Chore, settings: &Settings) -> Result<Self> {
        let project = &payer.project;
        edit::record_outside_edits(context, project)?;
        let forgotten =
            context.store.forgotten(&Scope::ALL.map(|scope| scope.index(&context.layout, project)))?;
        let mut input = Self { lines: Vec::new(), limits: Vec::new(), forgotten };
        let most = settings.maintenance.max_input_chars;
        let mut past = input.journal(context, project, settings)?;
        if chore == Chore::Skills {
            past.retain(|line| line.session.is_some());
            past.extend(input.commands(context, payer, settings)?);
        } else {
            let document = Document::parse(TextFile::read_text(&project.index())?);
            let records = context.store.records(&project.index())?;
            let session = |key| Some(records.get(key)?.origin.as_ref()?.session.clone());
            let entries = document
                .entries()
                .iter()
                .map(|entry| Line::new(None, session(&entry.key), &topic::unlinked(&entry.text)));
            input.take(entries.collect(), most / MEMORY_SHARE);
        }
        past.retain(|line| !input.was_removed(&line.text, line.time));
        past.sort_by_key(|line| line.time);
        past.reverse();
        let entries = input.lines.len();
        input.take(past, most);
        input.lines[entries..].reverse();
        input.limits.dedup();
        Ok(input)
    }

    /// Whether the text says what an entry said that the user has taken out since.
    pub fn was_removed(&self, text: &str, time: Option<Time>) -> bool {
        self.forgotten.suppresses(Passage { text, time: time.unwrap_or_default(), ..Passage::default() })
    }

    pub fn fingerprint(&self) -> String {
        let texts: Vec<&str> = self.lines.iter().map(|line| line.text.as_str()).collect();
        text::fingerprint(texts.join("\n"))[..15].to_owned()
    }

    /// In the order of their first lines.
    pub fn sessions(&self) -> Vec<&SessionId> {
        let mut seen = HashSet::new();
        self.lines
            .iter()
            .filter_map(|line| line.session.as_ref())
            .filter(|session| seen.insert(*session))
            .collect()
    }

    /// The latest line that has the quotation, in this session if one is given.
    pub fn find(&self, quotation: &str, session: Option<&SessionId>) -> Option<&Line> {
        let quotation = Quotation::new(quotation);
        self.lines.iter().rfind(|line| {
            session.is_none_or(|session| line.session.as_ref() == Some(session))
                && quotation.is_in(&line.text)
        })
    }

    pub fn has_literals(&self, wanted: &[String]) -> bool {
        wanted.iter().all(|literal| self.lines.iter().any(|line| literals::holds(&line.text, literal)))
    }

    pub fn was_run(&self, command: &str) -> bool {
        self.lines.iter().any(|line| line.is_command && literals::holds(&line.text, command))
    }

    pub fn render(&self) -> String {
        let item = |line: &Line| match line.time {
            Some(time) => format!("{} {}\n", memcore::local_date(time), line.text),
            None => format!("{}\n", line.text),
        };
        let part = |is_dated: bool| {
            self.lines.iter().filter(|line| line.time.is_some() == is_dated).map(item).collect::<String>()
        };
        format!("<memory>\n{}</memory>\n<journal>\n{}</journal>\n", part(false), part(true))
    }

    /// From the first, until all lines together would pass `max_chars`.
    fn take(&mut self, lines: Vec<Line>, max_chars: usize) {
        let mut chars: usize = self.lines.iter().map(|line| line.text.chars().count()).sum();
        let mut seen = HashSet::new();
        for line in lines.into_iter().filter(|line| seen.insert((line.session.clone(), line.text.clone()))) {
            chars += line.text.chars().count();
            if chars > max_chars {
                return self.limits.push("maintenance.max_input_chars left some of the input out".into());
            }
            self.lines.push(line);
        }
    }

    fn journal(&mut self, context: &Context, project: &Project, settings: &Settings) -> Result<Vec<Line>> {
        let folders = journals::folders(&context.layout, project, &context.environment);
        let most = settings.maintenance.max_journal_files;
        let mut days: Vec<_> = folders
            .iter()
            .flat_map(|folder| folder.days().into_iter().map(|day| (day, folder.is_shared)))
            .collect();
        // What came with the repository is no evidence about the user or their work.
        days.retain(|(day, _)| !day.is_tracked());
        days.sort_by_key(|(day, _)| std::cmp::Reverse(day.date));
        self.limits.extend(
            (days.len() > most).then(|| format!("read the newest {most} of {} journal files", days.len())),
        );
        let mut lines = Vec::new();
        for (day, is_shared) in days.iter().take(most) {
            let blocks = match day.blocks() {
                Err(memcore::Error::UnsafeLink(_) | memcore::Error::NotAFile(_)) => continue,
                blocks => blocks?,
            };
            for block in blocks {
                if (!is_shared || is_own(context, project, &block)?)
                    && !self.forgotten.hides(Passage::of_journal(&block, Some(&project.key())))
                {
                    lines.extend(
                        block
                            .lines
                            .iter()
                            .map(|line| Line::new(Some(block.time), block.session.clone(), line)),
                    );
                }
            }
        }
        Ok(lines)
    }

    fn commands(&mut self, context: &Context, payer: &Payer, settings: &Settings) -> Result<Vec<Line>> {
        let sessions = context.store.latest_sessions(&payer.project, settings.skills.max_sessions + 1)?;
        let most = settings.skills.max_sessions;
        self.limits.extend(
            (sessions.len() > most).then(|| format!("read the commands of the newest {most} sessions")),
        );
        let mut lines = Vec::new();
        // The journal is memory, which every session of the project gets. Commands are a session's own text.
        let may_send = |session: &&Session| {
            settings.privacy.any_account
                || !Account::from_stored(&session.provider).is_other_than(&payer.account)
        };
        for session in sessions.iter().take(most).filter(may_send) {
            let turns = context.store.stored_turns(&session.id, 0)?.into_iter().map(|stored| stored.turn);
            let worked = turns.filter(|turn| turn.kind == Kind::Command && !turn.only_looks());
            lines.extend(worked.map(|turn| {
                let time = turn.timestamp.or(Some(session.active_at));
                Line {
                    is_command: true,
                    ..Line::new(time, Some(session.id.clone()), &format!("$ {}", turn.text))
                }
            }));
        }
        Ok(lines)
    }
}

/// For a journal that all projects share. The name of the client's folder may fit several.
fn is_own(context: &Context, project: &Project, block: &Block) -> Result<bool> {
    let root =
        block.session.as_ref().map(|session| context.store.project_root(session)).transpose()?.flatten();
    Ok(match root {
        Some(root) => root == project.root,
        None => block.client_folder(&context.layout) == Some(&memcore::encode_path(&project.root)),
    })
}

impl Line {
    fn new(time: Option<Time>, session: Option<SessionId>, text: &str) -> Self {
        Self {
            time,
            session,
            text: escape_tags(&text::short_line(&redact(text), LINE_CHARS)),
            is_command: false,
        }
    }
}
