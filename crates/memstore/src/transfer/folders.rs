//! Reads the sources that are plain files: another memory folder, and a user's Markdown notes.

use std::path::{Path, PathBuf};

use memcore::extra_notes::ExtraNote;
use memcore::files::{self, TextFile};
use memcore::memory::{Document, decisions};
use memcore::{redact_markdown, text};

use crate::merge::{ImportedEntry, ImportedFile, Incoming, MergeMode};
use crate::{Error, Result};

/// The most memories that one import takes.
pub const MAX_MEMORIES: usize = 20_000;
const MAX_FOLDER_MB: usize = 32;
const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "target", "vendor"];
const MEMORY_FILE: &str = "MEMORY.md";
const LOGS: [&str; 2] = [decisions::FILE_NAME, "ARCHIVE.md"];

/// Reads a memory folder's entries, topic files and logs.
pub fn memory_folder(folder: &Path) -> Result<Incoming> {
    let read = |name: &str| -> Result<ImportedFile> {
        Ok(ImportedFile::new(name.to_owned(), redact_markdown(&TextFile::read_text(&folder.join(name))?)))
    };
    let document = Document::parse(read(MEMORY_FILE)?.text);
    let paths = files::markdown_in(folder)?;
    let names = paths.iter().map(|path| files::slashed(path.strip_prefix(folder).unwrap_or(path)));
    let topics =
        names.filter(|name| !LOGS.iter().chain([&MEMORY_FILE]).any(|own| own.eq_ignore_ascii_case(name)));
    Ok(Incoming {
        mode: MergeMode::AddOnly,
        entries: document.entries().iter().map(|entry| ImportedEntry::found(&document, entry)).collect(),
        files: topics.map(|name| read(&name)).collect::<Result<_>>()?,
        logs: LOGS.into_iter().map(read).collect::<Result<_>>()?,
        ..Incoming::default()
    })
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Reads a Markdown file, or all those in a folder. Each becomes an imported memory, named after its path.
pub fn markdown_memories(path: &Path) -> Result<Vec<ImportedFile>> {
    let root = files::real_path(path)?;
    let sources = if root.is_dir() { find_markdown(&root)? } else { vec![root] };
    let (mut memories, mut bytes) = (Vec::new(), 0);
    for source in &sources {
        let file = TextFile::read_text(source)?;
        bytes += file.len();
        if memories.len() == MAX_MEMORIES || bytes > MAX_FOLDER_MB << 20 {
            let cause = format!(
                "it has more than the limit of {MAX_MEMORIES} files or {MAX_FOLDER_MB} MB, so take its folders one by one"
            );
            return Err(Error::BadImport(path.into(), cause));
        }
        let parsed = ExtraNote::parse(&file, files::modified(source));
        if parsed.text.contains(char::is_alphanumeric) {
            let origin = format!("imported {}", source.file_name().unwrap_or_default().display());
            let name = format!("markdown/{}.md", text::fingerprint(source.as_os_str().as_encoded_bytes()));
            memories.push(ImportedFile::new(name, ExtraNote { origin, ..parsed }.to_file()));
        }
    }
    if memories.is_empty() {
        return Err(Error::BadImport(path.into(), "there is no Markdown with any text".into()));
    }
    Ok(memories)
}

/// Lists the Markdown files under a folder, without entering hidden, built or linked folders.
fn find_markdown(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in files::list(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name) || path.is_symlink() {
            continue;
        }
        if path.is_dir() {
            found.extend(find_markdown(&path)?);
        } else if is_markdown(&path) {
            found.push(path);
        }
    }
    Ok(found)
}
