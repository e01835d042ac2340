//! Asks git about a project's checkout.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::Duration;

use memcore::{Project, plain_remote};
use process_control::{ChildExt, Control};

/// A pipe in the place of one of its files would make git wait for ever.
const TIMEOUT: Duration = Duration::from_secs(20);
/// A repository's own settings could otherwise name a program to run, and files that a clone brought could
/// pass for a bare repository with such settings.
const SAFE_SETTINGS: [&str; 3] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "safe.bareRepository=explicit"];
/// The worker may have been woken from another repository's hook.
pub const INHERITED: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

/// Runs git and returns its output. That is `None` if git is missing or fails, as it does without a history.
pub fn output(
    project: &Project,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    input: Stdio,
) -> Option<String> {
    project.git_folder()?;
    let mut git = Command::new("git");
    git.args(SAFE_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    // Started outside the checkout, since a `.` on the PATH would find the repository's own `git`.
    git.current_dir("/").arg("-C").arg(project.checkout()).arg("--literal-pathspecs").args(arguments);
    // With no protocol allowed, a partial clone fetches nothing and runs no ssh command.
    git.env("GIT_ALLOW_PROTOCOL", "none").env("GIT_NO_LAZY_FETCH", "1");
    for name in INHERITED {
        git.env_remove(name);
    }
    // Not `program::run`, which needs a writable folder and a second process.
    let child = git.stdin(input).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let ended = child.controlled_with_output().time_limit(TIMEOUT).terminate_for_timeout().wait().ok()??;
    ended.status.success().then(|| String::from_utf8_lossy(&ended.stdout).into_owned())
}

/// Returns `origin`, or else the first remote, in a form that is the same for every way of cloning it.
pub fn remote(project: &Project) -> Option<String> {
    Some(memcore::redact(&plain_remote(&remote_url(project)?))).filter(|remote| !remote.is_empty())
}

pub(crate) fn remote_url(project: &Project) -> Option<String> {
    let listing = output(project, ["config", "--get-regexp", r"^remote\..*\.url$"], Stdio::null())?;
    let remotes: Vec<(&str, &str)> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
    let (_, url) = remotes.iter().find(|(key, _)| *key == "remote.origin.url").or(remotes.first())?;
    Some((*url).to_owned())
}
