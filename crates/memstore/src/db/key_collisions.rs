//! Finds and separates namesakes: projects whose folders the client gives the same encoded name.

use memcore::{Project, SessionId, encode_path};
use rusqlite::params;

use super::Store;
use super::columns::{json, named};
use crate::Result;

impl Store {
    /// Returns one project for each root, in the order of their right to the encoded name: first one that
    /// has been sharing with a team, and then the one with the most sessions.
    pub fn projects_by_root(&self) -> Result<Vec<Project>> {
        let sql = "SELECT project, max(active_at) FROM sessions WHERE json_valid(project) GROUP BY project ->> 'root'
                   ORDER BY project ->> 'is_namesake' IS NOT NULL,
                       project ->> 'root' NOT IN (SELECT project ->> 'root' FROM shared_projects),
                       count(*) DESC, project ->> 'root'";
        self.all(sql, [], |row| json(row, "project"))
    }

    /// Returns the sessions in this folder, oldest first, whichever key they are stored under.
    pub fn sessions_at_root(&self, project: &Project) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE project ->> 'root' = ? ORDER BY active_at";
        self.all(sql, [project.root.to_string_lossy()], |row| named(row, "id"))
    }

    /// Returns the latest sessions of the other projects that are encoded like this one.
    pub fn sessions_of_namesakes(&self, project: &Project) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE project_key != ?1
                   AND (project_key = ?2 OR project_key BETWEEN ?2 || '_' AND ?2 || '_z')
                   ORDER BY active_at DESC LIMIT 200";
        self.all(sql, [project.key(), encode_path(&project.root)], |row| named(row, "id"))
    }

    /// Moves what belongs to a namesake's sessions from the encoded name to its own key.
    pub fn move_to_own_key(&self, namesake: &Project) -> Result<()> {
        const MARKED: &str = "project = json_set(project, '$.is_namesake', json('true'))";
        const OWN: &str = "project_key = ?2 AND session IN (SELECT id FROM sessions WHERE project_key = ?1)";
        let (key, shared, root) =
            (namesake.key(), encode_path(&namesake.root), namesake.root.to_string_lossy());
        self.transaction(|| {
            let sql = format!(
                "UPDATE sessions SET project_key = ?1, {MARKED} WHERE project_key = ?2 AND project ->> 'root' = ?3"
            );
            if self.execute(&sql, params![key, shared, root])? == 0 {
                return Ok(());
            }
            self.execute(&format!("UPDATE jobs SET {MARKED} WHERE project ->> 'root' = ?"), [&root])?;
            for sql in [
                &format!("UPDATE changes SET project_key = ?1 WHERE {OWN}"),
                &format!("UPDATE forgettings SET project_key = ?1 WHERE {OWN}"),
                // What was forgotten for both stays forgotten in both.
                "INSERT INTO forgettings (change, project_key, up_to, purged)
                 SELECT change, ?1, up_to, purged FROM forgettings WHERE project_key = ?2 AND session IS NULL",
            ] {
                self.execute(sql, [&key, &shared])?;
            }
            Ok(())
        })
    }
}
