//! Writes the text that the team gets for an entry. The words that it was learnt from stay here.

use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Document, Entry, PIN, decisions, folder, read_when_stable, topic};
use memcore::{Layout, Project, Time, redact, redact_markdown, text};

pub(super) struct Contents<'a> {
    layout: &'a Layout,
    project: &'a Project,
    pub memory_file: Document,
    decisions: Vec<decisions::Logged>,
}

impl<'a> Contents<'a> {
    pub fn read(layout: &'a Layout, project: &'a Project) -> crate::Result<Self> {
        let memory_file = Document::parse(TextFile::read_text(&project.memory_file())?);
        let log = redact_markdown(&TextFile::read_text(&project.decisions()).unwrap_or_default());
        Ok(Self { layout, project, memory_file, decisions: decisions::parse(&log) })
    }

    /// Returns the entry under its heading, with its topic file and a decision's reasons, or `None` if it is not
    /// shared. A topic file that has not changed `since` is left out.
    pub fn of(&self, key: &str, since: Time) -> Option<String> {
        let entry = self
            .memory_file
            .find(key)
            .filter(|entry| !decisions::is_pointer(&entry.text) && !is_lead_in(entry))?;
        let summary = Some(topic::summary(&entry.text)).filter(|summary| !summary.is_empty());
        let summary =
            redact(&topic::unlinked(summary.unwrap_or(&entry.text))).replace(PIN, "").trim().to_owned();
        // A link further on only refers to another topic.
        let own = topic::link(&entry.text).filter(|_| topic::summary(&entry.text).len() < entry.text.len());
        let mut parts = Vec::new();
        if let Some(path) = own.map(|link| self.project.memory.join(link.file)) {
            // A topic file that is about the user, or cannot be read, keeps its entry from being shared too.
            let file = redact_markdown(&read_when_stable(&path, None).ok()??.text);
            let kind = text::words(&topic::kind(&file).unwrap_or_default());
            if kind.first().is_some_and(|word| word == "user") {
                return None;
            }
            if self.is_topic(&path) && files::modified(&path).is_some_and(|time| time >= since) {
                parts.push(topic::current(topic::body(&file)).replace("\r\n", "\n"));
            }
        }
        if !parts.iter().any(|part| part.contains(summary.trim_end_matches('…'))) {
            parts.insert(0, summary);
        }
        let decision = self.decisions.iter().rfind(|decision| decision.is_about(&redact(&entry.text)));
        parts.extend(decision.map(|decision| decision.reasons.clone()));
        Some(redact(&(self.prefix(entry) + parts.join("\n\n").trim())))
    }

    fn is_topic(&self, path: &Path) -> bool {
        let project = self.project;
        !path.is_symlink()
            && folder::may_hold(self.layout, project, path)
            && [project.memory_file(), project.decisions(), project.archive()].iter().all(|log| log != path)
    }

    /// Returns a prefix such as `Staging: Never: `, without which an item may say the opposite of what it means.
    fn prefix(&self, entry: &Entry) -> String {
        let is_title = |heading: &str| text::words(heading).iter().any(|word| word == "memory");
        let heading =
            entry.section.as_deref().filter(|heading| entry.category().is_none() && !is_title(heading));
        let above =
            self.memory_file.entries().iter().rev().filter(|other| other.span.start < entry.span.start);
        let mut list = above.take_while(|other| other.section == entry.section && !entry.marker.is_empty());
        let lead_in = list.find(|other| other.marker.is_empty()).filter(|other| is_lead_in(other));
        let label = |part| format!("{}: ", redact(part).replace(PIN, "").trim_matches([':', '*', ' ']));
        heading.into_iter().chain(lead_in.map(|other| other.text.as_str())).map(label).collect()
    }
}

fn is_lead_in(entry: &Entry) -> bool {
    entry.marker.is_empty() && entry.text.trim_end_matches('*').ends_with(':')
}
