//! Edits one of an agent's settings files in place, so that every other byte stays as it is.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use memcore::files::{self, TextFile};
use serde_json::Value;

use crate::{Error, Result};

/// JSON with comments. An agent rejects whatever else the parser could forgive.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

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

    /// Returns the values of a file that may have comments. Fails unless it is an object.
    pub fn values(&self) -> Result<Value> {
        let cause = match CstRootNode::parse(self.text(), &SYNTAX) {
            Ok(root) => match root.value().and_then(|value| value.to_serde_value()) {
                Some(values) if values.is_object() => return Ok(values),
                _ => "it is not an object".into(),
            },
            Err(error) => error.to_string(),
        };
        Err(Error::new(
            format!("{} is invalid ({cause}) and was left alone", self.path.display()),
            "Correct it.",
        ))
    }

    /// Saves what `remove` leaves of a file, and returns whether it removed anything. A file that is then empty
    /// is deleted. One without the `mark` of our additions is not even parsed, since it is none of our business.
    pub fn take_out(path: &Path, mark: &str, remove: impl FnOnce(&CstObject) -> bool) -> Result<bool> {
        let Some(file) = Self::read(path.to_owned()).ok().filter(|file| file.text().contains(mark)) else {
            return Ok(false);
        };
        file.values()?;
        let mut has_removed = false;
        let text = file.edited(|root| {
            has_removed = remove(root);
            Some(())
        })?;
        if has_removed {
            let is_empty = text.split_whitespace().collect::<String>() == "{}" && !path.is_symlink();
            file.save((!is_empty).then_some(&text))?;
        }
        Ok(has_removed)
    }

    /// Returns the text as `change` leaves it. The change gives `None` if the JSON has an unexpected shape.
    pub fn edited(&self, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<String> {
        let root = CstRootNode::parse(self.text(), &SYNTAX).ok();
        let edited = root.and_then(|root| {
            let mut lost = comments(&root.children());
            change(&root.object_value()?)?;
            for kept in comments(&root.children()) {
                if let Some(at) = lost.iter().position(|comment| *comment == kept) {
                    lost.remove(at);
                }
            }
            // A value that is removed takes along the comments in it and on its line. They go to the top.
            let line_end = if self.text().contains("\r\n") { "\r\n" } else { "\n" };
            Some(String::from_iter(lost.iter().flat_map(|comment| [comment, line_end])) + &root.to_string())
        });
        edited.ok_or_else(|| {
            Error::new(format!("{} could not be edited", self.path.display()), "Do it by hand.")
        })
    }

    /// Words the error for a file in which `what` is not so.
    pub fn misshapen(&self, what: &str) -> Error {
        Error::new(
            format!("{} could not be edited", self.path.display()),
            format!("Make {what}, or take it out."),
        )
    }

    /// Writes the text in the file's encoding, or deletes the file. Fails if it has changed since it was read.
    pub fn save(&self, text: Option<&str>) -> Result<()> {
        let new = text.map(|text| self.file.clone().unwrap_or_default().encode(text));
        let is_saved = files::replace_unless_changed(&self.path, self.bytes().as_deref(), new.as_deref())?;
        if is_saved { Ok(()) } else { Err(memcore::Error::Contended(self.path.clone()).into()) }
    }
}

/// Lists the comments among these nodes and inside them.
pub fn comments(nodes: &[CstNode]) -> Vec<String> {
    let of_node =
        |node: &CstNode| if node.is_comment() { vec![node.to_string()] } else { comments(&node.children()) };
    nodes.iter().flat_map(of_node).collect()
}

/// Finds a member of an object. Of two with the same name the last counts, as it does for the client.
pub fn member(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    let name_of = |member: &CstObjectProp| member.name()?.decoded_value().ok();
    object.properties().into_iter().rfind(|member| name_of(member).as_deref() == Some(name))
}

/// Finds a member, and first adds it with this value if it is missing.
pub fn member_or(object: &CstObject, name: &str, empty: Value) -> CstObjectProp {
    member(object, name).unwrap_or_else(|| object.append(name, input_of(&empty)))
}

/// Returns a value in the form that an edit takes.
pub fn input_of(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input_of).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input_of(value))).collect(),
        ),
    }
}
