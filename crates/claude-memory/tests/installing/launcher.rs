//! A plugin that the client has copied from git, with no binaries. It has no remote, so it is built.
//! Downloads are tested in `e2e/`, which has a server.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, Output, Session, Task, read, wait_until, write};

use crate::support::{VERSION, binaries, copy_parts, repository, script};

/// All that the scripts may use. Each system has some of the last four.
const TOOLS: &str = "awk cat cp cut find grep head ln mkdir mv nice nohup paste readlink rm sed sh sleep tail tee touch tr uname \
    ps setsid sha256sum shasum";

struct Unbuilt {
    home: Home,
    plugin: PathBuf,
    data: PathBuf,
}

impl Unbuilt {
    fn new() -> Self {
        let home = Home::new();
        for tool in TOOLS.split(' ') {
            let found = ["/usr/bin", "/bin"].map(|folder| Path::new(folder).join(tool));
            let link = |path| symlink(path, home.root.join("bin").join(tool)).unwrap();
            found.into_iter().find(|path| path.exists()).map(link);
        }
        let plugin = home.root.join("a \"quoted\" plugin");
        copy_parts(&[".claude-plugin", "bin"], &plugin);
        let unbuilt = Self { data: home.config.join("plugins/data/memcore-memcore"), home, plugin };
        unbuilt.install_cargo();
        unbuilt.set_version(VERSION);
        unbuilt
    }

