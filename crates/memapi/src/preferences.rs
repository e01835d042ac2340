//! Lists the skills, agents and feedback that the user keeps coming back to.

use memcore::Project;
use memcore::memory::{Category, Scope};
use memstore::caches::brief::{self, Preferences, frequent, scan};
use memstore::db::State;
use memstore::{Context, edit};
use memworker::intake;

use crate::Result;

pub fn preferences(context: &Context, project: &Project) -> Result<Preferences> {
    intake::take_in(context, |_| false)?;
    intake::import_news(context, Some(project))?;
    edit::record_outside_edits(context, project)?;
    let settings = context.readable_settings(project);
    let mut found = scan(context, project, &settings)?;
    for scope in Scope::ALL {
        let records = context.store.records(&scope.index(&context.layout, project))?.into_values();
        let is_feedback = |section: &Option<String>| {
            section.as_deref().and_then(Category::of_section) == Some(Category::Feedback)
        };
        let feedback = records.filter(|record| record.state == State::Live && is_feedback(&record.section));
        found
            .feedback
            .extend(frequent(feedback.map(|record| (record.text, record.confirmed_in.len())), &settings));
    }
    brief::prepare(context, project)?;
    Ok(found)
}
