//! Sorts the commands by what people want from them, for the help.

/// Each heading with its commands, in the order in which the help lists them.
pub const GROUPS: &[(&str, &[&str])] = &[
    ("Everyday", &["search", "show", "remember", "forget", "stats", "ui"]),
    (
        "Check and correct memory",
        &["review", "edit", "rules", "pin", "unpin", "why", "history", "undo", "restore"],
    ),
    ("Look things up", &["sessions", "expand", "decisions", "preferences", "brief", "recharge"]),
    ("Share and move memory", &["promote", "export", "import", "sync", "relink", "mcp"]),
    (
        "Run background work now",
        &["index", "extract", "flush", "gc", "compact-archive", "maintain", "skills"],
    ),
    ("Set up and troubleshoot", &["setup", "config", "doctor", "log", "migrate", "completions", "uninstall"]),
];
