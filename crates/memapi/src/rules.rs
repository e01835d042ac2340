//! Lists, sets, switches and tries the rules that hold tool calls.

use std::path::PathBuf;

use memcore::files::TextFile;
use memcore::memory::{Document, Scope};
use memcore::{Project, redact};
use memrules::file::{self, Setting, Switch};
use memrules::lessons::Lessons;
use memrules::{HoldLog, Tally, Trial, Trigger};
use memstore::db::Summary;
use memstore::edit::{Change, Found};
use memstore::{Context, instructions, past_calls};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

#[derive(Debug, Default, Serialize)]
pub struct Rules {
    pub enabled: bool,
    pub rules: Vec<RuleView>,
    /// The rule files that exist, which the user may edit.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct RuleView {
    pub id: String,
    pub scope: Scope,
    pub text: String,
    pub trigger: Trigger,
    pub origin: RuleOrigin,
    pub state: RuleState,
    /// Whether its entry has moved to a file such as CLAUDE.md.
    pub promoted: bool,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleOrigin {
    User,
    Learning,
    Lesson,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleState {
    On,
    Off,
    Suggested,
    /// Claude has overridden it in several sessions running.
    Quiet,
}

impl Memory {
    pub fn rules(&self) -> Result<Rules> {
        self.read(Depth::Transcripts)?;
        let Opened { context, project, .. } = self.read(Depth::Brief)?;
        Ok(list(context, project))
    }

    /// Makes this an entry's only trigger.
    pub fn set_rule(&self, id: &str, trigger: &Trigger) -> Result<Summary> {
        let setting = Setting::by_user(checked(trigger)?);
        self.edit(|change| {
            let Found { scope, key, .. } = change.find_rule(id)?;
            Ok(change.set_triggers(scope, &key, &[setting])?)
        })
    }

    /// Switches a rule or a lesson, and returns it as it then is. Switching on also wakes one that has gone quiet.
    pub fn switch_rule(&self, id: &str, on: bool) -> Result<Vec<RuleView>> {
        let (context, project) = self.open_to_write()?;
        let layout = &context.layout;
        let lesson =
            Lessons::load(layout, project).lessons.into_iter().find(|lesson| lesson.id() == id.trim());
        let mut whole_id = id.trim().to_owned();
        if let Some(trigger) = lesson.and_then(|lesson| lesson.trigger()) {
            Lessons::log(layout, project, &trigger).switch(on)?;
        } else {
            self.edit(|change| {
                let Found { scope, key, .. } = change.find_rule(id)?;
                whole_id = scope.id(&key);
                switch(change, scope, &key, on)
            })?;
        }
        Ok(list(context, project).rules.into_iter().filter(|rule| rule.id == whole_id).collect())
    }

    /// Says what a trigger would have caught in the project's stored sessions.
    pub fn try_trigger(&self, trigger: &Trigger) -> Result<Trial> {
        let trigger = checked(trigger)?;
        let Opened { context, project, .. } = self.read(Depth::Transcripts)?;
        Ok(past_calls(context, project)?.trial(&trigger))
    }
}

pub(crate) fn checked(trigger: &Trigger) -> Result<Trigger> {
    trigger.checked().map_err(|error| Error::Refused(error.to_string()))
}

/// Gives an entry one more trigger. It replaces those that are about the same calls, unless they ask for other
/// work to be done first.
pub(crate) fn add_trigger(change: &mut Change, scope: Scope, key: &str, trigger: Trigger) -> Result<()> {
    let mut settings = change.triggers(scope, key)?;
    let work = |trigger: &Trigger| [trigger.unless_ran.clone(), trigger.unless_edited.clone()].concat();
    let is_other_work =
        |old: &Trigger| !work(old).is_empty() && !work(&trigger).is_empty() && work(old) != work(&trigger);
    settings.retain(|old| old.trigger.before != trigger.before || is_other_work(&old.trigger));
    settings.push(Setting::by_user(trigger));
    Ok(change.set_triggers(scope, key, &settings)?)
}

fn switch(change: &mut Change, scope: Scope, key: &str, on: bool) -> Result<()> {
    let (layout, id) = (&change.context.layout, scope.id(key));
    let mut settings = change.triggers(scope, key)?;
    if settings.is_empty() {
        return Err(Error::Refused(format!(
            "entry {id} has no trigger. Give it one, such as: claude-memory rules set {id} --before 'npm install'"
        )));
    }
    for setting in &mut settings {
        // From now on it is the user's, and no model may change it.
        setting.is_learnt &= !on;
        setting.switch = if on { Switch::On } else { Switch::Off };
        let mut log = file::log(layout, change.project, scope, &setting.trigger);
        if on && log.tally().held > 0 {
            log.switch(true)?;
        }
    }
    Ok(change.set_triggers(scope, key, &settings)?)
}

pub(crate) fn list(context: &Context, project: &Project) -> Rules {
    let (layout, settings) = (&context.layout, context.readable_settings(project));
    let enabled = settings.rules.enabled && !settings.excludes(project, &context.environment);
    let mut found = Rules { enabled, ..Rules::default() };
    for scope in Scope::ALL {
        if let Err(error) = found.add_file(context, project, scope) {
            found.warnings.push(error.to_string());
        }
    }
    for lesson in Lessons::load(layout, project).lessons {
        let Some(trigger) = lesson.trigger() else { continue };
        let log = Lessons::log(layout, project, &trigger);
        let state = state(if log.is_off() { Switch::Off } else { Switch::On }, &trigger, &log);
        let (id, scope, origin) = (lesson.id(), Scope::Project, RuleOrigin::Lesson);
        found.rules.push(RuleView {
            id,
            scope,
            text: lesson.text,
            trigger,
            origin,
            state,
            promoted: false,
            tally: log.tally(),
        });
    }
    found
}

impl Rules {
    fn add_file(&mut self, context: &Context, project: &Project, scope: Scope) -> memcore::Result<()> {
        let layout = &context.layout;
        let path = file::path(layout, project, scope);
        let Some(TextFile { text, .. }) = TextFile::read(&path)? else { return Ok(()) };
        self.files.push(path.clone());
        let document = Document::parse(TextFile::read_text(&scope.memory_file(layout, project))?);
        let entries =
            Vec::from_iter(document.entries().iter().map(|entry| (scope.id(&entry.key), &entry.text)));
        for line in file::lines(&text) {
            let usable = line.setting.map_err(|error| error.to_string()).and_then(|setting| {
                setting.trigger.checked().map_err(|error| error.to_string())?;
                let entry = entries.iter().find(|(id, _)| id == line.id).map(|(_, text)| text.as_str());
                let entry = entry.or(setting.is_promoted.then_some(line.words));
                Ok((
                    setting,
                    entry.ok_or("no entry in memory has this id. `claude-memory show` lists the ids.")?,
                ))
            });
            match usable {
                Ok((Setting { trigger, switch, is_learnt, is_promoted }, text)) => {
                    let log = file::log(layout, project, scope, &trigger);
                    let origin = if is_learnt { RuleOrigin::Learning } else { RuleOrigin::User };
                    let (state, tally) = (state(switch, &trigger, &log), log.tally());
                    let has_it = |file: &str| instructions::has_entry(file, text);
                    let is_own = is_promoted && switch == Switch::On && scope == Scope::Project;
                    if is_own && instructions::files_where(layout, project, has_it).is_empty() {
                        let id = line.id;
                        self.warnings.push(format!(
                            "Rule {id} was promoted, but no CLAUDE.md, AGENTS.md or rules file here has its words. If it no longer holds, run `claude-memory forget {id}`."
                        ));
                    }
                    self.rules.push(RuleView {
                        id: line.id.to_owned(),
                        scope,
                        text: redact(text),
                        trigger,
                        origin,
                        state,
                        promoted: is_promoted,
                        tally,
                    });
                }
                Err(cause) => {
                    self.warnings.push(format!("{}: line {}: {cause}", path.display(), line.number))
                }
            }
        }
        Ok(())
    }
}

fn state(switch: Switch, trigger: &Trigger, log: &HoldLog) -> RuleState {
    match switch {
        Switch::On if !trigger.block && log.has_gone_quiet() => RuleState::Quiet,
        Switch::On => RuleState::On,
        Switch::Off => RuleState::Off,
        Switch::Suggested => RuleState::Suggested,
    }
}
