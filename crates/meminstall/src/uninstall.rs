//! Removes what the client, `install.sh` and `setup` added for us.

use std::path::{Path, PathBuf};

use memcore::{Diagnosis, Environment, Layout, files};
use serde::Serialize;

use crate::client::Client;
use crate::link::{Link, is_plugin};
use crate::{Error, Result, agents, permissions};

#[derive(Debug, Default, Serialize)]
pub struct Removal {
    pub plugins: Vec<String>,
    pub marketplace: bool,
    pub permissions: Vec<String>,
    /// What was taken out of the files of Codex and Gemini CLI.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    pub paths: Vec<PathBuf>,
}

/// Lists what a purge would delete. A project's memory folder is the client's own, and is never among them.
pub fn purged_paths(layout: &Layout) -> Vec<PathBuf> {
    let paths = [layout.data(), layout.all_session_notes(), layout.global_memory(), layout.global_archive()];
    paths.into_iter().filter(|path| path.symlink_metadata().is_ok()).collect()
}

/// Uninstalls memcore. After an error it can be run again.
pub fn run(layout: &Layout, environment: &Environment, purge: bool) -> Result<Removal> {
    // Before anything goes, since the client edits this file too.
    permissions::read_settings(layout)?;
    files::ensure_writable(&layout.client_settings())?;
    // These need no Claude Code, which may be gone already.
    let agents = agents::disconnect_all(layout)?;
    remove_the_rest(layout, environment, purge, agents.clone()).map_err(|error| match error {
        Error::Diagnosed(Diagnosis { cause, fix }) if !agents.is_empty() => {
            Error::new(format!("removed {}, and then stopped: {cause}", agents.join(" and ")), fix)
        }
        error => error,
    })
}

fn remove_the_rest(
    layout: &Layout,
    environment: &Environment,
    purge: bool,
    agents: Vec<String>,
) -> Result<Removal> {
    let client = Client::find(environment)?;
    let installed = client.plugins()?;
    let link = Link::inspect(None, environment)?;

    let mut removal = Removal { permissions: permissions::revoke(layout)?, agents, ..Removal::default() };
    for plugin in &installed {
        client.uninstall(plugin)?;
        removal.plugins.push(plugin.id.clone());
    }
    removal.marketplace = client.remove_marketplace()?;
    removal.paths.extend(link.remove()?.then_some(link.path));

    let data_home =
        environment.path("XDG_DATA_HOME").unwrap_or_else(|| environment.expand_home("~/.local/share"));
    let roots = installed.iter().map(|plugin| plugin.root().to_owned());
    let usual = environment.path("LOCALAPPDATA").into_iter().chain([data_home]);
    for root in roots
        .chain(usual.map(|folder| files::under(&folder, "memcore/plugin")))
        .filter(|root| is_staged(root))
    {
        move_running_programs_away(&root)?;
        files::remove_folder(&root)?;
        // This fails, as it should, if the user keeps anything else there.
        let _ = root.parent().map(fs_err::remove_dir);
        removal.paths.push(root);
    }

    // The client deletes an installed plugin's binaries, but not those built for --plugin-dir.
    let inline = layout.config().join("plugins/data/memcore-inline");
    removal.paths.extend(files::remove_folder(&inline)?.then_some(inline));

    stop_workers(layout, purge)?;
    for path in if purge { purged_paths(layout) } else { Vec::new() } {
        if path.is_dir() { files::remove_folder(&path).map(drop) } else { files::remove_if_present(&path) }?;
        removal.paths.push(path);
    }
    Ok(removal)
}

/// Tells whether an installer made a folder. A checkout or an unpacked bundle is the user's, and has that script.
fn is_staged(root: &Path) -> bool {
    root.ends_with("memcore/plugin") && is_plugin(root) && !root.join("install.sh").exists()
}

/// Windows does not delete a program that is running, as this one is. It does let it move to the temporary folder.
fn move_running_programs_away(root: &Path) -> Result<()> {
    let mut programs = files::list(&root.join("bin"))?;
    programs.retain(|path| files::has_extension(path, "exe"));
    // `install.ps1` leaves there what was running during an update.
    for program in programs.iter().chain(&files::list(&root.join(".old"))?) {
        if std::fs::remove_file(program).is_err() {
            let name = format!("memcore-removed-{}-{}", std::process::id(), files::name_of(program));
            files::rename(program, &std::env::temp_dir().join(name))?;
        }
    }
    Ok(())
}

/// Deletes the workers' lock files, which makes them exit. A busy one finishes its job first, so a purge
/// must `wait`, or the worker would write again what was deleted.
fn stop_workers(layout: &Layout, wait: bool) -> Result<()> {
    for path in files::list(&layout.lock("worker").with_file_name(""))? {
        if files::name_of(&path).starts_with("worker-") {
            let lock = fs_err::File::open(&path)?.into_file();
            files::remove_if_present(&path)?;
            if wait {
                lock.lock()?;
            }
        }
    }
    Ok(())
}
