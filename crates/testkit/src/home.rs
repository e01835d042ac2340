//! A scratch home with one project. Programs run there with an emptied environment, and at noon.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::AtomicU32;

use memcore::files::Lock;
use memcore::{Environment, Layout};
use tempfile::TempDir;

use crate::workers::Batch;
use crate::{Output, Process, binary, files_in, programs, read, wait_until, write};

/// A temporary home folder. Dropping it waits for the processes that were started in it.
pub struct Home {
    pub root: PathBuf,
    /// The project, `~/shop`, which has an empty `.git`.
    pub project: PathBuf,
    /// Claude Code's folder, `~/.claude`.
    pub config: PathBuf,
    /// The project's memory folder, which does not exist yet.
    pub memory: PathBuf,
    pub(crate) sessions: AtomicU32,
    variables: Mutex<BTreeMap<String, String>>,
    batch: Mutex<Batch>,
    _folder: TempDir,
}

impl Default for Home {
    fn default() -> Self {
        Self::named("memcore-", "shop")
    }
}

impl Home {
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a home whose name starts with `prefix`, with a project of this name.
    pub fn named(prefix: &str, project: &str) -> Self {
        let folder = tempfile::Builder::new().prefix(prefix).tempdir().unwrap();
        // The temporary folder is behind a link on macOS, and can have a short name on Windows.
        let root = memcore::files::real_path(folder.path()).unwrap();
        let (project, config) = (root.join(project), root.join(".claude"));
        for folder in [project.join(".git"), config.join("projects")] {
            std::fs::create_dir_all(folder).unwrap();
        }
        let home = Self {
            memory: config.join("projects").join(memcore::encode_path(&project)).join("memory"),
            sessions: AtomicU32::new(0),
            variables: Mutex::new(programs::prepare(&root).into_iter().collect()),
            batch: Mutex::new(Batch::new()),
            _folder: folder,
            root,
            project,
            config,
        };
        home.script_empty_answers();
        home
    }

    /// Sets an environment variable for every later program. memcore reads an empty value as unset.
    pub fn set(&self, name: &str, value: impl ToString) {
        self.variables.lock().unwrap().insert(name.to_owned(), value.to_string());
    }

    pub fn variable(&self, name: &str) -> String {
        self.variables.lock().unwrap()[name].clone()
    }

    pub fn put_first_on_path(&self, folder: &Path) {
        let path = self.variable("PATH");
        let folders = [folder.to_owned()].into_iter().chain(std::env::split_paths(&path));
        self.set("PATH", std::env::join_paths(folders).unwrap().display());
    }

    /// Moves the clock of later programs by this many seconds. A running worker keeps its clock, so `settle` first.
    pub fn shift_clock(&self, seconds: i64) {
        self.set("MEMCORE_TEST_CLOCK_SHIFT", seconds);
    }

    /// Replaces memcore's settings file with this TOML.
    pub fn configure(&self, settings: &str) {
        memcore::files::replace_cache(&self.config.join("memcore/config.toml"), settings.as_bytes()).unwrap();
    }

    pub fn memory_md_path(&self) -> PathBuf {
        self.memory.join("MEMORY.md")
    }

    pub fn global_path(&self) -> PathBuf {
        self.config.join("rules").join("global-memory.md")
    }

    /// Returns the text of the project's MEMORY.md.
    pub fn memory_md(&self) -> String {
        read(self.memory_md_path())
    }

    pub fn write_memory_md(&self, content: impl AsRef<[u8]>) {
        write(self.memory_md_path(), content);
    }

    /// Returns the text of memcore's log.
    pub fn log(&self) -> String {
        read(self.config.join("memcore/memcore.log"))
    }

    /// Returns the text as a snapshot shows it, with this home as `~`.
    pub fn shorten(&self, text: &str) -> String {
        crate::output::without_home(text, self.root.to_str().unwrap())
    }

