//! The runner that every hook shares. Whatever happens, a hook logs it and exits 0.

pub mod by_hand;
mod input;
mod response;

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use memcore::account::Account;
use memcore::session::Shown;
use memcore::spool::{Event, Marker};
use memcore::{Environment, Layout, Project, SessionId, Settings, transcript};

pub use input::Input;
pub use response::Response;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Core(#[from] memcore::Error),
    #[error(
        "its input is not a hook's JSON ({0}). Claude Code runs this program; by hand, use claude-memory."
    )]
    Input(String),
    #[error("usage: {0}. With no arguments it reads a hook's JSON from standard input.")]
    Usage(&'static str),
    #[error("there is no transcript at {0}. Give a .jsonl file from Claude Code's projects folder.")]
    NoTranscript(PathBuf),
}

/// One event from the client, checked.
pub struct Hook {
    pub layout: Layout,
    pub environment: Environment,
    pub project: Project,
    pub session: SessionId,
    pub transcript: PathBuf,
    /// Such as `PreCompact`.
    pub event: String,
    pub input: Input,
    name: &'static str,
}

/// A hook passes over a larger file. Parsing one megabyte of short entries takes about a tenth of a second.
pub const MAX_FILE_MB: u64 = 1;

/// Prints what `respond` returns.
pub fn run(name: &'static str, respond: fn(&Hook) -> String) {
    let environment: Environment = std::env::vars_os().collect();
    let Ok(layout) = Layout::from_environment(&environment) else { return };
    if environment.hooks_disabled() {
        return;
    }
    memcore::files::TextFile::refuse_over(MAX_FILE_MB);
    // SAFETY: ignoring a signal installs no handler. A file size limit then fails the write, not the hook.
    #[expect(unsafe_code)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    let report = {
        let (layout, now) = (layout.clone(), environment.now());
        move |message: &dyn Display| memcore::log::write(&layout, now, format_args!("{name}: {message}"))
    };
    let report_panic = report.clone();
    std::panic::set_hook(Box::new(move |panic| {
        // Not the message, which may quote the user's text.
        report_panic(&format_args!("crashed at {:?}. Please report this.", panic.location()));
        std::process::exit(0);
    }));
    match Hook::read(name, layout, environment) {
        // If the client has closed the pipe, nobody is left to tell.
        Ok(hook) => drop(std::io::stdout().write_all(respond(&hook).as_bytes())),
        Err(error) => report(&error),
    }
}

impl Hook {
    fn read(name: &'static str, layout: Layout, environment: Environment) -> Result<Self, Error> {
        let input = input::read().map_err(Error::Input)?;
        let session = input.session_id.parse()?;
        let transcript = transcript::checked_path(&input.transcript_path, &layout)?;
        // `cwd` follows Claude's `cd`, and the variable does not.
        let directory = environment.path("CLAUDE_PROJECT_DIR").or(input.cwd.clone()).unwrap_or(".".into());
        let project = Project::resolve(&directory, &layout, &environment);
        let event = input.hook_event_name.clone();
        Ok(Self { layout, environment, project, session, transcript, event, input, name })
    }

    pub fn log(&self, message: impl Display) {
        memcore::log::write(&self.layout, self.environment.now(), format_args!("{}: {message}", self.name));
    }

    /// With defaults for what cannot be read. The worker does not guess at privacy or spending.
    pub fn settings(&self) -> Settings {
        Settings::read(&self.layout, Some(&self.project), &self.environment)
    }

    pub fn is_excluded(&self, settings: &Settings) -> bool {
        settings.excludes(&self.project, &self.environment)
    }

    pub fn mark(&self, event: Event) {
        self.post(&self.marker(event));
    }

    fn marker(&self, event: Event) -> Marker {
        Marker::on_account(
            Account::of_session(&self.project, &self.layout, &self.environment),
            event,
            self.session.clone(),
            self.transcript.clone(),
            self.project.clone(),
            &self.environment,
        )
    }

    fn post(&self, marker: &Marker) {
        if let Err(error) = marker.post(&self.layout) {
            self.log(memcore::Error::from(error));
        }
    }

    pub fn save_shown(&self, shown: &Shown) {
        if let Err(error) = shown.save(&self.layout, &self.session) {
            self.log(memcore::Error::from(error));
        }
    }

    pub fn wake_worker(&self) {
        if let Err(error) = memcore::wake::worker(&self.layout, &self.environment) {
            self.log(error);
        }
    }

    /// Hands the event to the worker, unless the project is excluded.
    pub fn hand_over(&self, event: Event, settings: &Settings) {
        if !self.is_excluded(settings) {
            self.mark(event);
            self.wake_worker();
        } else if settings.has_privacy_variable() {
            // Otherwise a process without the variable would find the transcript and take it in.
            self.post(&Marker { opted_out: true, ..self.marker(Event::Changed) });
        }
    }
}
