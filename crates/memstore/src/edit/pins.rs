//! Pins and unpins entries.

use memcore::memory::{PIN, Scope};

use super::change::Change;
use super::copies::WhichCopy;
use crate::db::Verb;
use crate::{Error, Result};

impl Change<'_> {
    /// Pins or unpins the entry with this key: all its copies, or the one that is named.
    pub fn set_pinned(
        &mut self,
        scope: Scope,
        key: &str,
        which: Option<WhichCopy>,
        pinned: bool,
    ) -> Result<()> {
        let copies = self.copies(scope, key, which)?;
        let file = self.memory_file(scope)?;
        let mut changed = None;
        for entry in copies.iter().rev().filter(|entry| entry.pinned != pinned) {
            let id = scope.id(key);
            if !pinned && entry.section.as_ref().is_some_and(|heading| heading.contains(PIN)) {
                return Err(Error::Refused(format!(
                    "entry {id} is pinned by its heading. Move it, or take the {PIN} off the heading."
                )));
            }
            let raw = file.document().raw(entry);
            let new = if pinned { entry.with_pin(raw) } else { Some(without_pin(raw)) };
            let Some(new) = new else {
                return Err(Error::Refused(format!(
                    "entry {id} is a table or block, which a {PIN} in front would break. Put one in its heading."
                )));
            };
            // Without its pin a bare line would run into the entry above.
            let bullet = if !pinned && entry.marker.is_empty() && raw.starts_with(PIN) { "- " } else { "" };
            let new = format!("{bullet}{new}");
            file.replace_entry(entry, &new);
            changed = Some(entry);
        }
        if let Some(entry) = changed {
            let verb = if pinned { Verb::Pinned } else { Verb::Unpinned };
            self.report_entry(verb, scope, key, without_pin(&entry.text).trim());
        }
        if pinned && scope == Scope::Project {
            self.must_load.insert(key.to_owned());
        }
        Ok(())
    }
}

pub(crate) fn without_pin(text: &str) -> String {
    // Some keyboards follow an emoji with a variation selector.
    let text = text.replace(&format!("{PIN}\u{fe0f}"), PIN);
    text.replace(&format!("{PIN} "), "").replace(&format!(" {PIN}"), "").replace(PIN, "")
}
