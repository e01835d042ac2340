//! Every setting with its default. docs/settings.md describes them, and a test keeps the two in step.

use serde::{Deserialize, Serialize};

use crate::memory::{Scope, Size};

/// Declares a table of settings, so that each default stands beside its key.
macro_rules! table {
    ($name:ident { $($key:ident: $type:ty = $default:expr,)* }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $(pub $key: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub learning: Learning,
    pub condense: Condense,
    pub session_memory: SessionMemory,
    pub gc: Gc,
    pub spend: Spend,
    pub retry: Retry,
    pub privacy: Privacy,
    pub history: History,
    pub recall: Recall,
    /// One message for each setting that a project's file was not allowed to make.
    #[serde(skip)]
    pub ignored: Vec<String>,
}

table! {
    Learning {
        enabled: bool = true,
        unattended: bool = true,
        model: String = "sonnet".into(),
        timeout_seconds: u32 = 180,
        idle_seconds: u32 = 600,
        after_bytes: usize = 30_000,
        min_chars: usize = 200,
        chunk_bytes: usize = 80_000,
        max_paste_chars: usize = 8_000,
        max_memory_chars: usize = 60_000,
        max_entry_chars: usize = 300,
        max_additions: usize = 20,
        max_removals: usize = 5,
    }
}

table! {
    Condense {
        enabled: bool = true,
        model: String = "haiku".into(),
        timeout_seconds: u32 = 90,
        over_messages: usize = 20,
        over_bytes: usize = 30_000,
    }
}

table! {
    SessionMemory {
        enabled: bool = true,
        model: String = "haiku".into(),
        timeout_seconds: u32 = 90,
        max_tokens: usize = 2_000,
    }
}

table! {
    Gc {
        automatic: bool = true,
        use_model: bool = true,
        model: String = "opus".into(),
        timeout_seconds: u32 = 240,
        every_extractions: u32 = 10,
        due_lines: usize = 150,
        due_chars: usize = 18_000,
        global_due_lines: usize = 80,
        session_end_lines: usize = 180,
        session_end_chars: usize = 22_000,
        target_lines: usize = 150,
        target_chars: usize = 18_000,
        global_target_lines: usize = 50,
        spare_percent: usize = 10,
    }
}

table! {
    Spend {
        usd_per_call: f64 = 1.0,
        usd_per_day: f64 = 2.0,
        calls_per_day: u32 = 60,
    }
}

table! {
    Retry {
        first_wait_seconds: u32 = 120,
        attempts: u32 = 5,
    }
}

table! {
    Privacy {
        capture: bool = true,
        excluded_projects: Vec<String> = Vec::new(),
    }
}

table! {
    History {
        enabled: bool = true,
        keep_days: Option<u32> = None,
        max_megabytes: u32 = 2_048,
        max_changes: u32 = 10_000,
    }
}

table! {
    Recall {
        enabled: bool = true,
        on_failure: bool = true,
        max_hits: usize = 3,
        max_tokens: usize = 300,
        min_coverage: f32 = 0.5,
    }
}

impl Gc {
    pub fn due_after_extractions(&self, scope: Scope) -> Size {
        match scope {
            Scope::Project => Size { lines: self.due_lines, chars: self.due_chars },
            Scope::Global => Size { lines: self.global_due_lines, chars: usize::MAX },
        }
    }

    pub fn due_at_session_end(&self) -> Size {
        Size { lines: self.session_end_lines, chars: self.session_end_chars }
    }

    pub fn target(&self, scope: Scope) -> Size {
        match scope {
            Scope::Project => Size { lines: self.target_lines, chars: self.target_chars },
            Scope::Global => Size { lines: self.global_target_lines, chars: usize::MAX },
        }
    }
}

impl Settings {
    pub(super) fn first_out_of_range(&self) -> Option<String> {
        let minimums = [
            ("learning.timeout_seconds", self.learning.timeout_seconds.into(), 1.0),
            ("learning.chunk_bytes", self.learning.chunk_bytes as f64, 1000.0),
            ("learning.max_entry_chars", self.learning.max_entry_chars as f64, 100.0),
            ("condense.timeout_seconds", self.condense.timeout_seconds.into(), 1.0),
            ("session_memory.timeout_seconds", self.session_memory.timeout_seconds.into(), 1.0),
            ("session_memory.max_tokens", self.session_memory.max_tokens as f64, 300.0),
            ("gc.timeout_seconds", self.gc.timeout_seconds.into(), 1.0),
            ("gc.every_extractions", self.gc.every_extractions.into(), 1.0),
            ("gc.session_end_lines", self.gc.session_end_lines as f64, 10.0),
            ("gc.session_end_chars", self.gc.session_end_chars as f64, 1000.0),
            ("gc.target_lines", self.gc.target_lines as f64, 10.0),
            ("gc.target_chars", self.gc.target_chars as f64, 1000.0),
            ("gc.global_target_lines", self.gc.global_target_lines as f64, 10.0),
            ("spend.usd_per_call", self.spend.usd_per_call, 0.0),
            ("spend.usd_per_day", self.spend.usd_per_day, 0.0),
            ("retry.first_wait_seconds", self.retry.first_wait_seconds.into(), 1.0),
            ("retry.attempts", self.retry.attempts.into(), 1.0),
            ("history.max_megabytes", self.history.max_megabytes.into(), 1.0),
            ("history.max_changes", self.history.max_changes.into(), 1.0),
        ];
        let low = minimums.iter().find(|(_, value, minimum)| !value.is_finite() || value < minimum);
        let mut folders = self.privacy.excluded_projects.iter();
        let relative = folders.find(|folder| !folder.trim().starts_with(['/', '~']) || folder.contains('*'));
        low.map(|(key, value, minimum)| format!("{key} is {value}, but must be at least {minimum}")).or_else(
            || {
                Some(format!(
                    "privacy.excluded_projects has {:?}, but takes folders that start with / or ~/",
                    relative?
                ))
            },
        )
    }
}
