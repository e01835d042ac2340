//! Sends each new project entry once, and withdraws those that no longer hold.

use std::collections::BTreeMap;

use memcore::files::TextFile;
use memcore::memory::{Category, PIN, decisions, topic};
use memcore::{Project, Settings, Time, redact, text};
use serde::{Deserialize, Serialize};

use super::Status;
use super::identity::Identity;
use super::service::{Outgoing, Service, Stored, content_hash};
use crate::edit::{Record, State};
use crate::{Context, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Push {
    pub hash: String,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    /// It may have arrived.
    Sending,
    /// The same, for one that we had withdrawn.
    Resending,
    Sent,
    /// The service had it from someone else, or has deleted it. It is not ours to withdraw.
    Declined,
    Withdrawn,
}

/// By entry key.
#[derive(Default)]
pub(super) struct Pending {
    send: Vec<(String, Record, Option<Push>)>,
    withdraw: Vec<(String, Push)>,
}

impl Pending {
    /// `since` is when push was switched on. With none, what is there is still withdrawn.
    pub fn of(context: &Context, project: &Project, since: Option<Time>) -> Result<Self> {
        let (records, pushes) = (context.store.records(&project.index())?, context.store.pushes(project)?);
        let mut pending = Self::default();
        for (key, push) in
            pushes.iter().filter(|(_, push)| !matches!(push.stage, Stage::Declined | Stage::Withdrawn))
        {
            if records.get(key).is_none_or(Record::no_longer_holds) {
                pending.withdraw.push((key.clone(), push.clone()));
            }
        }
        let Some(since) = since else { return Ok(pending) };
        for (key, record) in records
            .iter()
            .filter(|(_, record)| record.state == State::Live && !decisions::is_pointer(&record.text))
        {
            let is_due = match pushes.get(key) {
                Some(push) => !matches!(push.stage, Stage::Sent | Stage::Declined),
                None => record.since.unwrap_or_default() >= since || rewords_a_push(record, &pushes),
            };
            pending.send.extend(is_due.then(|| (key.clone(), record.clone(), pushes.get(key).cloned())));
        }
        pending.send.sort_by_key(|(_, record, _)| record.since);
        Ok(pending)
    }

    pub fn count(&self) -> usize {
        self.send.len() + self.withdraw.len()
    }

    /// Withdrawals go first, since an entry that has only moved to a topic file may have the same text.
    pub fn carry_out(
        self,
        context: &Context,
        project: &Project,
        service: &mut dyn Service,
        identity: &Identity,
        settings: &Settings,
        status: &mut Status,
    ) -> Result<()> {
        let store = &context.store;
        for (key, push) in self.withdraw {
            service.delete(&push.hash)?;
            store.set_push(project, &key, &Push { stage: Stage::Withdrawn, ..push })?;
            status.withdrawn += 1;
        }
        let withdrawn: Vec<String> = store
            .pushes(project)?
            .into_values()
            .filter(|push| push.stage == Stage::Withdrawn)
            .map(|push| push.hash)
            .collect();
        let (most, mut shortened) = (settings.service.max_push_chars, 0);
        for (key, record, earlier) in self.send {
            let whole = content(project, &record);
            let content = text::shorten(&whole, most);
            shortened += usize::from(content != whole);
            let (hash, stage) = (content_hash(&content), earlier.as_ref().map(|push| push.stage));
            let was_on_its_way = matches!(stage, Some(Stage::Sending | Stage::Resending));
            if let Some(outdated) = earlier.filter(|push| was_on_its_way && push.hash != hash) {
                service.delete(&outdated.hash)?;
            }
            let restores = withdrawn.contains(&hash) || stage == Some(Stage::Resending);
            let record_stage = |stage| store.set_push(project, &key, &Push { hash: hash.clone(), stage });
            record_stage(if restores { Stage::Resending } else { Stage::Sending })?;
            let stored = service.store(&outgoing(content, &record, identity, restores))?;
            let is_ours = stored == Stored::New || stored == Stored::Duplicate && was_on_its_way;
            record_stage(if is_ours { Stage::Sent } else { Stage::Declined })?;
            status.pushed += usize::from(is_ours);
        }
        status.notes.extend((shortened > 0).then(|| {
            format!("service.max_push_chars = {most} shortened {}.", text::count(shortened, "entry"))
        }));
        Ok(())
    }
}

/// An edit or a merge keeps the age of its parts.
fn rewords_a_push(record: &Record, pushes: &BTreeMap<String, Push>) -> bool {
    record.replaced.iter().any(|old| pushes.contains_key(&memcore::memory::entry_key(old)))
}

/// The entry with its topic files and a decision's reasons. The words that it was learnt from stay here.
fn content(project: &Project, record: &Record) -> String {
    let read = |path: std::path::PathBuf| TextFile::read_text(&path).unwrap_or_default();
    let summary =
        Some(topic::summary(&record.text)).filter(|summary| !summary.is_empty()).unwrap_or(&record.text);
    let summary = topic::unlinked(summary).replace(PIN, "").trim().to_owned();
    let paths = topic::links(&record.text).into_iter().map(|link| project.memory.join(link.file));
    let topics = paths.filter(|path| {
        !path.is_symlink() && ![project.index(), project.decisions(), project.archive()].contains(path)
    });
    let mut parts: Vec<String> =
        topics.map(|path| topic::current(topic::body(&read(path))).to_owned()).collect();
    if !parts.iter().any(|part| part.contains(summary.trim_end_matches('…'))) {
        parts.insert(0, summary);
    }
    let logged = decisions::parse(&read(project.decisions()));
    parts.extend(
        logged.into_iter().rfind(|decision| decision.is_about(&record.text)).map(|decision| decision.reasons),
    );
    redact(parts.join("\n\n").trim())
}

fn outgoing(content: String, record: &Record, identity: &Identity, restores: bool) -> Outgoing {
    // The nearest types that the service knows, and the tags by which its own hooks look for lasting memories.
    let (memory_type, tag) = match record.section.as_deref().and_then(Category::of_section) {
        Some(Category::Decision) => ("decision", Some("key-decisions")),
        Some(Category::Architecture) => ("architecture", Some("architecture")),
        Some(Category::Feedback) => ("insight", None),
        Some(Category::Fact | Category::Solution) => ("reference", None),
        Some(Category::Project) | None => ("note", None),
    };
    // A tag from a model must not put the entry into another project.
    let own = record.tags.iter().map(|tag| format!("topic:{tag}"));
    let tags =
        identity.tags().into_iter().chain(["memcore"].into_iter().chain(tag).map(str::to_owned)).chain(own);
    Outgoing { content, tags: tags.collect(), memory_type, restores }
}
