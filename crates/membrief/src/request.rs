//! Describes the session that a brief is for.

use memcore::session::Shown;
use memcore::{Environment, Layout, Project, SessionId, Settings, Time};

pub struct BriefRequest<'a> {
    pub layout: &'a Layout,
    pub project: &'a Project,
    pub environment: &'a Environment,
    pub settings: &'a Settings,
    pub now: Time,
    /// Set for a resumed or forked session, which gets only what is new to it.
    pub continuing: Option<Continuing<'a>>,
    pub host: Host,
    /// The client's cap in UTF-16 units, less what else the hook prints.
    pub max_units: usize,
}

/// Who reads the brief.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    ClaudeCode,
    /// It loads no memory itself, so the entries have a section and room of their own.
    Codex,
    /// An MCP client, which loads no memory itself and changes memory through tools.
    Other,
}

pub struct Continuing<'a> {
    pub session: &'a SessionId,
    pub shown: &'a Shown,
    /// Items that are older than this are not new to the session.
    pub since: Option<Time>,
}
