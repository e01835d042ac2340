//! Defines the items that the index holds.

use std::path::{Path, PathBuf};

use memcore::transcript::Author;
use memcore::{SessionId, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Message,
    /// A command that was run, or a file that was edited.
    Command,
    /// An entry with its topic file, a topic file by itself, or a logged decision.
    Memory,
    Journal,
    /// A session's memory file.
    Session,
    Archive,
    /// What a whole session was about. Only a filter that names this kind finds it.
    Overview,
}

impl Kind {
    /// The kinds that a search finds.
    pub const ALL: [Self; 6] =
        [Self::Message, Self::Command, Self::Memory, Self::Journal, Self::Session, Self::Archive];

    pub fn name(self) -> &'static str {
        ["message", "command", "memory", "journal", "session", "archive", "overview"][self as usize]
    }

    /// Tells whether the items are a conversation's turns, of which there are far more than of any other kind.
    pub(crate) fn is_turn(self) -> bool {
        matches!(self, Self::Message | Self::Command)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

/// Who ran the session that a turn is from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SessionKind {
    #[default]
    Attended,
    /// `claude -p` or an SDK.
    Unattended,
    /// Another tool had the client process a text, such as a conversation to summarise.
    Automatic,
}

impl SessionKind {
    pub(crate) const ALL: [Self; 3] = [Self::Attended, Self::Unattended, Self::Automatic];
}

/// Says which searches find an item.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// The project with this root folder.
    Project(PathBuf),
    /// Every project that has this memory folder. `root` is one of them.
    Memory {
        root: PathBuf,
        folder: PathBuf,
    },
    Global,
    /// Found only by a search of all projects.
    #[default]
    Unknown,
}

impl Owner {
    pub(crate) fn key(&self) -> String {
        match self {
            Self::Project(root) => root.to_string_lossy().into_owned(),
            Self::Memory { folder, .. } => format!("(memory) {}", folder.display()),
            Self::Global => "(global)".into(),
            Self::Unknown => "(unknown)".into(),
        }
    }

    pub fn label(&self) -> &Path {
        match self {
            Self::Project(root) | Self::Memory { root, .. } => root,
            Self::Global => Path::new("global"),
            Self::Unknown => Path::new("unknown"),
        }
    }
}

/// The `origin` of an item that is a session's name.
pub const TITLE_ORIGIN: &str = "session title";

/// One searchable thing, such as a message or an entry. Its texts are already redacted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    pub owner: Owner,
    pub time: Time,
    /// Set when `time` is only when the file last changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undated: bool,
    pub text: String,
    /// An entry's topic files, the question behind an answer, or a command's error.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// For a message on the user's side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// For a reply that is not Claude's: who gave it, such as `Codex`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assistant: Option<String>,
    /// It is indexed for `Filter`, and not stored.
    #[serde(skip)]
    pub session_kind: SessionKind,
    /// For what is not the user's own memory, such as `team service`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// The Markdown files that the text came from, the main one first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<PathBuf>,
    /// For a failed command: a sentence that says what helped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// For an entry of a memory file that has nothing to redact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<EntryPlace>,
}

/// Says where an entry stood when it was indexed. While the file is unchanged, a hook need not parse it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EntryPlace {
    /// The memory file's stamp.
    pub stamp: String,
    pub is_within_load_limit: bool,
}

impl Item {
    pub fn whole_text(&self) -> String {
        if self.detail.is_empty() { self.text.clone() } else { format!("{}\n\n{}", self.text, self.detail) }
    }
}
