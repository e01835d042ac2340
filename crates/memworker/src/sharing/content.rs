//! What the team is told of an entry. The words that it was learnt from stay here.

use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Document, Entry, PIN, decisions, folder, topic};
use memcore::{Layout, Project, Time, redact, redact_markdown, text};

pub(super) struct Contents<'a> {
    layout: &'a Layout,
    project: &'a Project,
    index: Document,
    decisions: Vec<decisions::Logged>,
}

impl<'a> Contents<'a> {
    pub fn read(layout: &'a Layout, project: &'a Project) -> crate::Result<Self> {
        let index = Document::parse(TextFile::read_text(&project.index())?);
        Ok(Self { layout, project, index, decisions: decisions::parse(&read(&project.decisions())) })
    }

    pub fn has_entry(&self, key: &str) -> bool {
        self.index.find(key).is_some()
    }

    /// The entry under its heading, with its topic file and a decision's reasons. `None` for what is not shared.
    /// A file that has not changed `since` stays here.
    pub fn of(&self, key: &str, since: Time) -> Option<String> {
        let entry =
            self.index.find(key).filter(|entry| !decisions::is_pointer(&entry.text) && !is_lead_in(entry))?;
        let summary = Some(topic::summary(&entry.text)).filter(|summary| !summary.is_empty());
        let summary =
            redact(&topic::unlinked(summary.unwrap_or(&entry.text))).replace(PIN, "").trim().to_owned();
        let mut parts = Vec::from_iter(self.detail(entry, since)?);
        if !parts.iter().any(|part| part.contains(summary.trim_end_matches('…'))) {
            parts.insert(0, summary);
        }
        let decision = self.decisions.iter().rfind(|decision| decision.is_about(&redact(&entry.text)));
        parts.extend(decision.map(|decision| decision.reasons.clone()));
        Some(redact(&(self.setting(entry) + parts.join("\n\n").trim())))
    }

    /// The outer `None` stands for a topic file that is or may be about the user, which keeps its entry here too.
    fn detail(&self, entry: &Entry, since: Time) -> Option<Option<String>> {
        let project = self.project;
        // A link further on only refers to another topic.
        let own = topic::link(&entry.text).filter(|_| topic::summary(&entry.text).len() < entry.text.len());
        let Some(path) = own.map(|link| project.memory.join(link.file)) else { return Some(None) };
        let file = redact_markdown(&memcore::memory::read_settled(&path, None).ok()??.text);
        if topic::kind(&file)
            .is_some_and(|kind| text::words(&kind).first().is_some_and(|word| word == "user"))
        {
            return None;
        }
        let is_topic = !path.is_symlink()
            && folder::may_hold(self.layout, project, &path)
            && ![project.index(), project.decisions(), project.archive()].contains(&path);
        let is_new = files::modified(&path).is_some_and(|time| time >= since);
        Some((is_topic && is_new).then(|| topic::current(topic::body(&file)).replace("\r\n", "\n")))
    }

    /// Such as `Staging: Never: `, without which an item may say the opposite of what it means.
    fn setting(&self, entry: &Entry) -> String {
        let is_title = |heading: &str| text::words(heading).iter().any(|word| word == "memory");
        let heading =
            entry.section.as_deref().filter(|heading| entry.category().is_none() && !is_title(heading));
        let above =
            self.index.entries().iter().rev().skip_while(|other| other.span.start >= entry.span.start);
        let lead_in = above
            .take_while(|other| other.section == entry.section && !entry.marker.is_empty())
            .find(|other| other.marker.is_empty())
            .filter(|other| is_lead_in(other));
        let parts = heading.into_iter().chain(lead_in.map(|other| other.text.as_str()));
        parts
            .map(|part| format!("{}: ", redact(part).replace(PIN, "").trim_matches([':', '*', ' '])))
            .collect()
    }
}

fn is_lead_in(entry: &Entry) -> bool {
    entry.marker.is_empty() && entry.text.trim_end_matches('*').ends_with(':')
}

fn read(path: &Path) -> String {
    redact_markdown(&TextFile::read_text(path).unwrap_or_default())
}
