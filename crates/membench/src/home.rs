//! A throwaway home with one project and no `claude`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use memcore::SessionId;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Home {
    pub root: PathBuf,
    pub project: PathBuf,
    pub data: PathBuf,
    pub transcripts: PathBuf,
    pub binaries: PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new(binaries: &Path, keep_in: Option<&Path>) -> Result<Self> {
        let parent = keep_in.map_or_else(std::env::temp_dir, Path::to_owned);
        let folder = tempfile::Builder::new()
            .prefix("membench-")
            .disable_cleanup(keep_in.is_some())
            .tempdir_in(parent)?;
        let root = folder.path().canonicalize()?;
        let project = root.join("shop");
        let transcripts = root.join(".claude/projects").join(memcore::encode_path(&project));
        let home = Self {
            data: root.join(".claude/memcore"),
            binaries: binaries.canonicalize()?,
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

    pub fn program(&self, path: impl AsRef<Path>) -> Command {
        let mut command = Command::new(path.as_ref());
        command
            .env_clear()
            .env("HOME", &self.root)
            .env("PATH", "/usr/bin:/bin")
            .env("CLAUDE_BIN", self.model());
        command.env("CLAUDE_PROJECT_DIR", &self.project).current_dir(&self.project);
        command
    }

    /// What stands in for `claude`. There is nothing here unless a scenario writes it.
    pub fn model(&self) -> PathBuf {
        self.root.join("model")
    }

    pub fn binary(&self, name: &str) -> Command {
        self.program(self.binaries.join(name))
    }

    pub fn cli(&self, arguments: &[&str]) -> Result<String> {
        let output = self.binary("claude-memory").args(arguments).output()?;
        ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    pub fn transcript(&self, session: &SessionId) -> PathBuf {
        self.transcripts.join(format!("{session}.jsonl"))
    }

    pub fn payload(&self, session: &SessionId, event: &str, (field, value): (&str, Value)) -> String {
        let transcript = self.transcript(session);
        json!({"session_id": session, "transcript_path": transcript, "cwd": self.project, "hook_event_name": event, field: value}).to_string()
    }
}