    /// It waits while the gate exists, which a failed test removes with the rest of that folder.
    fn install_cargo(&self) {
        script(self.home.root.join("bin/cc"), "");
        let wait = testkit::shell_wait_until(r#"[ ! -e "$HOME/.claude/memcore/gate" ]"#);
        let cargo = format!(
            r#"echo $$ $PPID >>"$HOME/builds"
            [ "$CARGO_TERM_PROGRESS_WHEN" != always ] || printf '  Building [>  ] 9/345: a\r  Building [=> ] 12/345: b\r'
            {wait}
            [ ! -e "$HOME/broken" ] || {{ echo "error: rustc is too old" >&2; exit 101; }}
            mkdir -p "$5" && cp -R "$HOME/release" "$5/""#
        );
        script(self.home.root.join("bin/cargo"), &cargo);
    }

    fn set_version(&self, version: &str) {
        let manifest = read(repository().join(".claude-plugin/plugin.json")).replace(VERSION, version);
        write(self.plugin.join(".claude-plugin/plugin.json"), manifest);
        wrap_binaries(&self.home.root.join("release"), version);
    }

    fn gate(&self) -> PathBuf {
        self.home.config.join("memcore/gate")
    }

    fn builds(&self) -> usize {
        read(self.home.root.join("builds")).lines().count()
    }

    fn hook(&self, session: &Session, name: &str, event: &str, fields: Value) -> Output {
        let mut command = self.home.program(&self.plugin.join("bin").join(name));
        command.env("CLAUDE_PLUGIN_DATA", &self.data).env("CLAUDE_PROJECT_DIR", &session.directory);
        let output = self.home.run(&mut command, session.payload(event, fields).as_bytes());
        assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
        output
    }

    fn start(&self) -> Output {
        self.hook(&self.home.session(), "session-start", "SessionStart", json!({"source": "startup"}))
    }

    /// Returns what the user was told, after whatever it started has ended.
    fn start_and_settle(&self) -> String {
        let notice = self.start().notice().replace(self.home.root.to_str().unwrap(), "~");
        self.home.settle();
        notice.replace(VERSION, "VERSION")
    }

    /// Starts the job, and waits until it has reached the gate in cargo.
    fn start_building(&self) -> String {
        write(self.gate(), "");
        let notice = self.start().notice();
        let log = self.data.join(format!("builds/{VERSION}/build.log"));
        wait_until("the build starts", || read(&log).contains("12/345"));
        notice.replace(VERSION, "VERSION")
    }

    /// Returns what its events printed.
    fn hold_session(&self, words: &str) -> String {
        let mut session = self.home.session();
        let mut outputs =
            vec![self.hook(&session, "session-start", "SessionStart", json!({"source": "startup"}))];
        outputs.push(self.hook(&session, "prompt-recall", "UserPromptSubmit", json!({"prompt": words})));
        session.exchange(words);
        let reply = format!("{words} \"source\":\"{words}\" \\");
        outputs.extend([
            self.hook(&session, "extract-learnings", "Stop", json!({"last_assistant_message": reply})),
            self.hook(&session, "capture-learnings", "PreCompact", json!({"custom_instructions": words})),
            self.hook(&session, "recharge-inject", "SessionStart", json!({"source": "compact"})),
            self.hook(&session, "capture-learnings", "SessionEnd", json!({})),
            self.hook(&session, "gc-memory", "SessionEnd", json!({})),
        ]);
        outputs.iter().map(Output::ok).collect()
    }

    /// As the Bash tool runs it, without the plugin's variables.
    fn cli(&self, arguments: &[&str]) -> Output {
        self.home.run(self.home.program(&self.plugin.join("bin/claude-memory")).args(arguments), b"")
    }

    fn age_failure(&self, hours: u64) {
        let failed = std::fs::File::open(self.data.join(format!("builds/{VERSION}/failed"))).unwrap();
        failed.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
    }
}

fn wrap_binaries(folder: &Path, version: &str) {
    for name in binaries() {
        let answer = format!("[ \"$1\" != --version ] || {{ echo {name} {version}; exit; }}");
        script(folder.join(&name), &format!("{answer}\nexec '{}' \"$@\"", testkit::binary(&name).display()));
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let paths = memcore::files::list(folder).unwrap();
    paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect()
}

#[test]
fn the_manifests_and_the_links_agree() {
    let manifest: Value =
        serde_json::from_str(&read(repository().join(".claude-plugin/plugin.json"))).unwrap();
    assert_eq!(manifest["version"], VERSION);
    for name in binaries() {
        assert_eq!(repository().join("bin").join(name).read_link().unwrap(), Path::new("lib/launch.sh"));
    }
    for command in read(repository().join("hooks/hooks.json")).split("/bin/").skip(1) {
        assert!(binaries().iter().any(|name| command.starts_with(&format!("{name}\""))), "{command}");
    }
}

#[test]
fn one_build_is_announced_once_and_then_learns_from_the_sessions_held_meanwhile() {
    let plugin = Unbuilt::new();
    let home = &plugin.home;
    let operation = json!({"op": "add", "scope": "project", "kind": "feedback", "text": "Use pnpm.", "evidence": "always use pnpm"});
    home.answer_operations(Task::Learn, json!([operation]));
    assert_snapshot!(plugin.start_building(), @"
    memcore VERSION is getting ready in the background: seconds if its release can be downloaded, or else a build of a few minutes.
    It then starts by itself, and catches up on the sessions that ran meanwhile.
    ");
    assert_snapshot!(plugin.hold_session("We always use pnpm.").replace(VERSION, "VERSION"), @r#"{"systemMessage":"No release can be downloaded, because this copy of memcore has no git remote on a server.\nmemcore VERSION is being built in the background, which takes a few minutes. It has done 12 of 345 steps.\nIt then starts by itself, and catches up on the sessions that ran meanwhile."}"#);
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1);
    assert_eq!(plugin.hold_session("The merger is confidential."), "");
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", "");
    assert!(home.files_holding("pnpm").is_empty());
    assert!(plugin.cli(&["show"]).failure().contains("is being built"));

    std::fs::remove_file(plugin.gate()).unwrap();
    home.settle();
    assert!(plugin.cli(&["show"]).ok().contains("Use pnpm."));
    plugin.cli(&["index"]).ok();
    assert!(home.files_holding("merger").is_empty());
    assert_eq!((plugin.builds(), home.call_count()), (1, 1));
    let mut left = names_in(&plugin.data.join("builds").join(VERSION));
    left.retain(|name| !name.starts_with("told-"));
    assert_eq!(left, ["bin", "build.log", "no-release"]);
    assert!(names_in(&home.config.join("memcore/held")).is_empty());
}

#[test]
fn a_held_session_keeps_its_account_without_its_credentials_being_stored() {
    let plugin = Unbuilt::new();
    std::fs::remove_file(plugin.home.root.join("bin/cargo")).unwrap();
    let source = read(repository().join("crates/memagents/src/claude_code/account/variables.rs"));
    let list = source.split("const RELEASED_VARIABLES").nth(1).unwrap().split("];").next().unwrap();
    let variables: Vec<(&str, String)> =
        list.split('"').skip(1).step_by(2).map(|name| (name, format!("made-up {name}"))).collect();
    variables.iter().for_each(|(name, value)| plugin.home.set(name, value));
    plugin.start();
    assert!(plugin.home.files_holding("made-up").is_empty());

    variables.iter().for_each(|(name, _)| plugin.home.set(name, ""));
    write(plugin.home.config.join("memcore/held/damaged.event"), "EVENT={");
    assert_eq!(plugin.home.cli(&["catch-up"]).ok(), "Caught up on 2 events.\n");
    let markers = testkit::files_in(&plugin.home.config.join("memcore/spool"));
    let marker: Value = serde_json::from_str(&read(&markers[0])).unwrap();
    assert_eq!(
        marker["provider"],
        memagents::claude_code::account::worker_id(&memcore::Environment::from_iter(variables))
    );
    assert!(markers.len() == 1 && plugin.home.log().contains("dropped a damaged event"));
}

#[test]
fn a_held_session_whose_login_the_launcher_cannot_record_is_sent_on_no_account() {
    let plugin = Unbuilt::new();
    std::fs::remove_file(plugin.home.root.join("bin/cargo")).unwrap();
    plugin.home.set("CLAUDE_CODE_USE_MANTLE", 1);
    plugin.start();
    plugin.home.set("CLAUDE_CODE_USE_MANTLE", "");
    plugin.home.cli(&["catch-up"]).ok();
    let marker = read(&testkit::files_in(&plugin.home.config.join("memcore/spool"))[0]);
    assert!(marker.contains("unknown::unrecorded"), "{marker}");
}

#[test]
fn with_no_cargo_a_person_is_told_once_and_it_builds_when_cargo_comes() {
    let plugin = Unbuilt::new();
    std::fs::remove_file(plugin.home.root.join("bin/cargo")).unwrap();
    plugin.home.set("CLAUDE_CODE_SESSION_ATTENDED", 0);
    assert_eq!(plugin.start_and_settle(), "");
    plugin.home.set("CLAUDE_CODE_SESSION_ATTENDED", 1);
    assert_snapshot!(plugin.start_and_settle(), @r#"
    No release can be downloaded, because this copy of memcore has no git remote on a server.
    memcore is off, because building it needs:
      - cargo (Rust): get it from https://rustup.rs
    Once you have installed that, memcore builds itself and catches up. To try the download again now, type /memory-setup
    in Claude Code. A later session tries it too. The other ways to install are in ~/a "quoted" plugin/docs/install.md
    "#);
    assert_eq!(plugin.hold_session("We always use pnpm."), "");

    plugin.install_cargo();
    assert!(plugin.start_and_settle().contains("getting ready"));
    assert_eq!(plugin.home.calls(Task::Learn).len(), 1);
}

#[test]
fn a_failed_build_is_told_once_and_tried_again_after_an_hour_a_day_or_setup() {
    let plugin = Unbuilt::new();
    write(plugin.home.root.join("broken"), "");
    plugin.start_and_settle();
    assert_snapshot!(plugin.start_and_settle(), @"
    No release can be downloaded, because this copy of memcore has no git remote on a server.
    memcore is off, because its build failed: see ~/.claude/plugins/data/memcore-memcore/builds/VERSION/build.log
    If Rust is too old, run 'rustup update'. To try again now, type /memory-setup in Claude Code. A later session tries too.
    ");
    assert!(read(plugin.data.join(format!("builds/{VERSION}/build.log"))).contains("rustc is too old"));
    for (hours, builds) in [(0, 1), (2, 2), (2, 2), (25, 3)] {
        plugin.age_failure(hours);
        assert_eq!((plugin.start_and_settle(), plugin.builds()), (String::new(), builds));
    }
    std::fs::remove_file(plugin.home.root.join("broken")).unwrap();
    assert!(plugin.cli(&["setup"]).ok().contains("starts with your next prompt"));
    plugin.start_and_settle();
    assert!(plugin.start().context().contains("MEMORY.md"));
}

#[test]
fn a_slash_command_before_the_build_has_ended_is_refused_in_plain_words() {
    let plugin = Unbuilt::new();
    plugin.start_building();
    let typed = |name: &str, source: &str| {
        let text = r#"Tabs. "command_name":"memcore:memory-setup" "command_source":"plugin""#;
        let fields = json!({"command_args": text, "command_name": name, "command_source": source});
        plugin.hook(&plugin.home.session(), "slash-command", "UserPromptExpansion", fields)
    };
    for name in ["remember", "forget", "session-recharge"] {
        let answer = typed(&format!("memcore:{name}"), "plugin").json();
        let reason = answer["reason"].as_str().unwrap();
        assert_eq!(answer["decision"], "block");
        assert!(
            reason.contains("nothing was saved") && reason.contains(&format!("/{name} again")),
            "{reason}"
        );
    }
    assert!(typed("memcore:memory-setup", "plugin").context().contains("12 of 345 steps"));
    assert!(plugin.cli(&["setup"]).ok().contains("12 of 345 steps"));
    assert_eq!(typed("memcore:remember", "projectSettings").ok(), "");
    assert!(plugin.cli(&["remember", "Tabs."]).failure().contains("did nothing"));
    std::fs::remove_file(plugin.gate()).unwrap();
    plugin.home.settle();
}

#[test]
fn a_build_that_was_killed_is_taken_up_by_the_next_hook() {
    let plugin = Unbuilt::new();
    plugin.start_building();
    let ids = read(plugin.home.root.join("builds"));
    testkit::run(Command::new("sh").args(["-c", "kill -9 $2 $1", "sh"]).args(ids.split_whitespace())).ok();
    plugin.home.settle();
    // After a restart, the id in the lock may be that of any live process.
    let lock = plugin.data.join(format!("builds/{VERSION}/lock"));
    std::fs::remove_file(&lock).unwrap();
    symlink(std::process::id().to_string(), lock).unwrap();

    std::fs::remove_file(plugin.gate()).unwrap();
    plugin.start_and_settle();
    assert!(plugin.builds() == 2 && plugin.start().context().contains("MEMORY.md"));
}

#[test]
fn it_builds_with_what_macos_has_bash_for_sh_and_no_setsid() {
    let plugin = Unbuilt::new();
    let tools = plugin.home.root.join("bin");
    for tool in ["setsid", "sh"] {
        memcore::files::remove_if_present(&tools.join(tool)).unwrap();
    }
    symlink("/bin/bash", tools.join("sh")).unwrap();
    let mut command = plugin.home.program(&tools.join("sh"));
    command.arg(plugin.plugin.join("bin/session-start")).env("CLAUDE_PLUGIN_DATA", &plugin.data);
    let event = plugin.home.session().payload("SessionStart", json!({"source": "startup"}));
    assert!(plugin.home.run(&mut command, event.as_bytes()).notice().contains("is getting ready"));
    // It holds the pipe whose closing `settle` waits for.
    drop(command);
    plugin.home.settle();
    assert!(plugin.start().context().contains("MEMORY.md"));
}

#[test]
fn an_update_runs_no_older_binary_and_keeps_only_the_version_before() {
    let plugin = Unbuilt::new();
    plugin.start_and_settle();
    let link = plugin.home.root.join("bin/claude-memory");
    symlink(plugin.data.join("plugin/bin/claude-memory"), &link).unwrap();
    for version in ["7.0.0", "8.0.0"] {
        plugin.set_version(version);
        assert!(plugin.cli(&["--version"]).failure().contains("not ready yet"));
        assert!(plugin.start_and_settle().contains(&format!("{version} is getting ready")));
        let from_the_shell = plugin.home.run(plugin.home.program(&link).arg("--version"), b"");
        assert_eq!(from_the_shell.ok(), format!("claude-memory {version}\n"));
    }
    assert_eq!(names_in(&plugin.data.join("builds")), ["7.0.0", "8.0.0"]);
}

#[test]
fn a_checkouts_own_build_is_used_only_while_its_version_is_the_plugins() {
    let plugin = Unbuilt::new();
    wrap_binaries(&plugin.plugin.join("target/release"), VERSION);
    assert!(plugin.start().context().contains("MEMORY.md"));
    plugin.home.settle();
    assert_eq!(plugin.builds(), 0);
    plugin.set_version("7.0.0");
    assert!(plugin.start_and_settle().contains("7.0.0 is getting ready"));
}

#[test]
fn once_built_the_launcher_needs_no_other_program() {
    let plugin = Unbuilt::new();
    plugin.start_and_settle();
    plugin.home.set("PATH", "/nowhere");
    assert!(plugin.start().context().contains("MEMORY.md"));
    assert_eq!(plugin.cli(&["--version"]).to_string(), format!("claude-memory {VERSION}\n"));
}

#[test]
fn only_in_the_clients_own_copy_do_the_binaries_replace_the_links() {
    let mut plugin = Unbuilt::new();
    let links = |plugin: &Unbuilt| {
        binaries().iter().filter(|name| plugin.plugin.join("bin").join(name).is_symlink()).count()
    };
    std::fs::create_dir_all(plugin.home.config.join("plugins/cache")).unwrap();
    plugin.start_and_settle();
    plugin.start_and_settle();
    assert_eq!(links(&plugin), binaries().len());

    plugin.plugin = plugin.home.config.join("plugins/cache/memcore/memcore").join(VERSION);
    copy_parts(&[".claude-plugin", "bin"], &plugin.plugin);
    // As on a file system that has no hard links.
    std::fs::remove_file(plugin.home.root.join("bin/ln")).unwrap();
    assert!(plugin.start().context().contains("MEMORY.md"));
    assert_eq!((links(&plugin), plugin.builds()), (0, 1));
    assert_eq!(names_in(&plugin.plugin.join("bin")).len(), binaries().len() + 1);
    assert!(plugin.start().context().contains("MEMORY.md"));
}

#[test]
fn hooks_stay_quiet_when_disabled_or_unable_to_write() {
    let plugin = Unbuilt::new();
    plugin.home.set("MEMCORE_DISABLE", 1);
    assert_eq!(plugin.hold_session("Hello."), "");
    assert_eq!(names_in(&plugin.home.config), ["projects"]);
    plugin.home.set("MEMCORE_DISABLE", "");
    ["plugins", "memcore"].iter().for_each(|name| write(plugin.home.config.join(name), "not a folder"));
    assert_eq!((plugin.hold_session("Hello."), plugin.builds()), (String::new(), 0));
}
