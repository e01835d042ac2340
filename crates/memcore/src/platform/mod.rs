//! Holds all the code that differs by operating system. Linux and macOS are supported.

mod files;
mod process;
mod process_info;

pub use files::*;
pub use process::*;
pub(crate) use process_info::*;

pub const BROWSER_OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
pub(crate) const MANAGED_SETTINGS_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
pub(crate) const DEVICE_PROFILE: &str = "/Library/Managed Preferences/com.anthropic.claudecode.plist";