    /// Lists the home's files that hold this text, other than transcripts and scripted answers.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let is_test_input = |path: &PathBuf| {
            memcore::files::has_extension(path, "jsonl") && !path.starts_with(self.config.join("memcore"))
                || path.parent().is_some_and(|folder| folder.ends_with("model") || folder.ends_with("bin"))
        };
        files_in(&self.root)
            .into_iter()
            .filter(|path| !is_test_input(path) && read(path).contains(text))
            .collect()
    }

    /// Returns the id that `show` lists for the first entry with this text in it.
    #[track_caller]
    pub fn id_of(&self, text: &str) -> String {
        let shown = self.cli(&["show", "--json"]).json();
        let mut entries =
            shown["files"].as_array().unwrap().iter().flat_map(|file| file["entries"].as_array().unwrap());
        let entry = entries.find(|entry| entry["text"].as_str().unwrap().contains(text));
        entry.unwrap_or_else(|| panic!("no entry has {text:?}: {shown}"))["id"].as_str().unwrap().to_owned()
    }

    /// Runs `claude-memory` in the project.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> Output {
        self.run(self.command("claude-memory").args(arguments), b"")
    }

    /// Runs git in the project, and asserts that it succeeds.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let mut git = self.git_command();
        self.run(
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments),
            b"",
        )
        .ok();
    }

    /// Prepares git to run in the project.
    #[track_caller]
    pub fn git_command(&self) -> Command {
        self.program(&programs::git().expect("this test needs git"))
    }

    /// Prepares one of our binaries to run in the project.
    pub fn command(&self, name: &str) -> Command {
        self.program(&binary(name))
    }

    /// Prepares any program to run in the project, with the home's environment.
    pub fn program(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        command.env_clear().envs(self.variables.lock().unwrap().iter()).current_dir(&self.project);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        self.batch.lock().unwrap().add(&mut command);
        command
    }

    /// Runs a prepared command to its end, with this input. The input is a file, so it is all there before the program
    /// starts: a hook waits only a second for it, and on a busy machine we may not run again that soon.
    #[track_caller]
    pub fn run(&self, command: &mut Command, input: &[u8]) -> Output {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input).and_then(|()| file.rewind()).unwrap();
        let output = Process::start(command.stdin(file)).finish();
        Output { home: Some(self.root.to_str().unwrap().to_owned()), ..output }
    }

    /// Takes the worker's lock. While it is held, hooks leave their markers and start no worker.
    #[track_caller]
    pub fn keep_worker_away(&self) -> Lock {
        let environment: Environment = self.variables.lock().unwrap().iter().collect();
        let layout = Layout::from_environment(&environment).unwrap();
        take_lock(&memagents::wake::worker_lock(&layout, &environment))
    }

    /// Takes the edit lock. While it is held, every change to a memory file waits.
    #[track_caller]
    pub fn block_edits(&self) -> Lock {
        take_lock(&self.config.join("memcore/locks/edit.lock"))
    }

    /// Waits until every process started so far has exited. A worker stays while an open session has
    /// text that is not due yet, or a retry is near, so end the session or `flush` first.
    #[track_caller]
    pub fn settle(&self) {
        let has_settled = self.take_batch().wait();
        assert!(has_settled, "gave up waiting until every process exits. The log:\n{}", self.log());
    }

    /// Lists the ids of the `claude-memory` processes that have started since the last `settle` and still run.
    #[cfg(unix)]
    pub fn workers(&self) -> Vec<u32> {
        self.batch.lock().unwrap().workers()
    }

    /// Waits until exactly one worker runs, and returns its id. For a moment there can be two: one that finds
    /// the lock taken and exits, or a child of the worker that has not yet become another program.
    #[cfg(unix)]
    #[track_caller]
    pub fn only_worker(&self) -> u32 {
        let mut workers = Vec::new();
        wait_until("exactly one worker runs", || {
            workers = self.workers();
            workers.len() == 1
        });
        workers[0]
    }

    fn take_batch(&self) -> Batch {
        std::mem::replace(&mut *self.batch.lock().unwrap(), Batch::new())
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let has_settled = self.take_batch().end(&self.config.join("memcore"));
        assert!(has_settled || std::thread::panicking(), "gave up waiting until the test's processes exit");
    }
}

#[track_caller]
fn take_lock(path: &Path) -> Lock {
    let mut lock = None;
    wait_until(&format!("{} is free", path.display()), || {
        lock = Lock::try_take(path).unwrap();
        lock.is_some()
    });
    lock.unwrap()
}
