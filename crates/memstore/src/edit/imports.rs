//! Where a project's imported memories are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memcore::{Project, files};

use crate::{Context, Result};

/// The file names of all that is imported or was forgotten, but for those in one folder.
pub fn imported_names(
    context: &Context,
    project: &Project,
    except: Option<&Path>,
) -> Result<HashSet<String>> {
    let mut names = HashSet::new();
    for folder in import_folders(context, project) {
        let paths = files::markdown_in(&folder)?
            .into_iter()
            .filter(|path| except.is_none_or(|except| !path.starts_with(except)));
        names.extend(paths.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())));
    }
    Ok(names)
}

/// Where imports are, and where they go when they are forgotten.
pub fn import_folders(context: &Context, project: &Project) -> [PathBuf; 2] {
    [context.layout.imported(project), context.layout.forgotten(project).join("imported")]
}

/// The folder that holds the local copy of the team's memories.
pub fn service_copy(context: &Context, project: &Project) -> PathBuf {
    context.layout.imported(project).join("service")
}
