//! A throwaway home with one project. Programs run there with an emptied environment.

use std::collections::BTreeMap;
use std::io::{PipeReader, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use memcore::files::Lock;
use memcore::{Environment, Layout};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd};
use tempfile::TempDir;

use crate::{Output, files_in, processes, read, write};

/// Set for every program, to a value that changes with each `settle`.
const BATCH: &str = "TESTKIT_BATCH";
/// It only keeps a broken test from hanging. A worker may rightly wait two minutes for a retry.
const SETTLE_LIMIT: Duration = Duration::from_secs(300);

pub struct Home {
    pub root: PathBuf,
    /// `~/shop`, with an empty `.git`.
    pub project: PathBuf,
    /// `~/.claude`.
    pub config: PathBuf,
    /// The project's memory folder, which does not exist yet.
    pub memory: PathBuf,
    pub(crate) sessions: AtomicU32,
    variables: Mutex<BTreeMap<String, String>>,
    batch: Mutex<Batch>,
    _folder: TempDir,
}

/// The processes that were started between one `settle` and the next.
struct Batch {
    name: String,
    /// Each of them inherits the writing end and keeps it until it exits. A worker closes it, but by then it
    /// can be found by its environment.
    lifeline: (PipeReader, PipeWriter),
}

impl Batch {
    fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        Self { name, lifeline: std::io::pipe().unwrap() }
    }

    /// Returns whether all of them have exited within the limit.
    fn wait(self) -> bool {
        let (started, (reader, writer)) = (Instant::now(), self.lifeline);
        drop(writer);
        let is_closed = || {
            let limit = Timespec { tv_sec: 1, tv_nsec: 0 };
            poll(&mut [PollFd::new(&reader, PollFlags::IN)], Some(&limit)) == Ok(1)
        };
        while !is_closed() || !workers_of(&self.name).is_empty() {
            if started.elapsed() > SETTLE_LIMIT {
                return false;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        true
    }
}

fn workers_of(batch: &str) -> Vec<u32> {
    processes::with_variable(&format!("{BATCH}={batch}"))
}

impl Default for Home {
    fn default() -> Self {
        let folder = tempfile::Builder::new().prefix("memcore-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (project, config) = (root.join("shop"), root.join(".claude"));
        for folder in [project.join(".git"), config.join("projects"), root.join("bin")] {
            std::fs::create_dir_all(folder).unwrap();
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let git = std::env::split_paths(&path).map(|folder| folder.join("git")).find(|git| git.exists());
        std::os::unix::fs::symlink(git.expect("the tests need git"), root.join("bin/git")).unwrap();

        let text = |path: &Path| path.to_str().unwrap().to_owned();
        let variables = [
            ("HOME", text(&root)),
            ("PATH", text(&root.join("bin"))),
            ("TZ", "UTC".into()),
            ("CLAUDE_BIN", text(&Path::new(env!("CARGO_MANIFEST_DIR")).join("stand-in.sh"))),
        ];
        let home = Self {
            memory: config.join("projects").join(memcore::encode_path(&project)).join("memory"),
            sessions: AtomicU32::new(0),
            variables: Mutex::new(variables.map(|(name, value)| (name.to_owned(), value)).into()),
            batch: Mutex::new(Batch::new()),
            _folder: folder,
            root,
            project,
            config,
        };
        home.script_empty_answers();
        home
    }
}

impl Home {
    pub fn new() -> Self {
        Self::default()
    }

    /// For every later program. memcore reads an empty value as unset.
    pub fn set(&self, name: &str, value: impl ToString) {
        self.variables.lock().unwrap().insert(name.to_owned(), value.to_string());
    }

    /// Later programs live this many seconds from now. A worker that runs keeps its clock, so `settle` first.
    pub fn shift_clock(&self, seconds: i64) {
        self.set("MEMCORE_TEST_CLOCK_SHIFT", seconds);
    }

    pub fn configure(&self, settings: &str) {
        memcore::files::replace_cache(&self.config.join("memcore/config.toml"), settings.as_bytes()).unwrap();
    }

    pub fn index_path(&self) -> PathBuf {
        self.memory.join("MEMORY.md")
    }

    pub fn global_path(&self) -> PathBuf {
        self.config.join("rules/global-memory.md")
    }

    /// The text of MEMORY.md.
    pub fn index(&self) -> String {
        read(self.index_path())
    }

    pub fn write_index(&self, content: impl AsRef<[u8]>) {
        write(self.index_path(), content);
    }

    pub fn log(&self) -> String {
        read(self.config.join("memcore/memcore.log"))
    }

    /// The files of the home that hold this text, other than the client's transcripts and scripted answers.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let is_given = |path: &PathBuf| {
            memcore::files::has_extension(path, "jsonl")
                || path.parent().is_some_and(|folder| folder.ends_with("model") || folder.ends_with("bin"))
        };
        files_in(&self.root).into_iter().filter(|path| !is_given(path) && read(path).contains(text)).collect()
    }

    /// The id that `show` lists for the first entry with this text in it.
    #[track_caller]
    pub fn id_of(&self, text: &str) -> String {
        let shown = self.cli(&["show", "--json"]).json();
        let mut entries =
            shown["files"].as_array().unwrap().iter().flat_map(|file| file["entries"].as_array().unwrap());
        let entry = entries.find(|entry| entry["text"].as_str().unwrap().contains(text));
        entry.unwrap_or_else(|| panic!("no entry has {text:?}: {shown}"))["id"].as_str().unwrap().to_owned()
    }

    pub fn cli(&self, arguments: &[&str]) -> Output {
        self.run(self.command("claude-memory").args(arguments), b"")
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let mut git = self.program(&self.root.join("bin/git"));
        self.run(
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments),
            b"",
        )
        .ok();
    }

    /// One of our binaries, ready to run in the project.
    pub fn command(&self, binary: &str) -> Command {
        self.program(&Self::binary(binary))
    }

    pub fn binary(name: &str) -> PathBuf {
        let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
        assert!(path.exists(), "{name} is not built: run `cargo test --workspace`");
        path
    }

    pub fn program(&self, path: &Path) -> Command {
        let mut command = Command::new(path);
        command.env_clear().envs(self.variables.lock().unwrap().iter()).current_dir(&self.project);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let batch = self.batch.lock().unwrap();
        command.env(BATCH, &batch.name);
        let lifeline = batch.lifeline.1.try_clone().unwrap();
        // SAFETY: `fcntl` is async-signal-safe. Set in the child, the flag lets no other test's child in.
        #[expect(unsafe_code)]
        unsafe {
            command.pre_exec(move || Ok(fcntl_setfd(&lifeline, FdFlags::empty())?));
        }
        command
    }

    pub fn run(&self, command: &mut Command, input: &[u8]) -> Output {
        let mut child = command.spawn().unwrap();
        // A program may rightly exit before it has read all of its input.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let home = self.root.to_str().unwrap().to_owned();
        Output {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            home,
        }
    }

    /// While the result is held, hooks leave their markers and start no worker.
    pub fn keep_worker_away(&self) -> Lock {
        let environment: Environment = self.variables.lock().unwrap().iter().collect();
        let layout = Layout::from_environment(&environment).unwrap();
        Lock::wait(&layout.worker_lock(&environment.provider_hash())).unwrap()
    }

    /// Waits until every process started so far has exited. A worker stays while an open session has
    /// text that is not due yet, or a retry is near, so end the session or `flush` first.
    #[track_caller]
    pub fn settle(&self) {
        assert!(self.end_batch().wait(), "a process is still running. The log:\n{}", self.log());
    }

    /// The ids of the `claude-memory` processes that have started since the last `settle` and still run.
    pub fn workers(&self) -> Vec<u32> {
        workers_of(&self.batch.lock().unwrap().name)
    }

    fn end_batch(&self) -> Batch {
        std::mem::replace(&mut *self.batch.lock().unwrap(), Batch::new())
    }
}

impl Drop for Home {
    /// A worker leaves when its folder is gone. One that was just starting may make it again.
    fn drop(&mut self) {
        let data = self.config.join("memcore");
        let has_settled = std::thread::scope(|scope| {
            let settled = scope.spawn(|| self.end_batch().wait());
            while !settled.is_finished() {
                let _ = std::fs::remove_dir_all(&data);
                std::thread::sleep(Duration::from_millis(5));
            }
            settled.join().unwrap()
        });
        assert!(has_settled || std::thread::panicking(), "a process has outlived its test");
    }
}
