//! Decodes an agent's event for a hook, and lets the hook hand work to the worker.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use memagents::claude_code::account::Account;
use memagents::spool::{Event, Marker};
use memagents::{Agent, HookEvent, HookInput, Response, StartCause, codex, homes, switch, wake};
use membrief::{BriefRequest, Host};
use memcore::session::{MAX_INJECTED_UNITS, Shown};
use memcore::settings::OtherAgent;
use memcore::{Environment, Layout, Project, SessionId, Settings};

use crate::input;

/// One event from an agent, with its session.
pub struct Hook {
    pub layout: Layout,
    pub environment: Environment,
    pub project: Project,
    pub agent: Agent,
    pub session: SessionId,
    pub transcript: PathBuf,
    pub subagent: Option<String>,
    pub turn: Option<String>,
    pub event: HookEvent,
    name: &'static str,
}

/// A hook skips a larger file. Parsing one megabyte of short entries takes about a tenth of a second.
pub const MAX_FILE_MB: u64 = 1;

/// Reads the event from standard input, and prints what `respond` returns.
pub fn run(name: &'static str, respond: fn(&Hook) -> Response) {
    run_with(name, respond, |_| {});
}

/// Works like `run`, for a hook that tells the worker about its session. The others link none of that.
pub fn run_reporting(name: &'static str, respond: fn(&Hook) -> Response) {
    run_with(name, respond, Hook::report_while_off);
}

fn run_with(name: &'static str, respond: fn(&Hook) -> Response, while_off: fn(&Hook)) {
    let mut environment: Environment = std::env::vars_os().collect();
    let Ok(layout) = Layout::from_environment(&environment) else { return };
    if environment.hooks_disabled() {
        return;
    }
    memcore::files::TextFile::refuse_over(MAX_FILE_MB);
    memcore::files::give_up_early();
    memcore::platform::ignore_file_size_signal();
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
    let (agent, HookInput { session, transcript, directory, subagent, turn, is_attended, event }) =
        match input::read(|json| Agent::decode_hook(json, &layout, &environment)) {
            Ok(input) => input,
            Err(error) => return report(&error),
        };
    if let Some(is_attended) = is_attended {
        environment.set_attended(is_attended);
    }
    let project = Project::resolve(&directory, &layout, &environment);
    let hook = Hook { layout, environment, project, agent, session, transcript, subagent, turn, event, name };
    // Codex can load our plugin's folder without having been set up, or as well.
    if agent == Agent::Codex {
        if !agent.is_on(&hook.settings()) {
            return while_off(&hook);
        }
        if codex::is_second_copy(&hook.layout, &hook.environment) {
            return;
        }
    }
    // If the client has closed the pipe, nobody is left to tell.
    let _ = std::io::stdout().write_all(agent.encode(respond(&hook)).as_bytes());
}

impl Hook {
    pub fn start_cause(&self) -> Option<StartCause> {
        if let HookEvent::SessionStarted { cause, .. } = self.event { cause } else { None }
    }

    pub fn log(&self, message: impl Display) {
        memcore::log::write(&self.layout, self.environment.now(), format_args!("{}: {message}", self.name));
    }

    /// Reads the settings, with defaults for what cannot be read. The worker checks them again strictly.
    pub fn settings(&self) -> Settings {
        Settings::read(&self.layout, Some(&self.project), &self.environment)
    }

    pub fn is_excluded(&self, settings: &Settings) -> bool {
        settings.excludes(&self.project, &self.environment)
    }

    /// Asks for the whole brief, as a new session gets it.
    pub fn brief_request<'a>(&'a self, settings: &'a Settings) -> BriefRequest<'a> {
        let Self { layout, project, environment, .. } = self;
        let host = if self.agent.loads_memory() { Host::ClaudeCode } else { Host::Codex };
        let (now, max_units) = (environment.now(), MAX_INJECTED_UNITS);
        BriefRequest { layout, project, environment, settings, now, continuing: None, host, max_units }
    }

    pub fn mark(&self, event: Event) {
        self.post(self.marker(event));
    }

    fn post(&self, marker: Marker) {
        if !self.transcript.as_os_str().is_empty() {
            self.log_failure(marker.post(&self.layout));
        }
    }

    fn marker(&self, event: Event) -> Marker {
        let Self { layout, environment, project, .. } = self;
        // Another agent has not run on the project's Claude Code settings, so its session does not vouch for them.
        let account = if self.agent == Agent::ClaudeCode { Account::of_session } else { Account::assumed };
        let account = account(project, layout, environment);
        let transcript = (self.agent, self.transcript.clone());
        Marker::new(event, self.session.clone(), transcript, account, project.clone(), environment)
    }

    pub fn save_shown(&self, shown: &Shown) {
        self.log_failure(shown.save(&self.layout, &self.session));
    }

    pub fn wake_worker(&self) {
        self.log_failure(wake::worker(&self.layout, &self.environment));
    }

    fn log_failure<T>(&self, result: Result<T, impl Into<memagents::Error>>) {
        let _ = result.map_err(|error| self.log(error.into()));
    }

    /// Leaves a marker and wakes the worker, unless the project is excluded.
    pub fn send_to_worker(&self, event: Event, settings: &Settings) {
        if !self.is_excluded(settings) {
            if self.agent == Agent::Codex && self.environment.text("CODEX_HOME").is_some() {
                // Whoever reads the marker may lack the variable.
                self.log_failure(homes::record(OtherAgent::Codex, &self.layout));
            }
            self.mark(event);
            self.wake_worker();
        } else if settings.has_privacy_variable() {
            // Otherwise a process without the variable would find the transcript and take it in.
            self.opt_out();
        }
    }

    /// Leaves what must be known if Codex is turned on later.
    fn report_while_off(&self) {
        self.log_failure(switch::record_off(OtherAgent::Codex, &self.layout));
        let settings = self.settings();
        if self.environment.session_opted_out()
            || settings.has_privacy_variable() && self.is_excluded(&settings)
        {
            self.opt_out();
        }
    }

    fn opt_out(&self) {
        self.post(Marker { opted_out: true, ..self.marker(Event::Changed) });
    }
}
