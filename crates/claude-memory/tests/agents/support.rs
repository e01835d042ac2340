//! Plays the parts of Codex and Gemini CLI.

use std::io::Write;
use std::path::{Path, PathBuf};

use memcore::Time;
use serde_json::{Value, json};
use testkit::{Home, Output, write};

pub const LONG_REPLY: &str = "Understood. I have read what you wrote, checked it against the code as it stands, and \
will keep to it from here on. Nothing else needs to change for now, so tell me what you would like to do next.";

pub fn home_with(agents: &str) -> Home {
    let home = Home::new();
    home.cli(&["config", "set", "history.agents", agents]).ok();
    home
}

pub fn hits(home: &Home, query: &str) -> Vec<Value> {
    home.cli(&["search", "--json", "--all", query]).json()["hits"].as_array().unwrap().clone()
}

fn append(path: &Path, record: Value) {
    writeln!(memcore::files::open_private(path).unwrap(), "{record}").unwrap();
}

pub struct Codex<'a> {
    pub id: String,
    pub path: PathBuf,
    home: &'a Home,
}

impl<'a> Codex<'a> {
    /// Starts a session at a terminal in the project. All ids start alike, as those of one minute do.
    pub fn new(home: &'a Home, number: u8) -> Self {
        Self::with(home, number, ".codex", json!({}))
    }

    pub fn with(home: &'a Home, number: u8, folder: &str, fields: Value) -> Self {
        let id = format!("01900000-{number:04}-7000-8000-000000000000");
        let path =
            home.root.join(format!("{folder}/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{id}.jsonl"));
        let session = Self { id, path: testkit::native(path), home };
        session.meta(fields);
        session
    }

    pub fn meta(&self, fields: Value) -> &Self {
        let meta =
            json!({"id": self.id, "cwd": self.home.project, "source": "cli", "git": {"branch": "cart"}});
        self.record("session_meta", merged(meta, fields))
    }

    pub fn user(&self, text: &str) -> &Self {
        self.item(json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]}))
    }

    pub fn says(&self, text: &str) -> &Self {
        self.item(json!({"type": "AgentMessage", "content": [{"type": "Text", "text": text}]}))
    }

    pub fn ran(&self, line: &str, exit_code: u8, output: &str) -> &Self {
        let id = self.path.metadata().unwrap().len().to_string();
        self.item(json!({"type": "CommandExecution", "id": id, "command": ["bash", "-lc", line], "exit_code": exit_code, "aggregated_output": output}))
    }

    pub fn edited(&self, file: &str) -> &Self {
        let path = testkit::native(self.home.project.join(file)).display().to_string();
        self.item(json!({"type": "FileChange", "id": file, "status": "completed", "changes": {path: {}}}))
    }

    pub fn moves_to(&self, directory: &Path) -> &Self {
        self.record("turn_context", json!({"cwd": directory}))
    }

    fn item(&self, item: Value) -> &Self {
        self.record("event_msg", json!({"type": "item_completed", "item": item}))
    }

    fn record(&self, kind: &str, payload: Value) -> &Self {
        append(&self.path, json!({"timestamp": chrono::Utc::now(), "type": kind, "payload": payload}));
        self
    }

    pub fn payload(&self, event: &str, fields: Value) -> Vec<u8> {
        let common = json!({"session_id": self.id, "transcript_path": self.path, "cwd": self.home.project, "hook_event_name": event});
        merged(common, fields).to_string().into_bytes()
    }

    #[track_caller]
    pub fn hook(&self, binary: &str, event: &str, fields: Value) -> Output {
        let output = self.home.run(&mut self.home.command(binary), &self.payload(event, fields));
        assert!(output.context().len() < 10_000 && output.stderr.is_empty(), "{output}");
        output
    }

    pub fn start(&self, source: &str) -> Output {
        self.hook("session-start", "SessionStart", json!({"source": source}))
    }

    /// Ends the session, and waits until its jobs are done.
    pub fn end(&self) {
        self.hook("capture-learnings", "SessionEnd", json!({"reason": "other"}));
        self.home.cli(&["flush"]).ok();
    }
}

/// Writes a session of one exchange in the project.
pub fn gemini(home: &Home, number: u8, time: Time, words: &str) -> PathBuf {
    let folder = home.root.join(".gemini/tmp/shop");
    write(folder.join(".project_root"), home.project.to_str().unwrap());
    let path = folder.join(format!("chats/session-2026-01-02T03-04-bbbbbb{number:02}.jsonl"));
    append(
        &path,
        json!({"sessionId": format!("bbbbbb{number:02}-0000-4000-8000-000000000000"), "startTime": time}),
    );
    append(&path, json!({"id": "1", "timestamp": time, "type": "user", "content": [{"text": words}]}));
    append(&path, json!({"id": "2", "timestamp": time, "type": "gemini", "content": LONG_REPLY}));
    path
}

fn merged(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}
