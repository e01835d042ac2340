//! Makes the local copy match what the service has for the project.

use std::collections::{BTreeMap, HashSet};
use std::slice::from_ref;

use itertools::Itertools;
use membrief::state::GitContext;
use memcore::memory::{entry_key, topic};
use memcore::{files, text};
use memservice::{ENTRY_TAG, Page, Service, SharedMemory, content_hash};
use memstore::LockKind;
use memstore::caches::{self, Changed};
use memstore::merge::{imported_names, service_copy};

use super::exchange::Exchange;
use crate::Result;

const ORIGIN: &str = "team service";
/// The service's own hooks ask for memories with these tags, whatever their age.
const LASTING_TAGS: [&str; 3] = ["key-decisions", "architecture", "claude-code-reference"];
const GIT_MATCHES: usize = 10;
const GIT_KEYWORDS: usize = 12;

impl Exchange<'_> {
    /// Replaces the copy, and returns its size. Nothing changes unless every query is answered.
    pub(super) fn pull(&mut self, service: &Service) -> Result<usize> {
        let Self { context, project, .. } = *self;
        let mut memories = self.list(service)?;
        caches::refresh(context, from_ref(project), Changed::Sessions)?;
        let keywords = GitContext::load(&context.layout, project).keywords;
        if !keywords.is_empty() {
            let query = format!("{} {}", self.identity.name, keywords.iter().take(GIT_KEYWORDS).join(" "));
            memories.extend(service.search(&query, GIT_MATCHES)?.into_iter().take(GIT_MATCHES));
        }
        memories.retain(|memory| memory.holds() && self.identity.owns(memory));

        // Under this lock, nothing that is being forgotten can be written back.
        let _edit = context.lock(LockKind::Edit)?;
        let memories = self.new_to_us(memories)?;
        let most = self.settings.service.max_pull_chars;
        let shortened = memories.values().filter(|memory| memory.content.chars().count() > most).count();
        if shortened > 0 {
            let count = text::count(shortened, "memory");
            self.status.notes.push(format!("service.max_pull_chars = {most} shortened {count}."));
        }
        let folder = service_copy(context, project);
        for (name, memory) in &memories {
            files::update_cache(&folder.join(name), memory.to_file(ORIGIN, most).as_bytes())?;
        }
        for path in files::list(&folder)?.iter().filter(|path| !memories.contains_key(files::name_of(path))) {
            files::remove_if_present(path)?;
        }
        Ok(memories.len())
    }

    /// Lists the newest memories and, if there are more, the older ones with a lasting tag.
    fn list(&mut self, service: &Service) -> Result<Vec<SharedMemory>> {
        let most = self.settings.service.max_memories;
        let (mut memories, mut has_more) = (Vec::new(), true);
        for number in 1..=most.div_ceil(Page::SIZE) {
            let page = service.list(&self.identity.tags(), false, number)?;
            memories.extend(page.memories);
            has_more = page.has_more || memories.len() > most;
            if !page.has_more || memories.len() >= most {
                break;
            }
        }
        memories.truncate(most);
        if has_more {
            self.status.notes.push(format!("the service has more than service.max_memories = {most}, so of the older ones only key decisions and git matches are pulled."));
            for tag in LASTING_TAGS {
                let page = service.list(&[self.identity.name.clone(), tag.into()], true, 1)?;
                memories.extend(page.memories.into_iter().take(Page::SIZE));
            }
        }
        Ok(memories)
    }

    /// Leaves out what we sent, what memory says or said, and what was imported or forgotten. Returns the rest
    /// by file name.
    fn new_to_us(&self, memories: Vec<SharedMemory>) -> Result<BTreeMap<String, SharedMemory>> {
        let Self { context, project, .. } = *self;
        let sent: HashSet<String> =
            context.store.pushes(project)?.into_values().map(|push| push.hash).collect();
        let records = context.store.records(&project.memory_file())?;
        let summaries =
            records.values().flat_map(|record| [&record.text, topic::summary(&record.text)].map(entry_key));
        let said: HashSet<String> = summaries.chain(records.keys().cloned()).collect();
        let imported = imported_names(context, project)?;
        let is_known = |memory: &SharedMemory| {
            let is_ours = |tag: &String| tag.strip_prefix(ENTRY_TAG).is_some_and(|key| said.contains(key));
            sent.contains(&content_hash(&memory.content))
                || said.contains(&entry_key(&memory.content))
                || memory.tags().iter().any(is_ours)
                || imported.contains(&memory.file_name())
        };
        // The first of two copies wins, since a search's results come last and say less than a list's.
        let new = memories.into_iter().filter(|memory| !is_known(memory)).unique_by(SharedMemory::file_name);
        Ok(new.map(|memory| (memory.file_name(), memory)).collect())
    }
}
