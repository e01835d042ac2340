//! Recognises the replaced tools by the names of their hooks and plugins.

use serde::{Serialize, Serializer};

const SERVICE_HOOKS: [&str; 6] = [
    "session-start",
    "session-end",
    "mid-conversation",
    "auto-capture-hook",
    "permission-request",
    "ensure-server",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    SimpleMemory,
    SessionRecharge,
    Memsearch,
    MemoryService,
}

impl Tool {
    pub(super) const ALL: [Self; 4] =
        [Self::SimpleMemory, Self::SessionRecharge, Self::Memsearch, Self::MemoryService];

    /// Returns the tool's name, which is also the name of its plugin.
    pub fn name(self) -> &'static str {
        match self {
            Self::SimpleMemory => "cc-simple-memory",
            Self::SessionRecharge => "session-recharge",
            Self::Memsearch => "memsearch",
            Self::MemoryService => "mcp-memory-service",
        }
    }

    /// Recognises a plugin from any marketplace.
    pub(super) fn of_plugin(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| id.split('@').next() == Some(tool.name()))
    }

    pub(super) fn of_hook(event: &str, command: &str) -> Option<Self> {
        let has = |part: &str| command.contains(part);
        if has("session-memory/extract.sh") || has("session-memory/inject.sh") {
            Some(Self::SessionRecharge)
        } else if matches!(event, "Stop" | "SessionStart" | "PreCompact")
            && (has("memory-persistence/") || has("cc-simple-memory/"))
        {
            Some(Self::SimpleMemory)
        } else {
            // These file names are common, and the service never installs them inside a project.
            let is_service = SERVICE_HOOKS.iter().any(|name| has(&format!("hooks/core/{name}.js")));
            (is_service && !has("CLAUDE_PROJECT_DIR")).then_some(Self::MemoryService)
        }
    }
}

impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
