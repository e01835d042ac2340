//! Names the paths of our files and the client's. Those of one project are in `project::key`.

use std::path::{Path, PathBuf};

use crate::files::under;
use crate::{Environment, Error, Result, SessionId};

#[derive(Clone, Debug)]
pub struct Layout {
    config: PathBuf,
    codex: PathBuf,
    gemini: PathBuf,
}

impl Layout {
    pub fn from_environment(environment: &Environment) -> Result<Self> {
        let config = environment
            .path("CLAUDE_CONFIG_DIR")
            .or_else(|| Some(environment.home()?.join(".claude")))
            .ok_or(Error::NoHome)?;
        let config = std::path::absolute(config)?;
        let home = environment.home().unwrap_or_else(|| config.with_file_name(""));
        let codex = environment.path("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
        // This variable stands for the home folder, and not for Gemini CLI's own.
        let gemini = environment.path("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini");
        Ok(Self { config, codex: std::path::absolute(codex)?, gemini: std::path::absolute(gemini)? })
    }

    pub fn config(&self) -> &Path {
        &self.config
    }

    pub fn codex(&self) -> &Path {
        &self.codex
    }

    pub fn gemini(&self) -> &Path {
        &self.gemini
    }

    /// Lists the folders of another agent that `setup --agent` has seen.
    pub fn agent_homes(&self, agent: &str) -> PathBuf {
        under(&self.data(), &format!("agents/{agent}.json"))
    }

    pub fn client_settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    pub fn projects(&self) -> PathBuf {
        self.config.join("projects")
    }

    pub fn global_memory(&self) -> PathBuf {
        under(&self.config, "rules/global-memory.md")
    }

    pub fn global_archive(&self) -> PathBuf {
        under(&self.config, "memory/global-archive.md")
    }

    pub fn all_session_notes(&self) -> PathBuf {
        self.config.join("session-memories")
    }

    pub fn session_notes(&self, session: &SessionId) -> PathBuf {
        self.all_session_notes().join(format!("{session}.md"))
    }

    pub fn data(&self) -> PathBuf {
        self.config.join("memcore")
    }

    pub fn settings(&self) -> PathBuf {
        self.data().join("config.toml")
    }

    pub fn database(&self) -> PathBuf {
        self.data().join("state.db")
    }

    pub fn log(&self) -> PathBuf {
        self.data().join("memcore.log")
    }

    pub fn spool(&self) -> PathBuf {
        self.data().join("spool")
    }

    pub fn journals(&self) -> PathBuf {
        self.data().join("journal")
    }

    /// Holds the triggers of each memory file, and what became of their holds.
    pub fn rules(&self) -> PathBuf {
        self.data().join("rules")
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        under(&self.data(), &format!("locks/{name}.lock"))
    }

    pub fn search_index(&self) -> PathBuf {
        self.data().join("index")
    }

    pub fn models(&self) -> PathBuf {
        self.data().join("models")
    }

    pub fn session_caches(&self) -> PathBuf {
        under(&self.data(), "cache/sessions")
    }

    pub fn digest(&self, session: &SessionId) -> PathBuf {
        self.session_caches().join(format!("{session}.json"))
    }

    pub fn shown(&self, session: &SessionId) -> PathBuf {
        self.session_caches().join(format!("{session}.shown.json"))
    }

    pub fn project_caches(&self) -> PathBuf {
        under(&self.data(), "cache/projects")
    }

    /// Holds what hooks need to know about one memory file from the database.
    pub fn memory_cache(&self, memory_file: &Path, part: &str) -> PathBuf {
        let name = crate::text::fingerprint(memory_file.as_os_str().as_encoded_bytes());
        under(&self.data(), &format!("cache/memory/{name}.{part}.json"))
    }

    pub(crate) fn notices(&self) -> PathBuf {
        under(&self.data(), "cache/notices")
    }

    /// Exists once the user has seen the first notice.
    pub fn welcomed(&self) -> PathBuf {
        self.data().join("welcomed")
    }

    pub fn searchable_sessions(&self) -> PathBuf {
        under(&self.data(), "cache/searchable-sessions")
    }

    /// Exists while jobs wait or sessions are open, so that a hook can tell without the database.
    pub fn work_waiting(&self) -> PathBuf {
        under(&self.data(), "cache/work-waiting")
    }
}
