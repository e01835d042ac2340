//! Where everything lives inside Claude Code's folder.

use std::path::{Path, PathBuf};

use crate::{Environment, Error, Project, Result, SessionId};

#[derive(Clone, Debug)]
pub struct Layout {
    config: PathBuf,
}

impl Layout {
    pub fn from_environment(environment: &Environment) -> Result<Self> {
        let config = environment
            .path("CLAUDE_CONFIG_DIR")
            .or_else(|| Some(environment.path("HOME")?.join(".claude")))
            .ok_or(Error::NoHome)?;
        Ok(Self { config: std::path::absolute(config)? })
    }

    pub fn config(&self) -> &Path {
        &self.config
    }

    pub fn projects(&self) -> PathBuf {
        self.config.join("projects")
    }

    pub fn global_memory(&self) -> PathBuf {
        self.config.join("rules/global-memory.md")
    }

    pub fn global_archive(&self) -> PathBuf {
        self.config.join("memory/global-archive.md")
    }

    pub fn session_notes(&self, session: &SessionId) -> PathBuf {
        self.config.join(format!("session-memories/{session}.md"))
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

    pub fn journal(&self, project: &Project) -> PathBuf {
        self.journals().join(project.key())
    }

    /// Topic files, decisions and journals that were forgotten, kept until they are purged.
    pub fn forgotten(&self, project: &Project) -> PathBuf {
        self.data().join("forgotten").join(project.key())
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        self.data().join(format!("locks/{name}.lock"))
    }

    /// Held for as long as the worker for this account is alive.
    pub fn worker_lock(&self, provider: &str) -> PathBuf {
        self.lock(&format!("worker-{provider}"))
    }

    pub fn digest(&self, session: &SessionId) -> PathBuf {
        self.data().join(format!("cache/sessions/{session}.json"))
    }

    pub fn notices(&self) -> PathBuf {
        self.data().join("cache/notices")
    }

    /// Exists while jobs wait or sessions are open, so that a hook can tell without the database.
    pub fn work_waiting(&self) -> PathBuf {
        self.data().join("cache/work-waiting")
    }
}
