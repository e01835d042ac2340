//! Copies another memory folder into the project's, as one change. That folder is only read.

use std::collections::HashMap;
use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Document, Draft, Entry, Scope, decisions, topic};
use memcore::{Project, redact_markdown};

use crate::db::{Actor, Record, State, Summary, Verb};
use crate::edit::Change;
use crate::{Context, Result};

const INDEX: &str = "MEMORY.md";
const ARCHIVE: &str = "ARCHIVE.md";

/// Topic files by their name in the other folder, with the name that they had to take here.
pub(super) type Renamed = HashMap<String, String>;

/// What the project has already, or has had and lost, is not added.
pub fn merge_folder(context: &Context, project: &Project, folder: &Path) -> Result<Summary> {
    let read = |name: &str| Ok::<_, crate::Error>(redact_markdown(&TextFile::read_text(&folder.join(name))?));
    let mut change = Change::begin(context, project, Actor::User)?;
    let index = Document::parse(read(INDEX)?);

    let records = change.records(Scope::Project)?;
    let has_left = |entry: &&Entry| records.get(&entry.key).is_some_and(|record| record.state != State::Live);
    let links = index.entries().iter().filter(has_left).flat_map(|entry| topic::links(&entry.text));
    let unwanted: Vec<String> = links.map(|link| link.file).collect();

    let mut renamed = Renamed::new();
    for path in files::markdown_in(folder)? {
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
        let is_log = [INDEX, ARCHIVE, decisions::FILE_NAME].iter().any(|log| log.eq_ignore_ascii_case(&name));
        if !is_log && !unwanted.contains(&name) {
            let new_name = change.merge_topic(&name, &read(&name)?, |name| folder.join(name).exists())?;
            renamed.extend(new_name.map(|new_name| (name, new_name)));
        }
    }
    change.merge_entries(&index, &renamed)?;
    for (name, path) in [(decisions::FILE_NAME, project.decisions()), (ARCHIVE, project.archive())] {
        if merge_log(change.draft(&path)?, &relinked(&read(name)?, &renamed)) {
            change.remark(Verb::Merged, Scope::Project, name.into());
        }
    }
    change.commit()
}

impl Change<'_> {
    /// Returns the new name, if another text has the file's own or no topic file may have it.
    pub(super) fn merge_topic(
        &mut self,
        name: &str,
        text: &str,
        is_reserved: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        let memory = &self.project.memory;
        let holds_other_text = |name: &str| {
            let path = memory.join(name);
            !memcore::memory::folder::may_hold(&self.context.layout, self.project, &path)
                || self.changed_drafts().iter().any(|draft| draft.path() == path)
                || path.symlink_metadata().is_ok()
                    && !TextFile::read_text(&path).is_ok_and(|own| redact_markdown(&own) == text)
        };
        let new_name = holds_other_text(name).then(|| {
            let is_taken = |name: &str| holds_other_text(name) || is_reserved(name);
            topic::free_name(name.trim_end_matches(".md"), is_taken)
        });
        let file = new_name.as_deref().unwrap_or(name);
        let draft = self.draft(&memory.join(file))?;
        if !draft.exists() && !text.trim().is_empty() {
            draft.write_whole(text);
            self.remark(Verb::Merged, Scope::Project, file.into());
        }
        Ok(new_name)
    }

    /// What Claude has been loading must not be pushed out by what it never saw.
    pub(super) fn protect_loaded(&mut self, scope: Scope) -> Result<()> {
        let own = self.document(scope)?;
        let loaded = &own.entries()[..own.entries().len() - own.unloaded_entries().len()];
        let loaded: Vec<String> =
            loaded.iter().filter(|_| scope == Scope::Project).map(|entry| entry.key.clone()).collect();
        self.must_load.extend(loaded);
        Ok(())
    }

    fn merge_entries(&mut self, index: &Document, renamed: &Renamed) -> Result<()> {
        self.protect_loaded(Scope::Project)?;
        let index = Document::parse(relinked(index.text(), renamed));
        for entry in index.entries() {
            let records = self.records(Scope::Project)?;
            if records.contains_key(&entry.key) {
                continue;
            }
            // With no date, since it is not new.
            records.insert(entry.key.clone(), Record::found(entry, None));
            let raw = format!("{}\n", index.raw(entry).trim_end());
            self.index(Scope::Project)?.add_raw(entry.section.as_deref(), &raw);
            self.must_load.extend(entry.pinned.then(|| entry.key.clone()));
            self.note(Verb::Added, Scope::Project, &entry.key, &entry.text);
        }
        Ok(())
    }
}

pub(super) fn relinked(text: &str, renamed: &Renamed) -> String {
    let mut text = text.to_owned();
    for link in topic::links(&text).into_iter().rev() {
        let title = text[link.span.clone()].rsplit_once("](").map(|(title, _)| title.to_owned());
        if let Some((title, name)) = title.zip(renamed.get(&link.file)) {
            text.replace_range(link.span, &format!("{title}]({name})"));
        }
    }
    text
}

/// Appends each `##` section that the log lacks. Returns whether there was one.
pub(super) fn merge_log(log: &mut Draft, other: &str) -> bool {
    let other = format!("\n{}", other.replace("\r\n", "\n"));
    let mut parts = other.split("\n## ").map(str::trim);
    let opening = parts.next().unwrap_or_default();
    let known = redact_markdown(log.text()).replace("\r\n", "\n");
    // A title and its introduction are needed once, but entries above the first heading are content.
    let is_needed = known.trim().is_empty()
        || Document::parse(opening).entries().iter().any(|entry| !entry.marker.is_empty());
    let sections = parts.map(|section| format!("## {section}"));
    for passage in is_needed.then(|| opening.to_owned()).into_iter().chain(sections) {
        if !known.contains(&passage) {
            log.append(&format!("{}{passage}\n", if log.text().is_empty() { "" } else { "\n" }));
        }
    }
    log.text() != log.original_text()
}
