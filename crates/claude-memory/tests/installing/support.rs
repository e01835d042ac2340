use std::path::{Path, PathBuf};
#[cfg(unix)]
use std::process::Command;

use serde_json::json;
use testkit::{Home, Output, copy_folder, place_binary, program_in, read, write};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const HELP: &str = "--safe-mode --tools --disable-slash-commands --strict-mcp-config --no-session-persistence \
    --output-format --model --effort --max-budget-usd --system-prompt --json-schema --settings";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn binaries() -> Vec<String> {
    let common = read(repository().join("bin/lib/common.sh"));
    let line = common.lines().find_map(|line| line.strip_prefix("binaries=")).unwrap();
    line.trim_matches('"').split(' ').map(str::to_owned).collect()
}

/// Written by another process: a file that this one held open while a thread forked could not be run.
#[cfg(unix)]
pub fn script(path: impl AsRef<Path>, code: &str) {
    let draft = path.as_ref().with_extension("draft");
    write(&draft, format!("#!/bin/sh\n{code}\n"));
    let _ = std::fs::remove_file(&path);
    testkit::run(Command::new("install").arg(&draft).arg(path.as_ref())).ok();
    std::fs::remove_file(draft).unwrap();
}

#[cfg(unix)]
pub fn copy_parts(parts: &[&str], root: &Path) {
    std::fs::create_dir_all(root).unwrap();
    let parts = parts.iter().map(|part| repository().join(part));
    testkit::run(Command::new("cp").arg("-RP").args(parts).arg(root)).ok();
}

/// A home as `install.sh` leaves it, but for the link. The client prints `~/client/<its arguments>`.
pub struct Installed {
    pub home: Home,
    pub plugin: PathBuf,
}

impl Installed {
    pub fn new() -> Self {
        let home = Home::new();
        let plugin = home.root.join(".local/share/memcore/plugin");
        for part in [".claude-plugin", "hooks"] {
            copy_folder(&repository().join(part), &plugin.join(part));
        }
        binaries().iter().for_each(|name| place_binary(name, &program_in(&plugin.join("bin"), name)));
        place_binary("stand-in", &program_in(&home.root.join("bin"), "claude"));
        home.set("CLAUDE_BIN", "");
        home.set("MEMCORE_PLUGIN_ROOT", plugin.display());

        let installed = Self { home, plugin };
        installed.client_says("--version", "2.1.358 (Claude Code)");
        installed.client_says("--help", HELP);
        let login = json!({"loggedIn": true, "authMethod": "claude.ai", "email": "someone@example.com"});
        installed.client_says("auth status", login);
        installed.list_plugin(true);
        installed
            .client_says("plugin marketplace list --json", json!([{"name": "other"}, {"name": "memcore"}]));
        installed.client_says("plugin uninstall memcore@memcore --scope user", "");
        installed.client_says("plugin marketplace remove memcore", "");
        installed
    }

    pub fn client_says(&self, arguments: &str, output: impl ToString) {
        write(self.home.root.join("client").join(arguments), output.to_string());
    }

    pub fn list_plugin(&self, enabled: bool) {
        let ours = json!({"id": "memcore@memcore", "scope": "user", "enabled": enabled,
            "installPath": "/nowhere", "readFromFolder": self.plugin});
        self.client_says("plugin list --json", json!([{"id": "memcore-extras@other"}, ours]));
    }

    pub fn cli(&self, arguments: &[&str]) -> Output {
        self.home.cli(arguments)
    }

    pub fn settings(&self) -> PathBuf {
        self.home.config.join("settings.json")
    }

    pub fn link(&self) -> PathBuf {
        program_in(&self.home.root.join(".local/bin"), "claude-memory")
    }
}
