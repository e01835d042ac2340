//! Reads and writes the sync branch of a git repository, with the user's own `git` and credentials.
//!
//! Our copy is bare and holds only the latest commit. It is a cache, so it is thrown away after any trouble. No file
//! from the repository is ever checked out, so no link, filter or attribute in it has any effect.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use memcore::settings::GitUrl;
use memcore::{Environment, Layout, files, program, redact, text};
use memstore::git::INHERITED;

use crate::error::GitError;

pub const BRANCH: &str = "memcore";
const REFERENCE: &str = "refs/heads/memcore";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const TIMEOUT: Duration = Duration::from_secs(300);
const CAUSE_CHARS: usize = 300;
/// With no packs, pruning is all the upkeep that the copy needs.
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.logAllRefUpdates=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.unpackLimit=100000000",
    "fastimport.unpackLimit=100000000",
];
/// Git, its credential manager and ssh then fail where they would ask.
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

type Result<T> = std::result::Result<T, GitError>;

pub(super) struct Blob {
    id: String,
    pub bytes: u64,
}

pub(super) struct Repository {
    git: PathBuf,
    folder: PathBuf,
    /// Holds the streams of each run of git.
    scratch: PathBuf,
    url: PathBuf,
    head: Option<String>,
}

impl Repository {
    pub fn new(layout: &Layout, environment: &Environment, url: &GitUrl) -> Result<Self> {
        let git = program::on_path("git", environment).ok_or(GitError::Missing)?;
        let (folder, url) = (layout.data().join("sync"), url.expand(environment));
        Ok(Self { git, folder, scratch: layout.data(), url, head: None })
    }

    /// Asks the remote for the branch's latest commit. There is none before the first sync.
    pub fn remote_head(&self) -> Result<Option<String>> {
        let listing = self.run("ls-remote", &self.with_url(&[], REFERENCE), "", CONNECT_TIMEOUT)?;
        Ok(listing
            .lines()
            .find_map(|line| line.strip_suffix(REFERENCE)?.strip_suffix('\t'))
            .map(str::to_owned))
    }

    /// Brings the copy up to date, and lists its plain files by their paths.
    pub fn fetch(&mut self) -> Result<BTreeMap<String, Blob>> {
        let remote = self.remote_head()?;
        self.head = self.local_head().ok().filter(|_| remote.is_some() && !self.busy().exists());
        if self.head.is_none() {
            files::remove_folder(&self.folder)?;
            files::open_private(&self.busy())?;
            self.local("init", &["--quiet", "--bare", "--template="])?;
        }
        self.changing(|this| {
            if this.head != remote {
                let options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"];
                this.run(
                    "fetch",
                    &this.with_url(&options, &format!("+{REFERENCE}:{REFERENCE}")),
                    "",
                    TIMEOUT,
                )?;
                this.head = Some(this.local_head()?);
                this.local("prune", &[])?;
            }
            let Some(head) = &this.head else { return Ok(BTreeMap::new()) };
            Ok(this.local("ls-tree", &["-r", "-l", "-z", head])?.split('\0').filter_map(parse_blob).collect())
        })
    }

    pub fn read(&self, blob: &Blob) -> Result<String> {
        self.local("cat-file", &["blob", &blob.id]).inspect_err(|_| drop(files::open_private(&self.busy())))
    }

    /// Commits these files on top of what was fetched, and pushes that. A file with no text is deleted. Returns
    /// `false` if another machine was quicker.
    pub fn push(&mut self, message: &str, changes: &BTreeMap<String, Option<String>>) -> Result<bool> {
        let mut stream = format!(
            "commit {REFERENCE}\ncommitter memcore <memcore@localhost> now\ndata {}\n{message}\n",
            message.len()
        );
        stream.extend(self.head.iter().map(|head| format!("from {head}\n")));
        for (path, text) in changes {
            stream += &match text {
                Some(text) => format!("M 100644 inline {path}\ndata {}\n{text}\n", text.len()),
                None => format!("D {path}\n"),
            };
        }
        let pushed = self.changing(|this| {
            this.run(
                "fast-import",
                &["--quiet", "--force", "--date-format=now"].map(Into::into),
                &stream,
                TIMEOUT,
            )?;
            let options =
                ["--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules"];
            let pushed =
                this.run("push", &this.with_url(&options, &format!("{REFERENCE}:{REFERENCE}")), "", TIMEOUT);
            if pushed.is_ok() {
                // That cuts off the commits before, which may hold text that has been purged since.
                fs_err::write(this.folder.join("shallow"), this.local_head()? + "\n")?;
                this.local("prune", &[])?;
            }
            Ok(pushed)
        })?;
        match pushed {
            Err(_) if self.remote_head().is_ok_and(|remote| remote != self.head) => Ok(false),
            pushed => pushed.map(|_| true),
        }
    }

    /// Runs work that changes the copy. If it fails or is killed, the next sync starts with a new one.
    fn changing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        files::open_private(&self.busy())?;
        let result = work(self)?;
        files::remove_if_present(&self.busy())?;
        Ok(result)
    }

    fn busy(&self) -> PathBuf {
        self.folder.join("busy")
    }

    fn local_head(&self) -> Result<String> {
        Ok(self.local("rev-parse", &["--verify", REFERENCE])?.trim().to_owned())
    }

    fn with_url(&self, options: &[&str], reference: &str) -> Vec<PathBuf> {
        options.iter().chain(&["--"]).map(PathBuf::from).chain([self.url.clone(), reference.into()]).collect()
    }

    fn local(&self, command: &'static str, arguments: &[&str]) -> Result<String> {
        self.run(command, &Vec::from_iter(arguments.iter().map(PathBuf::from)), "", TIMEOUT)
    }

    fn run(
        &self,
        command: &'static str,
        arguments: &[PathBuf],
        input: &str,
        timeout: Duration,
    ) -> Result<String> {
        let mut git = Command::new(&self.git);
        git.current_dir("/").args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).envs(NO_PROMPTS);
        INHERITED.iter().fold(&mut git, |git, name| git.env_remove(name));
        git.args([OsStr::new("--git-dir"), self.folder.as_os_str()]).arg(command).args(arguments);
        let failed = |cause: &str| match text::short_line(&redact(cause), CAUSE_CHARS) {
            cause if arguments.contains(&self.url) => GitError::Remote { command, cause },
            cause => GitError::Local { command, cause },
        };
        match program::run(&mut git, input.as_bytes(), &self.scratch, timeout) {
            Ok(ended) if ended.succeeded => Ok(ended.output),
            Ok(ended) => Err(failed(&format!("{}.", ended.errors.trim().trim_end_matches('.')))),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                Err(failed(&format!("it took more than {} seconds.", timeout.as_secs())))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Reads a line of `ls-tree -l`. Links, submodules and odd names are left out.
fn parse_blob(line: &str) -> Option<(String, Blob)> {
    let (about, path) = line.split_once('\t')?;
    let ["100644", "blob", id, bytes] = Vec::from_iter(about.split_whitespace())[..] else { return None };
    let is_plain = path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    is_plain.then_some((path.to_owned(), Blob { id: id.to_owned(), bytes: bytes.parse().ok()? }))
}
