//! Lets a search in a read-only folder find what has changed since the index was last written.
//!
//! The index never changes a file in place. So a temporary folder of links to its files is an index too,
//! which can be brought up to date at the cost of the changes alone. It goes with the `Context`.

use std::io;
use std::path::{Path, PathBuf};

use memcore::files;

use crate::Context;

/// Where the index is for this context.
pub(super) fn index_folder(context: &Context) -> PathBuf {
    let overlay = context.index_overlay.get().map(|overlay| overlay.path().join("index"));
    overlay.unwrap_or_else(|| context.layout.search_index())
}

/// The caller holds the index lock, so that no file goes while it is linked.
pub(super) fn ensure_writable(context: &Context) -> io::Result<()> {
    if context.is_read_only() && context.index_overlay.get().is_none() {
        let overlay = tempfile::Builder::new().prefix("memcore-index-").tempdir()?;
        link_all(&context.layout.search_index(), &overlay.path().join("index"))?;
        context.index_overlay.get_or_init(|| overlay);
    }
    Ok(())
}

fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    files::create_folder(to)?;
    for path in files::list(from)?.iter().filter(|path| !files::has_extension(path, "lock")) {
        let link = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() { link_all(path, &link) } else { memcore::platform::mirror(path, &link) }?;
    }
    Ok(())
}
