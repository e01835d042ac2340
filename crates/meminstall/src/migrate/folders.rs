//! Finds memory that cc-simple-memory wrote where the client never looks.
//!
//! It turned only `/` and `.` into dashes, where the client does so with all but letters and digits.

use std::path::{Path, PathBuf};

use memagents::claude_code::legacy::Tool;
use memapi::Memory;
use memcore::{Layout, Project, Settings, encode_path, files, text};

use super::plan::{Plan, Step};
use crate::Result;
use crate::link::is_same_file;

pub fn plan(plan: &mut Plan, memory @ Memory { layout, project, .. }: &Memory) {
    for folder in files::list(&layout.projects()).unwrap_or_default() {
        let (name, from) = (files::name_of(&folder), folder.join("memory"));
        let own = [&project.directory, project.checkout(), &project.root]
            .into_iter()
            .find(|directory| old_name(directory) == name && encode_path(directory) != name);
        let is_odd = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
        let is_misnamed = own.is_some() || name.starts_with('-') && name.contains(is_odd);
        match is_misnamed.then(|| receipt(layout, &from)) {
            Some(Ok(Some(receipt))) if !receipt.exists() => {
                let directory = own.map(Path::to_owned).or_else(|| find_directory(Path::new("/"), name));
                plan_folder(plan, memory, from, directory);
            }
            Some(Err(error)) => plan.problems.push(error.to_string()),
            _ => {}
        }
    }
}

fn plan_folder(plan: &mut Plan, memory: &Memory, from: PathBuf, directory: Option<PathBuf>) {
    let Memory { layout, environment, .. } = memory;
    plan.tools.insert(Tool::SimpleMemory);
    let mut skip = |reason: &str| plan.note(format!("{} is not merged: {reason}.", from.display()));
    let Some(directory) = directory else { return skip("its project's folder is not on this machine") };
    let project = Project::resolve(&directory, layout, environment);
    if Settings::read(layout, Some(&project), environment).excludes(&project, environment) {
        skip("its project is excluded under [privacy]");
    } else if !is_same_file(&project.memory, &from) {
        // They are the same if the user has linked one to the other, or named it in the client's settings.
        plan.steps.push(Step::MergeMemory { from, project });
    }
}

pub fn merge(
    own @ Memory { layout, environment, .. }: &Memory,
    from: &Path,
    project: &Project,
) -> Result<()> {
    // Opening it makes the command's project take its key, before the merge can give that to a namesake.
    own.context()?;
    let receipt = receipt(layout, from)?;
    Memory::new(layout.clone(), environment.clone(), project.clone()).merge_folder(from)?;
    Ok(receipt.map_or(Ok(()), |path| files::replace_cache(&path, b""))?)
}

/// Names the file that exists once the folder has been merged as it now is. `None` if it holds no memory.
fn receipt(layout: &Layout, from: &Path) -> Result<Option<PathBuf>> {
    let mut content = Vec::new();
    for path in files::markdown_in(from)? {
        content.extend(path.as_os_str().as_encoded_bytes());
        content.extend(fs_err::read(path)?);
    }
    Ok((!content.is_empty()).then(|| layout.data().join("migration/merged").join(text::fingerprint(content))))
}

fn old_name(directory: &Path) -> String {
    directory.to_string_lossy().replace(['/', '.'], "-")
}

/// Finds the folder that had this name. Any dash may have been a slash, so it walks down all that fit.
fn find_directory(parent: &Path, name: &str) -> Option<PathBuf> {
    files::list(parent).ok()?.into_iter().find_map(|path| match name.strip_prefix(&old_name(&path))? {
        "" => path.is_dir().then_some(path),
        rest => rest.starts_with('-').then(|| find_directory(&path, name))?,
    })
}
