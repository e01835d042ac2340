//! Lists the skills, agents, feedback and words that the user keeps coming back to.

use memcore::memory::{Category, Scope};
use memstore::caches::brief::{Preferences, frequent, scan};
use memstore::db::{Record, State};

use memworker::Depth;
use memworker::repeats::History;

use crate::memory::Opened;
use crate::{Memory, Result};

impl Memory {
    pub fn preferences(&self) -> Result<Preferences> {
        self.read(Depth::Transcripts)?;
        self.read(Depth::MemoryFiles(&Scope::ALL))?;
        let Opened { context, project, .. } = self.read(Depth::Brief)?;
        let settings = context.readable_settings(project);
        let mut found = scan(context, project, &settings)?;
        for scope in Scope::ALL {
            let records = context.store.records(&scope.memory_file(&context.layout, project))?.into_values();
            let category = |record: &Record| record.section.as_deref().and_then(Category::of_section);
            let feedback =
                records.filter(|own| own.state == State::Live && category(own) == Some(Category::Feedback));
            let counts = feedback.map(|record| (record.text, record.confirmed_in.len()));
            found.feedback.extend(frequent(counts, &settings));
        }
        let mut history = History::read(context, project, context.now(), |_, _| true)?;
        found.repeated = history.most_repeated(settings.preferences.min_sessions);
        found.limits.extend(history.limits());
        Ok(found)
    }
}
