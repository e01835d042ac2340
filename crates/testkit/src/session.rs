//! Plays the client's part in one session: it writes the transcript and fires the hooks.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{Home, Output, native};

/// A reply that makes any exchange long enough to be learnt from.
const LONG_REPLY: &str = "Understood. I have read what you wrote, checked it against the code as it stands, and \
will keep to it from here on. Nothing else needs to change for now, so tell me what you would like to do next.";

pub struct Session<'a> {
    pub id: String,
    pub transcript: PathBuf,
    pub directory: PathBuf,
    /// The id of the last record, and so the parent of the next. Set it back to rewind.
    pub last_record: Option<String>,
    /// The time that later records get. With `None` they get the present time.
    pub time: Option<DateTime<Utc>>,
    records: u32,
    home: &'a Home,
}

impl Home {
    /// Makes a session in the project, with no transcript yet. Ids run from `00000001-…`.
    pub fn session(&self) -> Session<'_> {
        self.session_in(self.project.clone())
    }

    pub fn session_in(&self, directory: PathBuf) -> Session<'_> {
        let id =
            format!("{:08}-0000-4000-8000-000000000000", self.sessions.fetch_add(1, Ordering::Relaxed) + 1);
        let directory = native(directory);
        let folder = self.config.join("projects").join(memcore::encode_path(&directory));
        let transcript = folder.join(format!("{id}.jsonl"));
        std::fs::create_dir_all(&directory).unwrap();
        Session { id, transcript, directory, last_record: None, time: None, records: 0, home: self }
    }

    /// Runs a session of one exchange, ends it, and waits until its jobs are done.
    #[track_caller]
    pub fn hold_session(&self, words: &str) -> Session<'_> {
        let mut session = self.session();
        session.exchange(words).end();
        self.cli(&["flush"]).ok();
        session
    }
}

impl Session<'_> {
    pub fn user(&mut self, text: &str) -> &mut Self {
        self.record(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    pub fn claude(&mut self, text: &str) -> &mut Self {
        self.record(json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}))
    }

    /// Appends the user's words and a long reply.
    pub fn exchange(&mut self, words: &str) -> &mut Self {
        self.user(words).claude(LONG_REPLY)
    }

    pub fn ran(&mut self, command: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), Ok("tool output"))
    }

    pub fn failed(&mut self, command: &str, error: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), Err(error))
    }

    pub fn edited(&mut self, path: &str) -> &mut Self {
        self.tool("Edit", json!({"file_path": self.path_of(path)}), Ok("tool output"))
    }

    /// Returns the path of a file in the session's folder, as the client would write it.
    pub fn path_of(&self, file: &str) -> PathBuf {
        native(self.directory.join(file))
    }

    /// Appends a tool call and its result.
    pub fn tool(&mut self, name: &str, input: Value, result: Result<&str, &str>) -> &mut Self {
        let id = format!("toolu_{}", self.records);
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let (Ok(content) | Err(content)) = result;
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": result.is_err()});
        self.record(json!({"type": "assistant", "message": {"content": [call]}}))
            .record(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
    }

    /// Appends a record, with the fields that every record has filled in.
    pub fn record(&mut self, fields: Value) -> &mut Self {
        self.records += 1;
        let uuid = format!("{}-0000-4000-9000-{:012}", &self.id[..8], self.records);
        let mut record = json!({
            "parentUuid": self.last_record.replace(uuid.clone()),
            "uuid": uuid,
            "timestamp": self.time.unwrap_or_else(Utc::now),
            "sessionId": self.id,
            "cwd": self.directory,
        });
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.append(format!("{record}\n"))
    }

    pub fn append(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        memcore::files::open_private(&self.transcript).unwrap().write_all(bytes.as_ref()).unwrap();
        self
    }

    /// Returns the JSON input of a hook for this event.
    pub fn payload(&self, event: &str, fields: Value) -> String {
        let mut payload = json!({
            "session_id": self.id,
            "transcript_path": self.transcript,
            "cwd": self.directory,
            "hook_event_name": event,
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{payload}\n")
    }

    /// Runs a hook, and asserts exit 0, nothing on standard error, and output under the cap.
    #[track_caller]
    pub fn hook(&self, binary: &str, event: &str, fields: Value) -> Output {
        let mut command = self.home.command(binary);
        command.env("CLAUDE_PROJECT_DIR", &self.directory).env("CLAUDE_CODE_SESSION_ID", &self.id);
        let output = self.home.run(&mut command, self.payload(event, fields).as_bytes());
        assert!(output.context().encode_utf16().count() < 10_000 && output.stderr.is_empty(), "{output}");
        output
    }

    #[track_caller]
    pub fn start(&self) -> Output {
        self.hook("session-start", "SessionStart", json!({"source": "startup"}))
    }

    pub fn stop(&self) {
        self.hook("extract-learnings", "Stop", json!({}));
    }

    pub fn pre_compact(&self) -> Output {
        self.hook("capture-learnings", "PreCompact", json!({"trigger": "auto"}))
    }

    /// Returns the text that Claude gets after a compaction.
    #[track_caller]
    pub fn recharged(&self) -> String {
        self.hook("recharge-inject", "SessionStart", json!({"source": "compact"})).context()
    }

    pub fn end(&self) {
        self.hook("capture-learnings", "SessionEnd", json!({"reason": "other"}));
        self.hook("gc-memory", "SessionEnd", json!({"reason": "other"}));
    }
}
