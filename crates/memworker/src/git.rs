//! Asks git about a project's checkout.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use memcore::Project;

/// `None` when git is missing or fails, as it does where there is no history.
pub(crate) fn output(
    project: &Project,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    input: Stdio,
) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    // A repository's own settings could otherwise name a program to run.
    git.args(["-c", "core.fsmonitor=false", "--literal-pathspecs"]).args(arguments);
    // The worker may have been woken from another repository's hook.
    let output = git
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .current_dir(project.checkout())
        .stdin(input)
        .output()
        .ok()?;
    output.status.success().then_some(output.stdout)
}
