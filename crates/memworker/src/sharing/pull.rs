//! Makes the local copy match what the service has for the project.

use std::collections::{BTreeMap, HashSet};

use membrief::state::GitContext;
use memcore::memory::{entry_key, topic};
use memcore::{Project, Settings, files, text};
use memservice::{ENTRY_TAG, Page, Service, ServiceFailure, SharedMemory, content_hash};
use memstore::merge::{imported_names, service_copy};
use memstore::{Activity, Context};

use super::identity::Identity;
use crate::Result;

const ORIGIN: &str = "team service";
/// What the service's own hooks ask for, whatever its age.
const LASTING_TAGS: [&str; 3] = ["key-decisions", "architecture", "claude-code-reference"];
const GIT_MATCHES: usize = 10;
const GIT_KEYWORDS: usize = 12;

/// Returns how many memories the copy has. Nothing changes unless every query is answered.
pub(super) fn pull(
    context: &Context,
    project: &Project,
    service: &mut dyn Service,
    identity: &Identity,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<usize> {
    let limits = &settings.service;
    let (mut memories, has_more) = recent(service, identity, limits.max_memories)?;
    if has_more {
        notes.push(format!("the service has more than service.max_memories = {}, so of the older ones only key decisions and git matches are pulled.", limits.max_memories));
        for tag in LASTING_TAGS {
            memories.extend(
                service
                    .list(&[identity.name.clone(), tag.into()], true, 1)?
                    .memories
                    .into_iter()
                    .take(Page::SIZE),
            );
        }
    }
    memstore::caches::refresh(context, std::slice::from_ref(project), memstore::caches::Changed::Sessions)?;
    let keywords = GitContext::load(&context.layout, project).keywords;
    if !keywords.is_empty() {
        let query = format!("{} {}", identity.name, keywords[..keywords.len().min(GIT_KEYWORDS)].join(" "));
        memories.extend(service.search(&query, GIT_MATCHES)?.into_iter().take(GIT_MATCHES));
    }
    memories.retain(|memory| memory.holds() && identity.owns(memory));

    // Under this lock, nothing that is being forgotten can be written back.
    let _edit = context.lock(Activity::Edit)?;
    let memories = new_to_us(context, project, memories)?;
    let shortened = memories
        .values()
        .filter(|memory| memory.content.chars().nth(limits.max_pull_chars).is_some())
        .count();
    if shortened > 0 {
        notes.push(format!(
            "service.max_pull_chars = {} shortened {}.",
            limits.max_pull_chars,
            text::count(shortened, "memory")
        ));
    }
    let folder = service_copy(context, project);
    for (name, memory) in &memories {
        files::update_cache(&folder.join(name), memory.to_file(ORIGIN, limits.max_pull_chars).as_bytes())?;
    }
    for path in files::list(&folder)? {
        if !memories.contains_key(&*path.file_name().unwrap_or_default().to_string_lossy()) {
            files::remove_if_present(&path)?;
        }
    }
    Ok(memories.len())
}

/// Also returns whether there are more.
fn recent(
    service: &mut dyn Service,
    identity: &Identity,
    most: usize,
) -> Result<(Vec<SharedMemory>, bool), ServiceFailure> {
    let (mut memories, mut has_more) = (Vec::new(), true);
    for number in 1..=most.div_ceil(Page::SIZE) {
        let page = service.list(&identity.tags(), false, number)?;
        memories.extend(page.memories);
        has_more = page.has_more || memories.len() > most;
        if !page.has_more || memories.len() >= most {
            break;
        }
    }
    memories.truncate(most);
    Ok((memories, has_more))
}

/// By file name. Without what we sent, what memory says or said, and what was imported or forgotten.
fn new_to_us(
    context: &Context,
    project: &Project,
    memories: Vec<SharedMemory>,
) -> Result<BTreeMap<String, SharedMemory>> {
    let sent: HashSet<String> = context.store.pushes(project)?.into_values().map(|push| push.hash).collect();
    let records = context.store.records(&project.index())?;
    let summaries =
        records.values().flat_map(|record| [&record.text, topic::summary(&record.text)].map(entry_key));
    let said: HashSet<String> = summaries.chain(records.keys().cloned()).collect();
    let elsewhere = imported_names(context, project)?;
    let mut new = BTreeMap::new();
    for memory in memories {
        let name = memory.file_name();
        if !sent.contains(&content_hash(&memory.content))
            && !said.contains(&entry_key(&memory.content))
            && !memory
                .tags()
                .iter()
                .filter_map(|tag| tag.strip_prefix(ENTRY_TAG))
                .any(|key| said.contains(key))
            && !elsewhere.contains(&name)
        {
            // A search's results say less about a memory than a list's, and come last.
            new.entry(name).or_insert(memory);
        }
    }
    Ok(new)
}
