//! Edits one of the client's settings files in place, so that every other byte stays as it is.

use std::path::PathBuf;

use jsonc_parser::cst::{CstObject, CstObjectProp, CstRootNode};
use memcore::files::{self, TextFile};

use crate::{Error, Result};

pub struct JsonFile {
    pub path: PathBuf,
    file: Option<TextFile>,
}

impl JsonFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        Ok(Self { file: TextFile::read(&path)?, path })
    }

    /// Returns the text. A missing or blank file counts as an empty object.
    pub fn text(&self) -> &str {
        self.file.as_ref().map(|file| &*file.text).filter(|text| !text.trim().is_empty()).unwrap_or("{}\n")
    }

    /// Returns the bytes that were read, or `None` if there was no file.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.file.as_ref().map(|file| file.encode(&file.text))
    }

    /// Returns the text as `change` leaves it. The change gives `None` if the JSON has an unexpected shape.
    pub fn edited(&self, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<String> {
        let root = CstRootNode::parse(self.text(), &Default::default()).ok();
        let edited = root.and_then(|root| change(&root.object_value()?).map(|()| root.to_string()));
        edited.ok_or_else(|| {
            Error::new(format!("{} could not be edited", self.path.display()), "Do it by hand.")
        })
    }

    /// Writes the text in the file's encoding, or deletes the file. Fails if it has changed since it was read.
    pub fn save(&self, text: Option<&str>) -> Result<()> {
        let new = text.map(|text| self.file.clone().unwrap_or_default().encode(text));
        let is_saved = files::replace_unless_changed(&self.path, self.bytes().as_deref(), new.as_deref())?;
        if is_saved { Ok(()) } else { Err(memcore::Error::Contended(self.path.clone()).into()) }
    }
}

/// Finds a member of an object. Of two with the same name the last counts, as it does for the client.
pub fn member(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    let name_of = |member: &CstObjectProp| member.name()?.decoded_value().ok();
    object.properties().into_iter().rfind(|member| name_of(member).as_deref() == Some(name))
}
