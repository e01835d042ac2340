//! A scratch home with one project and no `claude`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use memcore::SessionId;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::deadline;

pub struct Home {
    pub root: PathBuf,
    pub project: PathBuf,
    pub data: PathBuf,
    pub transcripts: PathBuf,
    pub binaries: PathBuf,
    _folder: TempDir,
}

impl Home {
    /// Creates the home. With `keep_in`, it is made in that folder and is not removed.
    pub fn new(binaries: &Path, keep_in: Option<&Path>) -> Result<Self> {
        let parent = keep_in.map_or_else(std::env::temp_dir, Path::to_owned);
        let folder = tempfile::Builder::new()
            .prefix("membench-")
            .disable_cleanup(keep_in.is_some())
            .tempdir_in(parent)?;
        let root = memcore::files::real_path(folder.path())?;
        let project = root.join("shop");
        let transcripts = root.join(".claude/projects").join(memcore::encode_path(&project));
        let home = Self {
            data: root.join(".claude/memcore"),
            binaries: memcore::files::real_path(binaries)?,
            _folder: folder,
            root,
            project,
            transcripts,
        };
        for folder in [&home.project, &home.transcripts, &home.data] {
            std::fs::create_dir_all(folder)?;
        }
        Ok(home)
    }

    /// Prepares a program to run in the project, with an emptied environment.
    pub fn program(&self, path: impl AsRef<Path>) -> Command {
        let mut command = Command::new(path.as_ref());
        command
            .env_clear()
            .env("HOME", &self.root)
            .env("PATH", "/usr/bin:/bin")
            .env("CLAUDE_BIN", self.stand_in());
        command.env("CLAUDE_PROJECT_DIR", &self.project).current_dir(&self.project);
        command
    }

    /// Prepares a program that downloads a model, for which it may need the caller's proxy and certificates.
    pub fn downloader(&self, path: impl AsRef<Path>) -> Command {
        let parts = ["HF_HUB_", "HF_ENDPOINT", "PROXY", "SSL_CERT", "CA_BUNDLE"];
        let is_needed = |name: &str| parts.iter().any(|part| name.to_uppercase().contains(part));
        let mut command = self.program(path);
        command.envs(std::env::vars().filter(|(name, _)| is_needed(name)));
        command
    }

    /// Returns the path of the stand-in for `claude`. There is no file unless a scenario writes it.
    pub fn stand_in(&self) -> PathBuf {
        self.root.join("model")
    }

    pub fn binary(&self, name: &str) -> Command {
        self.program(self.binaries.join(name))
    }

    /// Runs `claude-memory` without timing it, and returns its output.
    pub fn cli(&self, arguments: &[&str]) -> Result<String> {
        let output = deadline::output(self.binary("claude-memory").args(arguments).stdin(Stdio::null()))?;
        ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    pub fn transcript(&self, session: &SessionId) -> PathBuf {
        self.transcripts.join(format!("{session}.jsonl"))
    }

    /// Returns a hook's JSON input, with one more field.
    pub fn payload(&self, session: &SessionId, event: &str, (field, value): (&str, Value)) -> String {
        let transcript = self.transcript(session);
        json!({"session_id": session, "transcript_path": transcript, "cwd": self.project, "hook_event_name": event, field: value}).to_string()
    }
}
