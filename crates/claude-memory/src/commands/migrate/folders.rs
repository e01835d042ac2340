//! Finds memory that cc-simple-memory wrote where the client never looks.
//!
//! It turned only `/` and `.` into dashes, where the client does so with all but letters and digits.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memagents::claude_code::legacy::Tool;
use memcore::{Project, Settings, encode_path, files, text};

use super::plan::Plan;
use super::step::Step;
use crate::app::App;

pub fn plan(plan: &mut Plan, app: &App, project: &Project) {
    let folders = files::list(&app.layout.projects()).unwrap_or_default();
    for (name, from) in
        folders.iter().filter_map(|folder| Some((folder.file_name()?.to_str()?, folder.join("memory"))))
    {
        let own = [&project.directory, project.checkout(), &project.root]
            .into_iter()
            .find(|directory| old_name(directory) == name && encode_path(directory) != name);
        let is_misnamed = own.is_some()
            || name.starts_with('-')
                && name.contains(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
        if !is_misnamed {
            continue;
        }
        match receipt(app, &from) {
            Ok(Some(receipt)) if !receipt.exists() => {
                let directory = own.map(Path::to_owned).or_else(|| find_directory(Path::new("/"), name));
                plan_folder(plan, app, from, directory);
            }
            Ok(_) => {}
            Err(error) => plan.problems.push(error.to_string()),
        }
    }
}

fn plan_folder(plan: &mut Plan, app: &App, from: PathBuf, directory: Option<PathBuf>) {
    let (layout, environment) = (&app.layout, &app.environment);
    plan.tools.insert(Tool::SimpleMemory);
    let mut leave = |reason: &str| plan.notes.push(format!("{} is not merged: {reason}.", from.display()));
    match directory.map(|directory| Project::resolve(&directory, layout, environment)) {
        None => leave("its project's folder is not on this machine"),
        Some(project)
            if Settings::read(layout, Some(&project), environment).excludes(&project, environment) =>
        {
            leave("its project is excluded under [privacy]");
        }
        // The user has linked one folder to the other, or named it in the client's settings.
        Some(project) if project.memory.canonicalize().ok() == from.canonicalize().ok() => {}
        Some(project) => plan.steps.push(Step::MergeMemory { from, project }),
    }
}

pub fn merge(app: &App, from: &Path, project: &Project) -> Result<()> {
    let receipt = receipt(app, from)?;
    memapi::Memory::new(app.layout.clone(), app.environment.clone(), project.clone()).merge_folder(from)?;
    Ok(receipt.map_or(Ok(()), |path| files::replace_cache(&path, b"")).map_err(memcore::Error::from)?)
}

/// The file whose presence says that the folder was merged as it now is. `None` if it holds no memory.
fn receipt(app: &App, from: &Path) -> memcore::Result<Option<PathBuf>> {
    let mut content = Vec::new();
    for path in files::markdown_in(from)? {
        content.extend(path.as_os_str().as_encoded_bytes());
        content.extend(fs_err::read(path)?);
    }
    Ok((!content.is_empty())
        .then(|| app.layout.data().join("migration/merged").join(text::fingerprint(&content))))
}

fn old_name(directory: &Path) -> String {
    directory.to_string_lossy().replace(['/', '.'], "-")
}

/// The name does not say which dashes were slashes, so this walks down through the folders that fit.
fn find_directory(parent: &Path, name: &str) -> Option<PathBuf> {
    files::list(parent).ok()?.into_iter().find_map(|path| match name.strip_prefix(&old_name(&path))? {
        "" => path.is_dir().then_some(path),
        rest => rest.starts_with('-').then(|| find_directory(&path, name))?,
    })
}
