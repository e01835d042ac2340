//! Finds the sessions that edited a file, given its path as a person would type it.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use memcore::{Project, SessionId, files};

use super::activity::Checkouts;
use crate::{Context, Result};

struct Edit {
    session: SessionId,
    is_in_project: bool,
    /// The path as Claude gave it.
    path: PathBuf,
    /// The path from the root of its checkout.
    name: PathBuf,
}

/// Returns the sessions that edited this file, or a file in this folder, each with the names of those files.
/// `own` is the project and then its clones.
pub fn editors_of(
    context: &Context,
    own: &[Project],
    all_projects: bool,
    typed: &str,
) -> Result<HashMap<SessionId, Vec<PathBuf>>> {
    let Some(project) = own.first() else { return Ok(HashMap::new()) };
    let scopes = if all_projects { vec![None] } else { own.iter().map(Some).collect() };
    let ids = scopes.into_iter().map(|scope| context.store.session_ids(scope)).collect::<Result<Vec<_>>>()?;
    let mut edits = Vec::new();
    for id in ids.concat() {
        let paths = context.store.edited_paths(&id)?;
        if !paths.is_empty()
            && let Some(session) = context.store.session(&id)?
        {
            let (checkouts, is_in_project) =
                (Checkouts::of(&session.project), own.iter().any(|own| own.root == session.project.root));
            let edit = |path: PathBuf| Edit {
                session: id.clone(),
                is_in_project,
                name: checkouts.relative(&path),
                path,
            };
            edits.extend(paths.into_iter().map(edit));
        }
    }
    let mut editors: HashMap<_, Vec<_>> = HashMap::new();
    for edit in meant(&edits, &context.environment.expand_home(typed), project, all_projects) {
        editors.entry(edit.session.clone()).or_default().push(edit.name.clone());
    }
    Ok(editors)
}

/// Reads the path from the current folder, else from the root, else from any folder. The first reading that
/// fits an edit counts. So does one that names an existing file with its folder: that file was never edited.
fn meant<'a>(edits: &'a [Edit], typed: &Path, project: &Project, all_projects: bool) -> Vec<&'a Edit> {
    let those = |fits: &dyn Fn(&Edit) -> bool| Vec::from_iter(edits.iter().filter(|edit| fits(edit)));
    let is_plain = typed.components().all(|part| matches!(part, Component::Normal(_)));
    let exists_in = |folder: &Path| typed.components().count() > 1 && folder.join(typed).exists();

    if !(is_plain && all_projects) {
        let path = files::without_dots(&project.directory.join(typed));
        let name = Checkouts::of(project).relative(&without_links(&path));
        let is_named = |edit: &Edit| edit.name.starts_with(&name) && edit.name.has_root() == name.has_root();
        let from_here = those(&|edit| edit.path.starts_with(&path) || edit.is_in_project && is_named(edit));
        if !from_here.is_empty() || !is_plain || exists_in(&project.directory) {
            return from_here;
        }
    }
    let from_root = those(&|edit| edit.name.starts_with(typed));
    if !from_root.is_empty() || !all_projects && exists_in(project.checkout()) {
        return from_root;
    }
    those(&|edit| edit.name.ancestors().any(|path| path.ends_with(typed)))
}

/// Resolves the links in as much of a path as exists, since the checkouts are real paths.
fn without_links(path: &Path) -> PathBuf {
    let real = |part: &Path| Some(files::real_path(part).ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors().find_map(real).unwrap_or(path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDITED: [&str; 5] =
        ["README.md", "docs/README.md", "src/cart.rs", "web/src/cart.rs", "web/app/mycart.rs"];

    /// Returns the edited files that are meant when `typed` is given in `folder`. Only `app/mycart.rs` is on disk.
    fn meant_by(folder: &str, typed: &str) -> String {
        let scratch = tempfile::tempdir().unwrap();
        let root = files::real_path(scratch.path()).unwrap();
        testkit::write(root.join(".git/HEAD"), "");
        testkit::write(root.join("app/mycart.rs"), "");
        let project = Project {
            root: root.clone(),
            directory: root.join(folder),
            memory: root.clone(),
            is_namesake: false,
        };
        let session: SessionId = "00000001-0000-4000-8000-000000000000".parse().unwrap();
        let edit = |name| Edit {
            session: session.clone(),
            is_in_project: true,
            path: root.join(name),
            name: PathBuf::from(name),
        };
        let edits = Vec::from_iter(EDITED.into_iter().chain(["/etc/hosts"]).map(edit));
        let found = meant(&edits, Path::new(&typed.replace("ROOT", root.to_str().unwrap())), &project, false);
        Vec::from_iter(found.iter().map(|edit| edit.name.to_str().unwrap())).join(" ")
    }

    #[test]
    fn a_path_counts_from_the_current_folder_then_from_the_root_then_from_any_folder() {
        for (folder, typed, wanted) in [
            ("", "src/cart.rs", "src/cart.rs"),
            ("web", "src/cart.rs", "web/src/cart.rs"),
            ("docs", "src/cart.rs", "src/cart.rs"),
            ("", "README.md", "README.md"),
            ("docs", "README.md", "docs/README.md"),
            ("", "cart.rs", "src/cart.rs web/src/cart.rs"),
            ("", "art.rs", ""),
            ("", "app/mycart.rs", ""),
        ] {
            assert_eq!(meant_by(folder, typed), wanted, "{typed} in {folder}");
        }
    }

    #[test]
    fn a_whole_path_or_one_with_dots_names_one_place() {
        for (folder, typed, wanted) in [
            ("web", "ROOT/src/cart.rs", "src/cart.rs"),
            ("web", "../README.md", "README.md"),
            ("", "./src/cart.rs", "src/cart.rs"),
            ("", "./cart.rs", ""),
            ("", "/etc/hosts", "/etc/hosts"),
            ("", "/src/cart.rs", ""),
        ] {
            assert_eq!(meant_by(folder, typed), wanted, "{typed} in {folder}");
        }
    }

    #[test]
    fn a_folder_stands_for_all_that_is_in_it() {
        assert_eq!(meant_by("", "web/"), "web/src/cart.rs web/app/mycart.rs");
        assert_eq!(meant_by("docs", "."), "docs/README.md");
        assert_eq!(meant_by("", "."), EDITED.join(" "));
    }
}
