//! Stores which project each folder holds.

use memcore::Project;
use rusqlite::{Row, params};

use super::Store;
use super::columns::{Json, json};
use crate::Result;

/// A folder, with what was last known of the project in it.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub project: Project,
    /// The same in every clone. `None` for a project that is known only by its path.
    pub identity: Option<String>,
    pub mark: String,
}

impl Store {
    pub fn place(&self, project: &Project) -> Result<Option<Place>> {
        let sql = "SELECT * FROM identities WHERE root = ? AND NOT relinked";
        self.one(sql, [project.root.to_string_lossy()], read_place)
    }

    pub fn place_even_if_relinked(&self, project: &Project) -> Result<Option<Place>> {
        self.one("SELECT * FROM identities WHERE root = ?", [project.root.to_string_lossy()], read_place)
    }

    /// Lists the folders that hold the same project as this one, in the order of `places`.
    pub fn places_like(&self, place: &Place) -> Result<Vec<Place>> {
        let sql = "SELECT * FROM identities WHERE (mark = ? OR identity = ?) AND NOT relinked ORDER BY id";
        self.all(sql, params![place.mark, place.identity], read_place)
    }

    /// Lists the folders in the order in which they were first seen, without those that were relinked.
    pub fn places(&self) -> Result<Vec<Place>> {
        self.all("SELECT * FROM identities WHERE NOT relinked ORDER BY id", [], read_place)
    }

    pub fn set_place(&self, Place { project, identity, mark }: &Place) -> Result<()> {
        let root = project.root.to_string_lossy();
        // A project that returns to a folder is new there.
        self.execute("DELETE FROM identities WHERE root = ? AND relinked", [&root])?;
        let sql = "INSERT INTO identities (root, project, identity, mark) VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET project = ?2, identity = ?3, mark = ?4";
        self.execute(sql, params![root, Json(project), identity, mark]).map(drop)
    }
}

pub(super) fn read_place(row: &Row) -> rusqlite::Result<Place> {
    Ok(Place { project: json(row, "project")?, identity: row.get("identity")?, mark: row.get("mark")? })
}
