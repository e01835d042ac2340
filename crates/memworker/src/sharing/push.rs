//! Sends each new project entry once, and withdraws those that no longer hold.

use memcore::memory::{Category, entry_key};
use memcore::text;
use memservice::{ENTRY_TAG, Outgoing, Service, Stored, content_hash};
use memstore::db::{Push, PushStage, Record, State};

use super::exchange::Exchange;
use super::identity::Identity;
use super::pending::{Due, Pending};
use crate::Result;

impl Exchange<'_> {
    /// Withdraws first and then sends, since an entry that has only moved to a topic file may have the same text.
    pub(super) fn push(&mut self, service: &Service, pending: Pending) -> Result<()> {
        let (store, project) = (&self.context.store, self.project);
        let withdraw = |key: &str, push: &Push| -> Result<()> {
            service.delete(&push.hash)?;
            Ok(store.set_push(project, key, &Push { stage: PushStage::Withdrawn, ..push.clone() })?)
        };
        for (key, push) in &pending.withdraw {
            withdraw(key, push)?;
            self.status.withdrawn += 1;
        }
        let pushes = store.pushes(project)?.into_values();
        let withdrawn: Vec<String> =
            pushes.filter(|push| push.stage == PushStage::Withdrawn).map(|push| push.hash).collect();
        let most = self.settings.service.max_push_chars;
        let mut shortened = 0;
        for Due { key, record, content: whole, earlier } in pending.send {
            // It may have been forgotten while the others were sent.
            if store.record(&project.memory_file(), &key)?.is_none_or(|record| record.state != State::Live) {
                continue;
            }
            let content = text::shorten(&whole, most);
            shortened += usize::from(content != whole);
            let hash = content_hash(&content);
            let mut earlier = earlier.filter(Push::may_be_there);
            if let Some(outdated) = earlier.take_if(|push| push.hash != hash) {
                // It is noted under its own hash, so that the text can be restored should it return.
                withdraw(&outdated.hash, &outdated)?;
            }
            let restores =
                earlier.as_ref().map_or(withdrawn.contains(&hash), |push| push.stage == PushStage::Resending);
            let record_stage = |stage| {
                let push = Push { hash: hash.clone(), stage, fingerprint: text::fingerprint(&whole) };
                store.set_push(project, &key, &push)
            };
            record_stage(if restores { PushStage::Resending } else { PushStage::Sending })?;
            let is_ours =
                match (service.store(&outgoing(content, &record, &self.identity, restores))?, earlier) {
                    (Stored::New, _) => true,
                    (Stored::Refused, _) | (Stored::Duplicate, None) => false,
                    // The earlier attempt may have failed, and the text be someone else's.
                    (Stored::Duplicate, Some(push)) if push.is_under_way() => {
                        let tagged = service.list(&[entry_tag(&record)], true, 1)?.memories;
                        tagged.iter().any(|memory| content_hash(&memory.content) == hash)
                    }
                    // It was counted when it first arrived.
                    (Stored::Duplicate, Some(_)) => {
                        record_stage(PushStage::Sent)?;
                        continue;
                    }
                };
            record_stage(if is_ours { PushStage::Sent } else { PushStage::Declined })?;
            self.status.pushed += usize::from(is_ours);
        }
        if shortened > 0 {
            let count = text::count(shortened, "entry");
            self.status.notes.push(format!("service.max_push_chars = {most} shortened {count}."));
        }
        Ok(())
    }
}

fn entry_tag(record: &Record) -> String {
    format!("{ENTRY_TAG}{}", entry_key(&record.text))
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
    let topics = record.tags.iter().map(|tag| format!("topic:{tag}"));
    let own = topics.chain([entry_tag(record)]);
    let tags =
        identity.tags().into_iter().chain(["memcore"].into_iter().chain(tag).map(str::to_owned)).chain(own);
    Outgoing { content, tags: tags.collect(), memory_type, restores }
}
