//! Takes back what the client, `install.sh` and `setup` added for us.

use std::path::{Path, PathBuf};

use memcore::{Environment, Layout, files};
use serde::Serialize;

use crate::permissions::{self, ClientSettings};
use crate::{ClientCommand, Link, Result, is_plugin};

#[derive(Debug, Default, Serialize)]
pub struct Removal {
    pub plugins: Vec<String>,
    pub marketplace: bool,
    pub permissions: Vec<String>,
    pub paths: Vec<PathBuf>,
}

/// What a purge would delete. A project's memory folder is the client's own, and is never among them.
pub fn purged_paths(layout: &Layout) -> Vec<PathBuf> {
    let paths = [layout.data(), layout.all_session_notes(), layout.global_memory(), layout.global_archive()];
    paths.into_iter().filter(|path| path.symlink_metadata().is_ok()).collect()
}

/// After an error it can be run again.
pub fn uninstall(layout: &Layout, environment: &Environment, purge: bool) -> Result<Removal> {
    // Before anything goes, since the client edits this file too.
    ClientSettings::read(layout)?;
    files::ensure_writable(&layout.client_settings())?;
    let client = ClientCommand::find(environment)?;
    let installed = client.installed()?;
    let link = Link::inspect(None, environment)?;

    let mut removal = Removal { permissions: permissions::revoke(layout)?, ..Removal::default() };
    for plugin in &installed {
        client.uninstall(plugin)?;
        removal.plugins.push(plugin.id.clone());
    }
    removal.marketplace = client.remove_marketplace()?;
    removal.paths.extend(link.remove()?.then_some(link.path));

    let data_home =
        environment.path("XDG_DATA_HOME").unwrap_or_else(|| environment.expand_home("~/.local/share"));
    let roots = installed.iter().map(|plugin| plugin.root().to_owned());
    for root in roots.chain([data_home.join("memcore/plugin")]).filter(|root| is_staged(root)) {
        fs_err::remove_dir_all(&root)?;
        // This fails, as it should, if the user keeps anything else there.
        let _ = root.parent().map(fs_err::remove_dir);
        removal.paths.push(root);
    }

    // The client deletes an installed plugin's binaries, but not those built for --plugin-dir.
    let inline = layout.config().join("plugins/data/memcore-inline");
    removal.paths.extend(files::if_present(fs_err::remove_dir_all(&inline))?.map(|()| inline));

    dismiss_workers(layout, purge)?;
    for path in if purge { purged_paths(layout) } else { Vec::new() } {
        if path.is_dir() { fs_err::remove_dir_all(&path) } else { fs_err::remove_file(&path) }?;
        removal.paths.push(path);
    }
    Ok(removal)
}

/// Whether `install.sh` made it. A checkout or an unpacked bundle is the user's, and has that script.
fn is_staged(root: &Path) -> bool {
    root.ends_with("memcore/plugin") && is_plugin(root) && !root.join("install.sh").exists()
}

/// A waiting worker leaves when its lock file is gone. One that is at work finishes first, and would
/// write again what a purge had deleted.
fn dismiss_workers(layout: &Layout, wait: bool) -> Result<()> {
    let any_lock = layout.lock("worker");
    let Some(folder) = any_lock.parent() else { return Ok(()) };
    for path in files::list(folder)? {
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"worker-")) {
            let lock = fs_err::File::open(&path)?.into_file();
            files::remove_if_present(&path)?;
            if wait {
                lock.lock()?;
            }
        }
    }
    Ok(())
}
