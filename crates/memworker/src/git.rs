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

/// `origin`, or else the first remote, in a form that is the same for every way of cloning it.
pub(crate) fn remote(project: &Project) -> Option<String> {
    project.git_folder()?;
    let listing =
        String::from_utf8(output(project, ["config", "--get-regexp", r"^remote\..*\.url$"], Stdio::null())?)
            .ok()?;
    let remotes: Vec<(&str, &str)> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
    let (_, url) = remotes.iter().find(|(key, _)| *key == "remote.origin.url").or(remotes.first())?;
    Some(memcore::redact(&plain_remote(url))).filter(|remote| !remote.is_empty())
}

/// Without scheme, login, port and `.git`.
fn plain_remote(url: &str) -> String {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    let path = path.split(['?', '#']).next().unwrap_or_default().trim_matches('/');
    format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_way_of_cloning_gives_one_remote() {
        for url in [
            "git@example.com:Team/shop.git",
            "ssh://git@example.com:2222/team/shop",
            "https://me:p@ss@example.com/team/shop.git/",
            "https://example.com/team/shop?token=x",
        ] {
            assert_eq!(super::plain_remote(url), "example.com/team/shop", "{url}");
        }
    }
}
