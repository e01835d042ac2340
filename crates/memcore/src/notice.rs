//! Stores the worker's messages for the user, which are shown once at the next session start.

use std::io;

use crate::{Layout, Project, files, redact, text};

const MAX_CHARS: usize = 600;
const MAX_AT_ONCE: usize = 5;

/// A notice's subject. A newer notice on the same subject replaces the older one.
pub struct Subject<'a> {
    name: &'a str,
    project: Option<&'a Project>,
}

impl<'a> Subject<'a> {
    /// Makes a subject whose notice is shown in whichever project starts next.
    pub const fn general(name: &'a str) -> Self {
        Self { name, project: None }
    }

    pub const fn of_project(name: &'a str, project: &'a Project) -> Self {
        Self { name, project: Some(project) }
    }

    pub fn post(&self, layout: &Layout, message: &str) -> io::Result<()> {
        let message = text::short_line(&redact(message), MAX_CHARS);
        files::replace_cache(&self.path(layout), message.as_bytes())
    }

    pub fn withdraw(&self, layout: &Layout) -> io::Result<()> {
        files::remove_if_present(&self.path(layout))
    }

    pub fn is_unread(&self, layout: &Layout) -> bool {
        self.path(layout).exists()
    }

    fn path(&self, layout: &Layout) -> std::path::PathBuf {
        folder(layout, self.project).join(self.name).with_extension("txt")
    }
}

/// Removes and returns the notices that are due in this project.
pub fn take(layout: &Layout, project: &Project) -> Vec<String> {
    let paths = [None, Some(project)].into_iter().flat_map(|scope| files::list(&folder(layout, scope)));
    let claim = |path| {
        let message = fs_err::read_to_string(&path).ok()?;
        // Of two sessions that start together, only the one that removes a notice shows it.
        fs_err::remove_file(&path).ok().map(|()| text::shorten(&message, MAX_CHARS))
    };
    let notices = paths.flatten().filter(|path| files::has_extension(path, "txt"));
    notices.filter_map(claim).take(MAX_AT_ONCE).collect()
}

fn folder(layout: &Layout, project: Option<&Project>) -> std::path::PathBuf {
    layout.notices().join(project.map_or("general".to_owned(), Project::key))
}
