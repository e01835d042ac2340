//! Carries out a checked operation of the learning model: at once, or when the user has accepted it.

use memcore::memory::Category;
use memrules::file::Setting;
use memstore::db::{Action, Actor, Proposal, State, Verb};
use memstore::edit::{Change, NewEntry, Waiting};

use super::triggers;
use crate::Result;

pub fn carry_out(
    change: &mut Change,
    Waiting { proposal, entries }: Waiting,
    max_chars: usize,
) -> Result<()> {
    let Proposal { action, scope, text, category, detail, why, alternatives, tags, origin, .. } = proposal;
    let new = NewEntry { text, detail, why, alternatives, tags, pinned: false, origin };
    let settings =
        Vec::from_iter(proposal.triggers.iter().flat_map(|options| Setting::from_options(options)));
    let attach = |change: &mut Change, key: &str| -> Result<()> {
        if !settings.is_empty() && !triggers::are_users(&change.triggers(scope, key)?) {
            change.set_triggers(scope, key, &settings)?;
        }
        Ok(())
    };
    let lines_before = change.summary.lines.len();
    match (action, entries.first()) {
        (Action::Add, _) | (_, None) => {
            let key = match change.find_text(scope, &new.text)? {
                Some(entry) => change.confirm(scope, &entry).map(|()| entry.key)?,
                None => change.add(scope, category.unwrap_or(Category::Fact), &new, max_chars)?,
            };
            attach(change, &key)?;
        }
        (Action::Replace, Some(old)) => {
            // The new entry inherits the triggers that the old one has by then.
            let inherited = triggers::inherited(change, scope, old, &new.text)?;
            change.set_triggers(scope, &old.key, &inherited)?;
            attach(change, &old.key)?;
            change.replace(Verb::Replaced, scope, &entries, &new, max_chars)?;
        }
        (Action::Merge, _) => change.replace(Verb::Merged, scope, &entries, &new, usize::MAX)?,
        (Action::Archive, _) => change.move_to_archive(scope, &entries, State::Archived, &new.why)?,
        (Action::Trigger, Some(entry)) => attach(change, &entry.key)?,
    }
    // An entry is learnt, whoever has let it in. A purge tells a rewording from a new fact by this.
    let is_new = |verb| matches!(verb, Verb::Added | Verb::Replaced | Verb::Merged);
    let written = change.summary.lines[lines_before..].iter().find(|line| is_new(line.verb)).cloned();
    if let Some(line) = written.filter(|_| change.summary.actor == Actor::User) {
        let mut records = change.records(scope)?.iter_mut();
        records
            .find(|(key, _)| scope.id(key) == line.id)
            .into_iter()
            .for_each(|(_, record)| record.author = Actor::Learning);
    }
    Ok(())
}
