//! Lists the entries of both memory files, for a reader that does not load those files.

use memcore::files::TextFile;
use memcore::memory::{Category, Document, Entry, Scope};
use memcore::{Layout, Project, markdown_without_private};

/// Returns the pins, then the user's feedback, the other global entries and the rest, and how many are pins or feedback.
pub(crate) fn by_weight(layout: &Layout, project: &Project) -> memcore::Result<(Vec<Entry>, usize)> {
    let (mut pins, mut feedback, mut global, mut rest) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for scope in Scope::ALL {
        let text = TextFile::read_text(&scope.memory_file(layout, project))?;
        let document = Document::parse(markdown_without_private(&text).into_owned());
        // The newest entry is at the end of its section.
        for entry in document.entries().iter().rev() {
            let list = match entry.category() {
                _ if entry.pinned => &mut pins,
                Some(Category::Feedback) => &mut feedback,
                _ if scope == Scope::Global => &mut global,
                _ => &mut rest,
            };
            list.push(entry.clone());
        }
    }
    pins.append(&mut feedback);
    let standing = pins.len();
    pins.append(&mut global);
    pins.append(&mut rest);
    Ok((pins, standing))
}
