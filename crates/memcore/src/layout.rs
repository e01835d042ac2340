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

    pub fn client_settings(&self) -> PathBuf {
        self.config.join("settings.json")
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

    pub fn journal(&self, project: &Project) -> PathBuf {
        self.journals().join(project.key())
    }

    /// Topic files, decisions and journals that were forgotten, kept until they are purged.
    pub fn forgotten(&self, project: &Project) -> PathBuf {
        self.data().join("forgotten").join(project.key())
    }

    /// Hashes of the files that have been exported or imported.
    pub fn exchanged(&self, project: &Project) -> PathBuf {
        self.data().join(format!("exchanged/{}.txt", project.key()))
    }

    /// The names of the topic files that we wrote in a memory folder that the user chose.
    pub(crate) fn written_topics(&self, project: &Project) -> PathBuf {
        let name = crate::text::fingerprint(project.memory.as_os_str().as_encoded_bytes());
        self.data().join(format!("written/{name}.json"))
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        self.data().join(format!("locks/{name}.lock"))
    }

    /// Held for as long as the worker for this account is alive.
    pub fn worker_lock(&self, provider: &str) -> PathBuf {
        self.lock(&format!("worker-{provider}"))
    }

    pub fn search_index(&self) -> PathBuf {
        self.data().join("index")
    }

    pub fn session_caches(&self) -> PathBuf {
        self.data().join("cache/sessions")
    }

    pub fn digest(&self, session: &SessionId) -> PathBuf {
        self.session_caches().join(format!("{session}.json"))
    }

    pub fn shown(&self, session: &SessionId) -> PathBuf {
        self.session_caches().join(format!("{session}.shown.json"))
    }

    pub fn project_caches(&self) -> PathBuf {
        self.data().join("cache/projects")
    }

    pub fn project_cache(&self, project: &Project) -> PathBuf {
        self.project_caches().join(project.key())
    }

    /// Memories from other tools, as Markdown: ranked and searched, but never loaded whole.
    pub fn imported(&self, project: &Project) -> PathBuf {
        self.data().join("imported").join(project.key())
    }

    /// The project review, the user profile and skill candidates.
    pub fn distilled(&self, project: &Project) -> PathBuf {
        self.data().join("distilled").join(project.key())
    }

    /// What hooks need to know about one memory file from the database.
    pub fn memory_cache(&self, index: &Path, part: &str) -> PathBuf {
        let name = crate::text::fingerprint(index.as_os_str().as_encoded_bytes());
        self.data().join(format!("cache/memory/{name}.{part}.json"))
    }

    pub(crate) fn notices(&self) -> PathBuf {
        self.data().join("cache/notices")
    }

    /// Exists while jobs wait or sessions are open, so that a hook can tell without the database.
    pub fn work_waiting(&self) -> PathBuf {
        self.data().join("cache/work-waiting")
    }
}
