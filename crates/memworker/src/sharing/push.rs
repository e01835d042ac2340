//! Sends each new project entry once, and withdraws those that no longer hold.

use std::collections::BTreeMap;

use memcore::memory::{Category, caseless_key, entry_key};
use memcore::{Project, Settings, Time, text};
use memservice::{ENTRY_TAG, Outgoing, Service, Stored, content_hash};
use memstore::Context;
use memstore::db::{Push, PushStage, Record, SharingStatus, State};

use super::content::Contents;
use super::identity::Identity;
use crate::Result;

#[derive(Default)]
pub(super) struct Pending {
    send: Vec<Due>,
    /// By entry key.
    withdraw: Vec<(String, Push)>,
    /// Entries from before push was switched on.
    pub older: usize,
}

struct Due {
    key: String,
    record: Record,
    content: String,
    earlier: Option<Push>,
}

/// Has every entry sent again, as for a service that has been replaced. One that has a text keeps it once.
pub(super) fn offer_again(context: &Context, project: &Project) -> Result<()> {
    for (key, push) in context.store.pushes(project)? {
        context.store.set_push(project, &key, &Push { fingerprint: String::new(), ..push })?;
    }
    Ok(())
}

impl Pending {
    /// `since` is when push was switched on. With none, what is there is still withdrawn.
    pub fn of(context: &Context, project: &Project, since: Option<Time>) -> Result<Self> {
        let records = context.store.records(&project.index())?;
        let pushes = by_whole_keys(context, project, &records)?;
        let mut pending = Self::default();
        for (key, push) in pushes.iter().filter(|(_, push)| push.may_be_there()) {
            if records.get(key).is_none_or(Record::no_longer_holds) {
                pending.withdraw.push((key.clone(), push.clone()));
            }
        }
        let Some(since) = since else { return Ok(pending) };
        let contents = Contents::read(&context.layout, project)?;
        // The file may be half saved, so only its record can say that an entry has left.
        let is_there =
            |(key, record): &(String, Record)| record.state == State::Live && contents.has_entry(key);
        for (key, record) in records.into_iter().filter(is_there) {
            let earlier = pushes.get(&key).cloned();
            // A topic file that the team has stays with them when push is switched off and on.
            let as_sent = earlier.as_ref().and_then(|push| {
                contents
                    .of(&key, Time::default())
                    .filter(|whole| text::fingerprint(whole) == push.fingerprint)
            });
            let Some(content) = as_sent.or_else(|| contents.of(&key, since)) else {
                pending.withdraw.extend(earlier.filter(Push::may_be_there).map(|push| (key, push)));
                continue;
            };
            let is_due = match &earlier {
                Some(push) if matches!(push.stage, PushStage::Sent | PushStage::Declined) => {
                    let loses_its_twin = pending.withdraw.iter().any(|(_, other)| other.hash == push.hash);
                    push.fingerprint != text::fingerprint(&content) || loses_its_twin
                }
                Some(_) => true,
                None => record.since.unwrap_or_default() >= since || rewords_a_push(&record, &pushes),
            };
            pending.older += usize::from(!is_due && earlier.is_none());
            pending.send.extend(is_due.then_some(Due { key, record, content, earlier }));
        }
        // One that failed goes last, so that it holds up no other.
        pending
            .send
            .sort_by_key(|due| (due.earlier.as_ref().is_some_and(Push::is_under_way), due.record.since));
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
        status: &mut SharingStatus,
    ) -> Result<()> {
        let store = &context.store;
        for (key, push) in self.withdraw {
            service.delete(&push.hash)?;
            store.set_push(project, &key, &Push { stage: PushStage::Withdrawn, ..push })?;
            status.withdrawn += 1;
        }
        let pushes = store.pushes(project)?.into_values();
        let withdrawn: Vec<String> =
            pushes.filter(|push| push.stage == PushStage::Withdrawn).map(|push| push.hash).collect();
        let most = settings.service.max_push_chars;
        let mut shortened = 0;
        for Due { key, record, content: whole, earlier } in self.send {
            // It may have been forgotten while the others were sent.
            if store.record(&project.index(), &key)?.is_none_or(|record| record.state != State::Live) {
                continue;
            }
            let content = text::shorten(&whole, most);
            shortened += usize::from(content != whole);
            let hash = content_hash(&content);
            let earlier = earlier.filter(Push::may_be_there);
            if let Some(outdated) = earlier.clone().filter(|push| push.hash != hash) {
                service.delete(&outdated.hash)?;
                // Under its own hash, so that the text can be restored should it return.
                store.set_push(
                    project,
                    &outdated.hash.clone(),
                    &Push { stage: PushStage::Withdrawn, ..outdated },
                )?;
            }
            let same = earlier.filter(|push| push.hash == hash);
            let restores =
                same.as_ref().map_or(withdrawn.contains(&hash), |push| push.stage == PushStage::Resending);
            let record_stage = |stage| {
                let push = Push { hash: hash.clone(), stage, fingerprint: text::fingerprint(&whole) };
                store.set_push(project, &key, &push)
            };
            record_stage(if restores { PushStage::Resending } else { PushStage::Sending })?;
            let stored = service.store(&outgoing(content, &record, identity, restores))?;
            let is_ours = match &same {
                // The earlier attempt may have failed, and the text be someone else's.
                Some(push) if stored == Stored::Duplicate && push.is_under_way() => {
                    let tagged = service.list(&[entry_tag(&record)], true, 1)?.memories;
                    tagged.iter().any(|memory| content_hash(&memory.content) == hash)
                }
                Some(_) => stored != Stored::Refused,
                None => stored == Stored::New,
            };
            record_stage(if is_ours { PushStage::Sent } else { PushStage::Declined })?;
            let was_counted = stored == Stored::Duplicate && same.is_some_and(|push| !push.is_under_way());
            status.pushed += usize::from(is_ours && !was_counted);
        }
        status.notes.extend((shortened > 0).then(|| {
            format!("service.max_push_chars = {most} shortened {}.", text::count(shortened, "entry"))
        }));
        Ok(())
    }
}

/// Version 0.1.0 noted a push under the caseless part of its entry's key.
fn by_whole_keys(
    context: &Context,
    project: &Project,
    records: &BTreeMap<String, Record>,
) -> Result<BTreeMap<String, Push>> {
    let mut pushes = context.store.pushes(project)?;
    for key in records.keys().filter(|key| !records.contains_key(caseless_key(key))) {
        if !pushes.contains_key(key)
            && let Some(push) = pushes.remove(caseless_key(key))
        {
            context.store.rename_push(project, caseless_key(key), key)?;
            pushes.insert(key.clone(), push);
        }
    }
    Ok(pushes)
}

/// An edit or a merge keeps the age of its parts.
fn rewords_a_push(record: &Record, pushes: &BTreeMap<String, Push>) -> bool {
    record.replaced.iter().any(|old| pushes.contains_key(&entry_key(old)))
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
