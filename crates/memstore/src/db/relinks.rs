//! Moves a project's rows from its old folder's key to its new one's, and back.

use std::path::{MAIN_SEPARATOR, Path};

use memcore::Project;
use rusqlite::params;

use super::columns::{Json, json};
use super::{Relink, Store};
use crate::Result;

/// The tables that move, each with what tells one project's rows apart.
const TABLES: [(&str, &str); 7] = [
    ("sessions", "id"),
    ("forgettings", "CAST(change AS TEXT)"),
    ("changes", "CAST(id AS TEXT)"),
    ("properties", "name"),
    ("proposals", "id"),
    ("pushes", "key"),
    ("shared_projects", "''"),
];
const MOVED_SESSION: &str = "IN (SELECT value FROM json_each(?1))";

impl Store {
    /// Lists the rows of each table that `from` has and `to` has not.
    pub fn rows_to_relink(&self, from: &Project, to: &Project) -> Result<Vec<(String, Vec<String>)>> {
        let rows = |(table, id): (&str, &str)| {
            let of_project = format!("SELECT {id} FROM {table} WHERE project_key =");
            let sql = format!("{of_project} ?1 EXCEPT {of_project} ?2");
            Ok((table.to_owned(), self.all(&sql, [from.key(), to.key()], |row| row.get(0))?))
        };
        TABLES.into_iter().map(rows).collect()
    }

    /// Tells whether all of one project was forgotten after something was said in the other. Under one key,
    /// that would be forgotten too.
    pub fn would_hide_conversations(&self, one: &Project, other: &Project) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM forgettings AS whole
                   JOIN sessions ON sessions.project_key = iif(whole.project_key = ?1, ?2, ?1)
                   JOIN turns ON turns.session = sessions.id AND turns.at <= whole.up_to
                   WHERE whole.session IS NULL AND whole.project_key IN (?1, ?2))";
        self.value(sql, [one.key(), other.key()])
    }

    pub fn relink(&self, relink: &Relink) -> Result<()> {
        self.move_rows(relink)?;
        let [from, to] = [&relink.from, &relink.to].map(Project::memory_file);
        if from != to {
            let sql = "UPDATE OR IGNORE sync_states SET file = ? WHERE file = ?";
            self.execute(sql, [to.to_string_lossy(), from.to_string_lossy()])?;
            self.drop_sync_state(&from)?;
        }
        self.set_relinked(&relink.from, true)
    }

    pub fn unlink(&self, relink: &Relink) -> Result<()> {
        self.move_rows(&relink.reversed())?;
        // Otherwise the next sync would take the entries that go back for deleted ones.
        self.drop_sync_state(&relink.to.memory_file())?;
        self.set_relinked(&relink.from, false)
    }

    fn set_relinked(&self, project: &Project, relinked: bool) -> Result<()> {
        let sql = "UPDATE identities SET relinked = ? WHERE root = ?";
        self.execute(sql, params![relinked, project.root.to_string_lossy()]).map(drop)
    }

    fn move_rows(&self, relink: &Relink) -> Result<()> {
        let Relink { from, to, .. } = relink;
        for (table, id) in TABLES {
            let sql = format!(
                "UPDATE OR IGNORE {table} SET project_key = ? WHERE project_key = ? AND {id} IN (SELECT value FROM json_each(?))"
            );
            self.execute(&sql, params![to.key(), from.key(), Json(relink.rows_of(table))])?;
        }
        let sql = "UPDATE shared_projects SET project = ? WHERE project_key = ?";
        self.execute(sql, params![Json(to), to.key()])?;
        self.move_sessions(relink)?;
        for id in relink.rows_of("changes").iter().filter_map(|id| id.parse().ok()) {
            let mut writes = self.write_set(id)?;
            writes.follow(relink);
            self.save_write_set(id, &writes)?;
        }
        Ok(())
    }

    fn move_sessions(&self, relink: &Relink) -> Result<()> {
        let ids = Json(relink.rows_of("sessions"));
        let sql = format!("SELECT id, project FROM sessions WHERE id {MOVED_SESSION}");
        let read = |row: &rusqlite::Row| Ok((row.get::<_, String>("id")?, json::<Project>(row, "project")?));
        for (id, old) in self.all(&sql, [&ids], read)? {
            let project = Json(Project { directory: relink.moved(&old.directory), ..relink.to.clone() });
            self.execute("UPDATE sessions SET project = ? WHERE id = ?", params![project, id])?;
            self.execute("UPDATE jobs SET project = ? WHERE session = ?", params![project, id])?;
            self.execute("INSERT OR REPLACE INTO revisions (session) VALUES (?)", [id])?;
        }
        let start = |root: &Path| format!("{}{MAIN_SEPARATOR}", root.display());
        let sql = format!(
            "UPDATE turns SET text = ?3 || substr(text, length(?2) + 1)
             WHERE session {MOVED_SESSION} AND kind = 'edit' AND instr(text, ?2) = 1"
        );
        self.execute(&sql, params![ids, start(&relink.from.root), start(&relink.to.root)]).map(drop)
    }
}
