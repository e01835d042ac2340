//! Loads the rules and lessons that can act in a project, and finds their words.

use std::cell::OnceCell;

use memcore::files::TextFile;
use memcore::memory::{Document, Entry, Scope, topic};
use memcore::{Layout, Project, text};

use crate::file::{self, Switch};
use crate::holds::HoldLog;
use crate::lessons::Lessons;
use crate::trigger::Trigger;

const WORDS_CHARS: usize = 700;

pub(crate) struct Rule {
    pub id: String,
    pub trigger: Trigger,
    /// The memory file that has its entry. A lesson has none.
    pub scope: Option<Scope>,
    /// A lesson's text, or the words that the entry had when its line was written.
    words: String,
    is_promoted: bool,
}

impl Rule {
    pub fn shares_log_with(&self, other: &Self) -> bool {
        self.trigger == other.trigger && self.scope == other.scope
    }
}

pub(crate) struct Rules<'a> {
    layout: &'a Layout,
    project: &'a Project,
    pub all: Vec<Rule>,
    /// Says what could not be read.
    pub problems: Vec<String>,
    /// The memory files, which are read only once a rule is about to act.
    memory_files: [OnceCell<String>; 2],
}

impl<'a> Rules<'a> {
    pub fn load(layout: &'a Layout, project: &'a Project) -> Self {
        let (mut all, mut problems) = (Vec::new(), Vec::new());
        for scope in Scope::ALL {
            let path = file::path(layout, project, scope);
            let text = TextFile::read_text(&path).map_err(|error| problems.push(error.to_string()));
            for file::Line { id, number, setting, words, .. } in file::lines(&text.unwrap_or_default()) {
                match setting {
                    Ok(setting) if setting.switch != Switch::On => {}
                    Ok(setting) => {
                        all.push(Rule {
                            id: id.into(),
                            trigger: setting.trigger,
                            scope: Some(scope),
                            words: words.into(),
                            is_promoted: setting.is_promoted,
                        });
                    }
                    Err(error) => problems.push(format!("{}: line {number}: {error}", path.display())),
                }
            }
        }
        for lesson in Lessons::load(layout, project).lessons {
            let rule = |trigger| Rule {
                id: lesson.id(),
                trigger,
                scope: None,
                words: lesson.text.clone(),
                is_promoted: false,
            };
            all.extend(lesson.trigger().map(rule));
        }
        Self { layout, project, all, problems, memory_files: Default::default() }
    }

    pub fn log_of(&self, rule: &Rule) -> HoldLog {
        match rule.scope {
            Some(scope) => file::log(self.layout, self.project, scope, &rule.trigger),
            None => Lessons::log(self.layout, self.project, &rule.trigger),
        }
    }

    /// Returns the rule's id and words as they are now, or `None` if its entry has left memory.
    pub fn current(&self, rule: &Rule) -> Option<(String, String)> {
        let Some(scope) = rule.scope else { return Some((rule.id.clone(), rule.words.clone())) };
        if rule.is_promoted {
            return Some((rule.id.clone(), topic::plain_summary(&rule.words)));
        }
        let entry = self.entry_of(rule, scope)?;
        let mut words = text::short_line(&topic::plain_summary(&entry.text), WORDS_CHARS);
        if let Some(link) = topic::link(&entry.text).filter(|_| scope == Scope::Project) {
            words += &format!(" (More: {})", self.project.memory.join(link.file).display());
        }
        Some((scope.id(&entry.key), words))
    }

    fn entry_of(&self, rule: &Rule, scope: Scope) -> Option<Entry> {
        let read = || TextFile::read_text(&scope.memory_file(self.layout, self.project)).unwrap_or_default();
        let text = self.memory_files[scope as usize].get_or_init(read);
        let with_id = |document: &Document| {
            document.entries().iter().find(|entry| scope.id(&entry.key) == rule.id).cloned()
        };
        // Most entries are one line, and then the rest of the file need not be parsed.
        let line = text.lines().find(|line| line.ends_with(&rule.words));
        line.and_then(|line| with_id(&Document::parse(line))).or_else(|| {
            let document = Document::parse(text.as_str());
            let has_no_rule = |entry: &&Entry| {
                let id = scope.id(&entry.key);
                self.all.iter().all(|other| other.id != id)
            };
            // The rule file follows a hand edit only once the worker has seen it.
            let edited = || {
                Document::successor(
                    &rule.words,
                    &Vec::from_iter(document.entries().iter().filter(has_no_rule)),
                )
                .cloned()
            };
            with_id(&document).or_else(edited)
        })
    }
}
