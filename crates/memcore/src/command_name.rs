//! Names `claude-memory` in messages so that the reader can run it.
//!
//! After `/plugin install` the command is not on the PATH of the user's own shell, or that name is another program's.

use std::path::{Path, PathBuf};

use crate::{Environment, files, platform};

/// How every message starts a command.
const START: &str = "`claude-memory ";

/// Puts the plugin's path into each command in a message, unless the name alone runs this plugin's program.
pub fn runnable(message: &str, environment: &Environment) -> String {
    match message.contains(START).then(|| program_off_path(environment)).flatten() {
        Some(program) => message.replace(START, &format!("`{} ", shell_word(&program, environment))),
        None => message.to_owned(),
    }
}

/// Returns the plugin's program if the PATH does not lead to it. A binary outside any plugin has none.
fn program_off_path(environment: &Environment) -> Option<PathBuf> {
    let root = match environment.path("MEMCORE_PLUGIN_ROOT") {
        Some(root) => root,
        None => files::real_path(std::env::current_exe().ok()?).ok()?.parent()?.parent()?.to_owned(),
    };
    let name = platform::program_file("claude-memory");
    let bin = files::real_path(root).ok()?.join("bin");
    let real = files::real_path(bin.join(&name)).ok()?;
    // Not `program::on_path`, whose library is too large for the hooks.
    let path = environment.path("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).find_map(|folder| files::real_path(folder.join(&name)).ok());
    (found != Some(real)).then(|| bin.join("claude-memory"))
}

/// Writes a program's path as the first word of a command line.
fn shell_word(program: &Path, environment: &Environment) -> String {
    let is_plain =
        |text: &String| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-:".contains(&byte));
    let below_home =
        environment.home().and_then(|home| Some(files::slashed(program.strip_prefix(home).ok()?)));
    match (below_home.filter(is_plain), files::slashed(program)) {
        (Some(rest), _) => format!("~/{rest}"),
        (None, whole) if is_plain(&whole) => whole,
        (None, whole) if platform::HAS_POWERSHELL => format!("& '{}'", whole.replace('\'', "''")),
        (None, whole) => format!("'{}'", whole.replace('\'', r"'\''")),
    }
}
