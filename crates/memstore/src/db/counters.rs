//! Counts how often things happen.

use std::collections::BTreeMap;

use memcore::Project;

use super::Store;
use crate::Result;

const REFUSED: &str = "refused: ";

#[derive(Clone, Copy)]
pub enum Counter<'a> {
    /// Times that text was erased for good, in any project.
    Erasures,
    /// Learning calls since a clean-up of the project was last considered.
    Extractions(&'a Project),
    /// Operations of a model that were refused for the reason with this name.
    Refusals(&'a Project, &'a str),
}

impl Counter<'_> {
    fn key(self) -> [String; 2] {
        match self {
            Self::Erasures => [String::new(), "erasures".into()],
            Self::Extractions(project) => [project.key(), "extractions since clean-up was considered".into()],
            Self::Refusals(project, reason) => [project.key(), format!("{REFUSED}{reason}")],
        }
    }
}

impl Store {
    pub fn count(&self, counter: Counter) -> Result<i64> {
        self.value("SELECT value FROM counters WHERE project_key = ? AND name = ?", counter.key())
    }

    /// Adds one, and returns the new count.
    pub fn increment(&self, counter: Counter) -> Result<i64> {
        self.value("INSERT INTO counters VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value", counter.key())
    }

    pub fn reset(&self, counter: Counter) -> Result<()> {
        self.execute("DELETE FROM counters WHERE project_key = ? AND name = ?", counter.key()).map(drop)
    }

    /// Returns the project's refusals, by the name of their reason.
    pub fn refusal_counts(&self, project: &Project) -> Result<BTreeMap<String, u64>> {
        let sql = "SELECT substr(name, length(?2) + 1), value FROM counters WHERE project_key = ?1 AND instr(name, ?2) = 1";
        Ok(self.all(sql, [&project.key(), REFUSED], |row| row.try_into())?.into_iter().collect())
    }
}
