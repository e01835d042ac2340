//! Makes the tags by which the service knows a project on every machine.

use memcore::{Project, text};
use memservice::SharedMemory;
use memstore::git;

/// The service gives this tag to a memory that has none.
const NO_TAG: &str = "untagged";
const REPOSITORY: &str = "repo:";
/// The service cuts a longer tag.
const MAX_TAG_CHARS: usize = 100;

pub(super) struct Identity {
    /// This is `None` with no git remote.
    pub repository: Option<String>,
    /// The service's own hooks tag a memory with no more than this.
    pub name: String,
}

impl Identity {
    pub fn of(project: &Project) -> Self {
        let remote = git::remote(project);
        let name = remote.as_deref().and_then(|remote| remote.rsplit('/').next());
        let name = name.map_or_else(|| project.name(), str::to_owned);
        let tag = |remote: String| {
            let is_usable = REPOSITORY.len() + remote.len() <= MAX_TAG_CHARS && !remote.contains(',');
            format!("{REPOSITORY}{}", if is_usable { remote } else { text::fingerprint(remote) })
        };
        Self { repository: remote.map(tag), name: name.to_lowercase().replace(',', "-") }
    }

    pub fn tags(&self) -> Vec<String> {
        self.repository.iter().chain([&self.name]).cloned().collect()
    }

    /// Tells whether a memory is about this project. A repository's tag decides, since two of them may have one
    /// name. The text decides only with no tag at all.
    pub fn owns(&self, memory: &SharedMemory) -> bool {
        let tags = memory.tags();
        if tags.iter().any(|tag| tag.starts_with(REPOSITORY)) {
            return self.repository.as_ref().is_some_and(|own| tags.contains(own));
        }
        let (name, words) = (text::words(&self.name), text::words(&memory.content));
        tags.contains(&self.name)
            || tags.iter().all(|tag| tag == NO_TAG)
                && !name.is_empty()
                && words.windows(name.len()).any(|window| window == name)
    }
}
