//! Works out which entries are due to be sent or withdrawn.

use memcore::memory::{caseless_key, entry_key};
use memcore::{Project, Time, text};
use memstore::Context;
use memstore::db::{Push, PushStage, Record, State};

use super::content::Contents;
use crate::Result;

#[derive(Default)]
pub(super) struct Pending {
    pub send: Vec<Due>,
    /// Each push comes with its entry's key.
    pub withdraw: Vec<(String, Push)>,
    /// Counts the entries from before push was switched on.
    pub older: usize,
}

pub(super) struct Due {
    pub key: String,
    pub record: Record,
    pub content: String,
    pub earlier: Option<Push>,
}

impl Pending {
    /// Finds what is due. Without `may_send`, or while push is off, that is only the withdrawals.
    pub fn of(context: &Context, project: &Project, may_send: bool) -> Result<Self> {
        let records = context.store.records(&project.memory_file())?;
        let mut pushes = context.store.pushes(project)?;
        // Version 0.1.0 noted a push under the caseless part of its entry's key.
        for key in records.keys().filter(|key| !records.contains_key(caseless_key(key))) {
            if !pushes.contains_key(key)
                && let Some(push) = pushes.remove(caseless_key(key))
            {
                context.store.rename_push(project, caseless_key(key), key)?;
                pushes.insert(key.clone(), push);
            }
        }

        let mut pending = Self::default();
        for (key, push) in pushes.iter().filter(|(_, push)| push.may_be_there()) {
            if records.get(key).is_none_or(Record::no_longer_holds) {
                pending.withdraw.push((key.clone(), push.clone()));
            }
        }
        let since = context.store.shared_project(project)?.and_then(|shared| shared.push_since);
        let Some(since) = since.filter(|_| may_send) else { return Ok(pending) };
        let contents = Contents::read(&context.layout, project)?;
        // The file may be half saved, so only its record can say that an entry has left.
        let live = records.into_iter().filter(|(_, record)| record.state == State::Live);
        for (key, record) in live.filter(|(key, _)| contents.memory_file.find(key).is_some()) {
            let earlier = pushes.get(&key).cloned();
            // A topic file that the team has stays with them when push is switched off and on.
            let as_sent = earlier.as_ref().and_then(|push| {
                contents.of(&key, Time::default()).filter(|all| text::fingerprint(all) == push.fingerprint)
            });
            let Some(content) = as_sent.or_else(|| contents.of(&key, since)) else {
                pending.withdraw.extend(earlier.filter(Push::may_be_there).map(|push| (key, push)));
                continue;
            };
            let is_due = match &earlier {
                Some(push) if matches!(push.stage, PushStage::Sent | PushStage::Declined) => {
                    let shares_withdrawn_hash =
                        pending.withdraw.iter().any(|(_, other)| other.hash == push.hash);
                    push.fingerprint != text::fingerprint(&content) || shares_withdrawn_hash
                }
                Some(_) => true,
                // An edit or a merge keeps the age of its parts, so it is sent if one of them was.
                None => {
                    record.since.unwrap_or_default() >= since
                        || record.replaced.iter().any(|old| pushes.contains_key(&entry_key(old)))
                }
            };
            pending.older += usize::from(!is_due && earlier.is_none());
            pending.send.extend(is_due.then_some(Due { key, record, content, earlier }));
        }
        // One that failed goes last, so that it holds up no other.
        let has_failed = |due: &Due| due.earlier.as_ref().is_some_and(Push::is_under_way);
        pending.send.sort_by_key(|due| (has_failed(due), due.record.since));
        Ok(pending)
    }

    pub fn count(&self) -> usize {
        self.send.len() + self.withdraw.len()
    }
}
