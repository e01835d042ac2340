//! Reads and sets the triggers that make entries rules.

use memcore::files::TextFile;
use memcore::memory::Scope;
use memcore::{Layout, Project};
use memrules::file::{self, Setting};

use super::change::Change;
use super::rule_file;
use crate::Result;
use crate::db::Verb;

impl Change<'_> {
    pub fn triggers(&mut self, scope: Scope, key: &str) -> Result<Vec<Setting>> {
        Ok(rule_file::settings_of(self.rule_file(scope)?.text(), &scope.id(key)))
    }

    pub(crate) fn all_triggers(&mut self, scope: Scope) -> Result<Triggers> {
        Ok(Triggers::in_text(scope, self.rule_file(scope)?.text().to_owned()))
    }

    /// Makes these the only triggers of an entry that is in memory.
    pub fn set_triggers(&mut self, scope: Scope, key: &str, settings: &[Setting]) -> Result<()> {
        let entry = self.records(scope)?.get(key).map(|record| record.text.clone()).unwrap_or_default();
        let rules = self.rule_file(scope)?;
        let before = rules.text().to_owned();
        rule_file::set(rules, &scope.id(key), &entry, settings);
        if rules.text() != before {
            let options: Vec<String> = settings.iter().map(Setting::options).collect();
            let text = if options.is_empty() { "none".into() } else { options.join("; ") };
            self.report_entry(Verb::Trigger, scope, key, &text);
        }
        Ok(())
    }
}

/// A rule file as it stands, for work that only reads. One that cannot be read has no triggers.
pub struct Triggers(Scope, String);

impl Triggers {
    pub fn read(layout: &Layout, project: &Project, scope: Scope) -> Self {
        Self::in_text(scope, TextFile::read_text(&file::path(layout, project, scope)).unwrap_or_default())
    }

    pub fn in_text(scope: Scope, text: String) -> Self {
        Self(scope, text)
    }

    pub fn of(&self, key: &str) -> Vec<Setting> {
        let Self(scope, text) = self;
        let id = Some(scope.id(key)).filter(|id| text.contains(id));
        id.map(|id| rule_file::settings_of(text, &id)).unwrap_or_default()
    }
}
