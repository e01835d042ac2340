//! Tells equal lines apart. They share an id, so a caller that means one of them says which.

use memcore::memory::{Entry, Scope};
use serde::{Deserialize, Serialize};

use super::change::Change;
use crate::{Error, Result};

/// Names one of several equal lines, counted from 1 at the top of the file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WhichCopy {
    pub number: usize,
    pub of: usize,
}

impl Change<'_> {
    /// Returns the entries with this key: all of them, or the one that is named.
    pub fn copies(&mut self, scope: Scope, key: &str, which: Option<WhichCopy>) -> Result<Vec<Entry>> {
        let entries = self.document(scope)?.entries();
        let copies: Vec<Entry> = entries.iter().filter(|entry| entry.key == key).cloned().collect();
        let Some(WhichCopy { number, of }) = which else { return Ok(copies) };
        match copies.get(number.wrapping_sub(1)) {
            Some(copy) if of == copies.len() => Ok(vec![copy.clone()]),
            _ => Err(Error::Refused(
                "one of these equal lines has been added, changed or removed since, so nothing was changed. Open the entry again."
                    .into(),
            )),
        }
    }
}
