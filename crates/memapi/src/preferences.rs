//! Lists the skills, agents and feedback that the user keeps coming back to.

use memcore::memory::{Category, Scope};
use memstore::caches::brief::{Preferences, frequent, scan};
use memstore::db::State;

use memworker::Depth;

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
            let records = context.store.records(&scope.index(&context.layout, project))?.into_values();
            let is_feedback = |section: &Option<String>| {
                section.as_deref().and_then(Category::of_section) == Some(Category::Feedback)
            };
            let feedback =
                records.filter(|record| record.state == State::Live && is_feedback(&record.section));
            found
                .feedback
                .extend(frequent(feedback.map(|record| (record.text, record.confirmed_in.len())), &settings));
        }

        Ok(found)
    }
}
