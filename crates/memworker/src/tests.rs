//! Gives the unit tests a store with one live session, and a clock that moves only when told to.

use chrono::TimeDelta;
use memagents::claude_code::account::Account;
use memagents::spool::{Event, Marker};
use memcore::Settings;
use memcore::transcript::{Author, Kind, Turn};
use memstore::Context;
use memstore::db::{JobKind, Session};
use testkit::Scratch;

pub struct Fixture {
    pub context: Context,
    pub session: Session,
    pub settings: Settings,
    scratch: Scratch,
}

impl Fixture {
    /// Starts at `Scratch::NOW`, with these lines in the user's settings file.
    pub fn with_settings(toml: &str) -> Self {
        let scratch = Scratch::default();
        let Scratch { layout, environment, project, .. } = &scratch;
        let context = Context::open(layout.clone(), environment.clone()).unwrap();
        testkit::write(layout.settings(), toml);
        let marker = Marker {
            event: Event::Changed,
            at: Scratch::NOW,
            agent: Default::default(),
            session: "00000000-0000-4000-8000-000000000001".parse().unwrap(),
            transcript: Default::default(),
            project: project.clone(),
            account: Account::assumed(project, layout, environment).into_stored(),
            attended: true,
            opted_out: false,
            had_memory: false,
        };
        context.store.register(&marker).unwrap();
        let session = context.store.session(&marker.session).unwrap().unwrap();
        Self { settings: context.settings(project).unwrap(), context, session, scratch }
    }

    /// Sets the clock to this long after the start.
    pub fn set_clock(&mut self, elapsed: TimeDelta) {
        self.context.environment = self.scratch.environment.clone().at(Scratch::NOW + elapsed);
    }

    pub fn add_prompt(&self, seq: u64, bytes: usize) {
        self.context.store.add_turn(&self.session.id, &turn(seq, Kind::Prompt, bytes), Scratch::NOW).unwrap();
    }

    /// Lists the queued work, and empties the queue.
    pub fn take_queued(&self) -> Vec<JobKind> {
        let jobs = self.context.store.jobs().unwrap();
        self.context.store.drop_jobs(&self.session.id).unwrap();
        jobs.into_iter().map(|job| job.work).collect()
    }
}

pub fn turn(seq: u64, kind: Kind, bytes: usize) -> Turn {
    Turn {
        seq,
        line: seq,
        uuid: seq.to_string(),
        part: 0,
        timestamp: Some(Scratch::NOW),
        kind,
        author: Author::Typed,
        text: "x".repeat(bytes),
        detail: String::new(),
    }
}
